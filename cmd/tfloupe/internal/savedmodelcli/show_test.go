package savedmodelcli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
)

var (
	opSet        = regexp.MustCompile(`following ops: \{(.*)\}`)
	optionNumber = regexp.MustCompile(`(?m)^    Option #\d+\n`)
)

// inFixedOrder sorts what TensorFlow prints in an order that varies: ops, and each function's options.
func inFixedOrder(text string) string {
	text = opSet.ReplaceAllStringFunc(text, func(line string) string {
		ops := strings.Split(opSet.FindStringSubmatch(line)[1], ", ")
		return "following ops: {" + strings.Join(slices.Sorted(slices.Values(ops)), ", ") + "}"
	})
	functions := strings.Split(text, "\n  Function Name:")
	for i, function := range functions {
		options := optionNumber.Split(function, -1)
		slices.Sort(options[1:])
		functions[i] = strings.Join(options, "    Option\n")
	}
	return strings.Join(functions, "\n  Function Name:")
}

func TestMatchesEveryRecordedOutput(t *testing.T) {
	files, _ := filepath.Glob("../../../../test/fixtures/corpus/generated/*/saved_model_cli*.json")
	if len(files) == 0 {
		t.Fatal("no recorded output")
	}
	for _, file := range files {
		var records []struct {
			Args   []string
			Stdout string
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &records)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range records {
			flag := func(name string) *string {
				if at := slices.Index(record.Args, name); at >= 0 {
					return &record.Args[at+1]
				}
				return nil
			}
			model, err := core.Open(os.DirFS(filepath.Dir(file)), *flag("--dir"))
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			flags := Flags{All: slices.Contains(record.Args, "--all"), TagSet: flag("--tag_set"), SignatureDef: flag("--signature_def")}
			if err := Show(&out, model, flags); err != nil {
				t.Errorf("%s %q: %v", file, record.Args, err)
			}
			model.Close()
			// saved_model_cli lets a name break its line. Here it stays text.
			got, want := out.String(), strings.ReplaceAll(record.Stdout, "line\nbreak", `line\nbreak`)
			if before, _, failed := strings.Cut(want, " N/A (could not be listed"); failed { // TensorFlow could not load it
				got, _, _ = strings.Cut(got, "\n  Function Name:")
				want = before
			}
			if diff := cmp.Diff(inFixedOrder(want), inFixedOrder(got)); diff != "" {
				t.Errorf("%s %q (-want +got):\n%s", file, record.Args, diff)
			}
		}
	}
}
