package export_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

// BenchmarkExport compares an export with a plan of what it wrote. `make bench` runs it.
func BenchmarkExport(b *testing.B) {
	for _, agents := range []int{10, 1000} {
		b.Run(fmt.Sprintf("%d_agents", agents), func(b *testing.B) {
			ws := acctest.NewUntunedWorkspace(b, devtest.PrivateServer(b, devserver.Options{}))
			policy := ws.API.Post("/blocks/", `{"label": "policy", "value": "Be kind.", "read_only": true}`).Text("id")
			newCustomers(ws.API, agents, fillWithTools(ws.API), policy)
			ws.Export(0, "-out", ".", "-all")
			ws.Expect(0, "apply", "-auto-approve")
			ws.Remove("imports.tf")

			var exports, plans []float64
			var peak int64
			for range 3 {
				exporting := ws.Sibling()
				exporting.Env = append(exporting.Env, acctest.UsageVariable+"="+filepath.Join(exporting.Dir, "usage"))
				exports = append(exports, seconds(func() { exporting.Export(0, "-out", "letta", "-all") }))
				plans = append(plans, seconds(func() { ws.PlanIsEmpty() }))
				var cpu, bytes int64
				if _, err := fmt.Sscan(exporting.ReadFile("usage"), &cpu, &bytes); err != nil {
					b.Fatal(err)
				}
				peak = max(peak, bytes)
			}
			slices.Sort(exports)
			slices.Sort(plans)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(exports[1], "export-s")
			b.ReportMetric(plans[1], "plan-s")
			b.ReportMetric(exports[1]/plans[1], "export/plan")
			b.ReportMetric(float64(peak>>20), "export-peak-MB")
		})
	}
}

func seconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}
