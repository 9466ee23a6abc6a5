package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-letta/internal/acctest"
)

// BenchmarkSkill times the real CLI on a skill of 700 files of 2 kB, on an agent that exists.
func BenchmarkSkill(b *testing.B) { b.Run("1_agents", benchmarkSkill) }

func benchmarkSkill(b *testing.B) {
	ws := acctest.NewBareWorkspace(b)
	ws.UseAppServer()
	agent := acctest.AppAgentConfig("agent")
	ws.Apply(agent)
	ws.WriteFile("large/SKILL.md", skillText("A large skill."))
	for i := range 699 {
		ws.WriteFile(fmt.Sprintf("large/part%d/%d.txt", i%30, i), strings.Repeat(fmt.Sprintf("%4d\n", i), 400))
	}
	timed := func(metric, config string, args ...string) {
		ws.Write(config)
		start := time.Now()
		ws.Expect(0, args...)
		b.ReportMetric(time.Since(start).Seconds(), metric)
	}
	for b.Loop() {
		timed("create-s", agent+skillConfig("large"), "apply", "-auto-approve")
		timed("plan-s", agent+skillConfig("large"), "plan", "-detailed-exitcode")
		timed("delete-s", agent, "apply", "-auto-approve")
	}
}
