package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/tfloupe/tfloupe/test/harness"
)

func buildCommand(t harness.T) string {
	command := filepath.Join(harness.TempDir(t), "tfloupe")
	build := exec.Command("go", "build", "-o", command, "./cmd/tfloupe")
	build.Dir = harness.Repository
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return command
}

// printSummaries times "tfloupe summary" beside "tfloupe show", on the models that have a graph.
func printSummaries(t harness.T, models []string, runs int) {
	command := buildCommand(t)
	fmt.Printf("| %-24s | show, CPU ms | summary, CPU ms | Ratio |\n| ------------------------ | -----------: | --------------: | ----: |\n", "Model")
	for _, model := range models {
		var shows, summaries []float64
		for range 5 * max(1, runs) { // each is short
			if spent, isDone := cpuMilliseconds(command, "summary", model); isDone {
				shown, _ := cpuMilliseconds(command, "show", model)
				shows, summaries = append(shows, shown), append(summaries, spent)
			}
		}
		if summaries != nil {
			fmt.Printf("| %-24s | %12.0f | %15.0f | %5.1f |\n", modelName(model), median(shows), median(summaries), median(summaries)/median(shows))
		}
	}
}

func cpuMilliseconds(command string, arguments ...string) (spent float64, isDone bool) {
	run := exec.Command(command, arguments...)
	if _ = run.Run(); run.ProcessState == nil || run.ProcessState.ExitCode() > 1 { // 1 is a finding
		return 0, false
	}
	return 1000 * (run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds(), true
}
