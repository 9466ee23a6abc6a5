package agent_test

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

// plainRollout is the script that a fleet replaces. It lists the members, and then works on ten at a time.
// It reads each just before it writes, since the agent may have left the fleet.
func plainRollout(f *acctest.Benchmark, system string) {
	var ids []string
	for after := ""; ; {
		page := f.Plain.Get("/agents/?tags=member_UNIQ&include=agent.tags&limit=200" + after).List("")
		for _, member := range page {
			ids = append(ids, member.Text("id"))
		}
		if len(page) < 200 {
			break
		}
		after = "&after=" + ids[len(ids)-1]
	}
	acctest.InParallel(len(ids), func(i int) string {
		if !slices.Contains(f.Plain.Get("/agents/"+ids[i]+"?include=agent.tags").Texts("tags"), f.Plain.Unique("member_UNIQ")) {
			return ""
		}
		f.Plain.Patch("/agents/"+ids[i], fmt.Sprintf(`{"system": %q}`, system))
		f.Plain.Post("/agents/"+ids[i]+"/recompile", "")
		for _, id := range f.Plain.Get("/conversations/?agent_id=" + ids[i]).Texts("id") {
			f.Plain.Post("/conversations/"+id+"/recompile", "")
		}
		return ""
	})
}

// rollOut applies a new prompt to every member, and plans again.
func rollOut(f *acctest.Benchmark, members int, system string) {
	f.Workspace.Write(fleetOf(fmt.Sprintf("system = %q", system)))
	f.Measure("Apply a new prompt", func() {
		f.Workspace.Expect(0, "apply", "-auto-approve").Has(fmt.Sprintf("changes %d of its %[1]d members", members))
	})
	f.Measure("Plan", func() { f.Workspace.PlanIsEmpty() })
}

// BenchmarkFleet prints a table for each size of letta_fleet. `make bench` runs it.
func BenchmarkFleet(b *testing.B) {
	server := devtest.PrivateServer(b, devserver.Options{Untuned: true})
	start := func(b *testing.B) *acctest.Benchmark {
		f := acctest.NewBenchmark(b, server)
		f.Workspace.Apply(fleetOf())
		return f
	}
	for _, fleet := range []struct{ members, rounds int }{{300, 3}, {3000, 1}} {
		b.Run(fmt.Sprint(fleet.members, "_agents"), func(b *testing.B) {
			f := start(b)
			acctest.InParallel(fleet.members, func(i int) string {
				return newMember(f.Workspace, fmt.Sprint("member_", i), `"memory_blocks": [{"label": "human", "value": "Likes tea."}]`)
			})
			for round := range fleet.rounds {
				f.Measure("Plain script", func() { plainRollout(f, fmt.Sprintf("Script %d.", round)) })
				rollOut(f, fleet.members, fmt.Sprintf("Fleet %d.", round))
			}
			f.Report(b, fmt.Sprintf("A fleet of %d", fleet.members))
		})
	}
	b.Run("10000_agents", func(b *testing.B) {
		f := start(b)
		// Letta sends each block twice, which makes these as large as real agents come.
		crowd := newCrowd(f.Workspace, f.Proxy, 10_000, 50_000)
		rollOut(f, 10_000, "New.")
		crowd.allHave(b, "New.")
		f.Report(b, fmt.Sprintf("A faked fleet of 10000, %d KB each", len(crowd.template)/1000))
	})
}
