// Bench opens large models in the real page and prints a table of what that takes.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/test/harness"
)

// generators write the default models, which take about 4 GB.
var generators = map[string]func(folder string) error{
	"nodes_10k":                 func(folder string) error { return writeTowers(folder, 10_000, false) },
	"nodes_100k":                func(folder string) error { return writeTowers(folder, 100_000, false) },
	"nodes_1m":                  func(folder string) error { return writeTowers(folder, 1_000_000, false) },
	"nodes_100k" + secondExport: writeSecondTowers,
	"flat_20k":                  func(folder string) error { return writeTowers(folder, 20_000, true) },
	"chain_20k":                 func(folder string) error { return writeChain(folder, 20_000) },
	"keys_10k":                  func(folder string) error { return writeCheckpoint(folder, 10_000, 4) },
	"keys_100k":                 func(folder string) error { return writeCheckpoint(folder, 100_000, 4) },
	"weights_1gb":               func(folder string) error { return writeCheckpoint(folder, 16, 4096) },
	"frozen_500mb":              writeFrozen,
	"hdf5_200mb":                func(folder string) error { return writeKerasWeights(folder, 200, 512) },
	"hdf5_2gb":                  func(folder string) error { return writeKerasWeights(folder, 200, 1640) },
}

func main() {
	folder := flag.String("models", "", "a `folder` with a folder for each model; the default is to make some")
	only := flag.String("only", "", "measure only these `models`, separated by commas")
	runs := flag.Int("runs", 3, "how often to measure each; the median is printed")
	inARow := flag.Bool("in-a-row", false, "instead, open each model twenty times in one tab and print the memory")
	early := flag.Bool("early", false, "choose the files as soon as the landing page is there, before the program is")
	visits := flag.Bool("visits", false, "instead, time a first and a return visit, from asking for the page")
	beside := flag.String("beside", "", "also time these `commits` or folders of built sites, separated by commas")
	summaries := flag.Bool("summary", false, "only time the command's summary beside its show")
	diffs := flag.Bool("diff", false, "only time the command's diff of two exports beside its check of both")
	flag.Parse()

	harness.Script(func(t harness.T) {
		isWanted := func(name string) bool {
			return *only == "" || slices.Contains(strings.Split(*only, ","), strings.TrimSuffix(name, secondExport))
		}
		if *folder == "" {
			*folder = harness.TempDir(t)
			generate(t, *folder, isWanted)
		}
		entries, err := os.ReadDir(*folder)
		if err != nil {
			t.Fatalf("%v", err)
		}
		var models []string
		for _, entry := range entries {
			if !entry.Type().IsRegular() && isWanted(entry.Name()) && !strings.HasSuffix(entry.Name(), secondExport) {
				models = append(models, filepath.Join(*folder, entry.Name()))
			}
		}
		if isWanted("keras_mlp") {
			models = slices.Insert(models, 0, harness.Model("keras_mlp"))
		}
		if len(models) == 0 {
			t.Fatalf("there is no such model")
		}

		if *diffs {
			printDiffs(t, models, *runs)
			return
		}
		if *summaries {
			printSummaries(t, models, *runs)
			return
		}
		builds := []build{{"this tree", harness.Site(t)}}
		for other := range strings.FieldsFuncSeq(*beside, func(r rune) bool { return r == ',' }) {
			builds = append(builds, build{other, siteOf(t, other)})
		}
		switch {
		case *visits:
			printVisits(t, models, builds, *runs)
		case *inARow:
			for _, model := range models {
				fmt.Printf("%s, MB after each opening: %.0f\n", modelName(model), reopen(t, harness.Host(t, builds[0].site).URL, model))
			}
		default:
			printOpenings(t, models, builds, *runs, *early)
			fmt.Println()
			printSummaries(t, models, *runs)
			fmt.Println()
			printDiffs(t, models, *runs)
		}
	})
}

// A build is a site to measure. Several take turns, so that a busy moment slows them alike.
type build struct{ name, site string }

func printOpenings(t harness.T, models []string, builds []build, runs int, isEarly bool) {
	printHead()
	for _, model := range models {
		results := make([][]figures, len(builds))
		for range max(1, runs) {
			for i, b := range builds {
				results[i] = append(results[i], measure(t, harness.Host(t, b.site).URL, model, isEarly))
			}
		}
		printRow(modelName(model), results[0])
		for i, b := range builds[1:] {
			printRow("  "+b.name, results[i+1])
		}
	}
}

func generate(t harness.T, top string, isWanted func(string) bool) {
	for name, write := range generators {
		if folder := filepath.Join(top, name); isWanted(name) {
			if err := cmp.Or(os.Mkdir(folder, 0o755), write(folder)); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
}

// A column names one figure.
type column string

const (
	boot        column = "Boot, ms"
	firstView   column = "First view, ms"
	graphShown  column = "Graph or keys, ms"
	idleMemory  column = "Idle, MB"
	peakMemory  column = "Peak, MB"
	longestTask column = "Longest task, ms"
	firstSearch column = "First search, ms"
	nextSearch  column = "Next search, ms"
	openScope   column = "Open scope, ms"
	panDrops    column = "Pan, drops"
	scrollDrops column = "Scroll, drops"
	sweepRate   column = "Sweep, MB/s"
	bareRate    column = "Bare read, MB/s"
)

var columns = []column{
	boot, firstView, graphShown, idleMemory, peakMemory, longestTask, firstSearch, nextSearch, openScope, panDrops, scrollDrops, sweepRate, bareRate,
}

// figures lacks the columns that do not apply to a model.
type figures map[column]float64

func printHead() {
	head, rule := fmt.Sprintf("| %-16s |", "Model"), "| "+strings.Repeat("-", 16)+" |"
	for _, c := range columns {
		head, rule = head+" "+string(c)+" |", rule+" "+strings.Repeat("-", len(c)-1)+": |"
	}
	fmt.Printf("%s\n%s\n", head, rule)
}

func printRow(name string, results []figures) {
	fmt.Printf("| %-16s |", name)
	for _, c := range columns {
		var values []float64
		for _, result := range results {
			if value, ok := result[c]; ok {
				values = append(values, value)
			}
		}
		cell := ""
		if len(values) > 0 {
			cell = fmt.Sprintf("%.0f", median(values))
		}
		if c == longestTask && cell == "0" {
			cell = "under 50" // the browser reports no shorter task
		}
		fmt.Printf(" %*s |", len(c), cell)
	}
	fmt.Println()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func modelName(folder string) string { return filepath.Base(strings.TrimSuffix(folder, "/model")) }
