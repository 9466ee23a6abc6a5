package provider

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/devserver"
)

const (
	// usageVariable names the file to which each provider process adds its CPU time and peak memory.
	usageVariable = "LETTA_TEST_USAGE_FILE"
	// parallelism is Terraform's default, which the plain client gets too.
	parallelism = 10
	readRuns    = 5
)

func recordUsage() {
	var usage syscall.Rusage
	file, err := os.OpenFile(os.Getenv(usageVariable), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil || syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return
	}
	defer file.Close()
	if runtime.GOOS != "darwin" {
		usage.Maxrss *= 1024
	}
	fmt.Fprintln(file, usage.Utime.Nano()+usage.Stime.Nano(), usage.Maxrss)
}

type measurement struct {
	requests     int
	elapsed, cpu time.Duration
	peakBytes    int64
}

type fleetBenchmark struct {
	ws    *workspace
	proxy *proxy
	// plain is the plain client. It goes through the proxy, as the provider does.
	plain *lettaAPI
	table *tabwriter.Writer
}

func (f fleetBenchmark) measure(work func()) measurement {
	f.ws.writeFile("usage", "")
	f.proxy.take()
	began := time.Now()
	work()
	m := measurement{elapsed: time.Since(began), requests: len(f.proxy.take())}
	for line := range strings.Lines(f.ws.readFile("usage")) {
		var cpu time.Duration
		var peak int64
		_, _ = fmt.Sscan(line, &cpu, &peak)
		m.cpu, m.peakBytes = m.cpu+cpu, max(m.peakBytes, peak)
	}
	return m
}

// report prints the run that took the median time.
func (f fleetBenchmark) report(name string, runs int, work func()) {
	measured := make([]measurement, runs)
	for i := range measured {
		measured[i] = f.measure(work)
	}
	slices.SortFunc(measured, func(a, b measurement) int { return int(a.elapsed - b.elapsed) })
	m := measured[runs/2]
	fmt.Fprintf(f.table, "%s\t%d\t%.2f\t%.2f\t%d\n", name, m.requests, m.elapsed.Seconds(), m.cpu.Seconds(), m.peakBytes>>20)
}

func inParallel(count int, call func(i int) string) []string {
	results := make([]string, count)
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i := range count {
		group.Go(func() error {
			results[i] = call(i)
			return nil
		})
	}
	_ = group.Wait()
	return results
}

// plainCreate makes the fleet with one call for each object, and gives the path of each.
func (f fleetBenchmark) plainCreate(agents int) (paths []string) {
	tools := inParallel(fleetTools, func(i int) string {
		return f.plain.post("/tools/", fmt.Sprintf(`{"source_code": %q}`, fleetToolSource(i, "first"))).text("id")
	})
	paths = inParallel(agents, func(i int) string {
		held, _ := json.Marshal(slices.Repeat(tools, 2)[i%fleetTools:][:toolsPerAgent])
		return "/agents/" + f.plain.newAgent(fmt.Sprintf(`"name": "agent_%d_UNIQ", "system": "You are agent %[1]d.", "tool_ids": %s`, i, held))
	})
	for _, id := range tools {
		paths = append(paths, "/tools/"+id)
	}
	return paths
}

func (f fleetBenchmark) run(agents int) {
	var paths []string
	f.report("Plain client: create", 1, func() { paths = f.plainCreate(agents) })
	f.report("Plain client: read", readRuns, func() {
		inParallel(len(paths), func(i int) string { return f.plain.get(paths[i]).text("id") })
	})
	for _, path := range paths {
		f.plain.delete(path)
	}

	apply := func() { f.ws.expect(0, "apply", "-auto-approve") }
	f.ws.write(fleetConfig(agents, "first"))
	f.report("First apply", 1, apply)
	f.report("Plan", readRuns, func() { f.ws.planIsEmpty() })
	f.report("Plan with -refresh=false", readRuns, func() { f.ws.expect(0, "plan", "-detailed-exitcode", "-refresh=false") })
	f.ws.write(fleetConfig(agents, "second"))
	f.report("Apply an edit to one tool", 1, apply)
	f.ws.destroy()
}

// BenchmarkFleet prints a table for each size of fleet. `make bench` runs it.
func BenchmarkFleet(b *testing.B) {
	for _, agents := range []int{10, 100, 1000} {
		b.Run(fmt.Sprintf("%d_agents", agents), func(b *testing.B) {
			ws := newWorkspace(b)
			ws.env = append(ws.env, usageVariable+"="+filepath.Join(ws.dir, "usage"))
			f := fleetBenchmark{ws: ws, proxy: ws.throughProxy(), table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
			f.plain = &lettaAPI{ws.uniqueNames, b, &devserver.Server{URL: f.proxy.url, Password: ws.api.server.Password}}
			// The server's first requests are slow, whoever sends them.
			ws.api.delete("/agents/" + ws.api.newAgent())

			fmt.Fprintf(f.table, "\n%d agents\tRequests\tSeconds\tProvider CPU (s)\tProvider peak (MB)\n", agents)
			f.run(agents)
			if err := f.table.Flush(); err != nil {
				b.Fatal(err)
			}
		})
	}
}
