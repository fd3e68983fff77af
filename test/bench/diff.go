package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfloupe/tfloupe/test/harness"
)

// secondExport ends the name of a folder that holds another export of the model beside it.
const secondExport = "_again"

// writeSecondTowers writes nodes_100k with other names for its layers, and one op changed in the middle.
func writeSecondTowers(folder string) error {
	if err := writeTowers(folder, 100_000, false); err != nil {
		return err
	}
	name := filepath.Join(folder, "saved_model.pb")
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	data = bytes.ReplaceAll(data, []byte("/dense_"), []byte("/layer_")) // as long, so that no length changes
	relu, middle := message{}.text(2, "Relu"), len(data)/2
	copy(data[middle+bytes.Index(data[middle:], relu):], message{}.text(2, "Tanh"))
	return os.WriteFile(name, data, 0o644)
}

// printDiffs times "tfloupe diff" beside "tfloupe check" on both sides, for the models that have a second export.
func printDiffs(t harness.T, models []string, runs int) {
	command := buildCommand(t)
	fmt.Printf("| %-24s | check of both, CPU ms | diff, CPU ms | Ratio |\n| ------------------------ | --------------------: | -----------: | ----: |\n", "Model")
	for _, model := range models {
		if _, err := os.Stat(model + secondExport); err != nil {
			continue
		}
		spent := func(arguments ...string) float64 {
			milliseconds, isDone := cpuMilliseconds(command, arguments...)
			if !isDone {
				t.Fatalf("tfloupe %q failed", arguments)
			}
			return milliseconds
		}
		var checks, diffs []float64
		for range max(1, runs) {
			checks, diffs = append(checks, spent("check", model)+spent("check", model+secondExport)), append(diffs, spent("diff", model, model+secondExport))
		}
		fmt.Printf("| %-24s | %21.0f | %12.0f | %5.1f |\n", modelName(model), median(checks), median(diffs), median(diffs)/median(checks))
	}
}
