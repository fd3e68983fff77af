package formattest

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/diff"
)

// RunReports compares the reports of the cases in a folder's manifest that are chosen, of which there must be at least so many.
func RunReports(t *testing.T, folder string, least int, isChosen func(name string) bool, also func(t *testing.T, name string, model *core.Model)) {
	manifest := Decode[struct {
		Cases []struct{ Name, Path, Expected string }
	}](Read(folder + "/manifest.json"))
	for _, c := range manifest.Cases {
		if !isChosen(c.Name) {
			continue
		}
		least--
		t.Run(c.Name, func(t *testing.T) {
			model := Open(t, path.Join(folder, c.Path))
			ExpectWithin(t, "", Report(t, model), Decode[any](Read(path.Join(folder, c.Expected))))
			also(t, c.Name, model)
		})
	}
	if least > 0 {
		t.Errorf("%d cases too few", least)
	}
}

// A troubleCase is a command line with its answer.
type troubleCase struct {
	Name, Report              string
	Args                      []string
	Stderr                    []any // each a word, or words of which one will do
	Status                    int
	Findings, Allowed, Absent []struct{ Code, Subject string }
	Only                      bool
	Diff                      any
}

// RunTrouble is RunReports for a manifest of command lines. A case is chosen by its name and its path.
func RunTrouble(t *testing.T, folder string, least int, isChosen func(nameAndPath string) bool) {
	for _, c := range Decode[struct{ Cases []troubleCase }](Read(folder + "/manifest.json")).Cases {
		if isChosen(c.Name + " " + c.Args[1]) {
			least--
			t.Run(c.Name, func(t *testing.T) { c.run(t, folder) })
		}
	}
	if least > 0 {
		t.Errorf("%d cases too few", least)
	}
}

func (c troubleCase) run(t *testing.T, folder string) {
	name := path.Join(folder, c.Args[1])
	switch {
	case c.Status == 2:
		_, err := core.Open(Fixtures(), name)
		says := func(word any) bool { return err != nil && strings.Contains(err.Error(), fmt.Sprint(word)) }
		for _, wanted := range c.Stderr {
			if words, _ := wanted.([]any); !says(wanted) && !slices.ContainsFunc(words, says) {
				t.Errorf("got %v, want %q", err, wanted)
			}
		}
	case c.Report != "":
		ExpectWithin(t, "", Report(t, Open(t, name)), Decode[any](Read(path.Join(folder, c.Report))))
	case c.Diff != nil:
		d := Must(diff.New(t.Context(), Open(t, name), Open(t, path.Join(folder, c.Args[2]))))
		Must(0, d.Run(t.Context()))
		ExpectWithin(t, "", Decode[any](Must(json.Marshal(d.Summary()))), c.Diff)
	default:
		c.expectFindings(t, Open(t, name))
	}
}

func (c troubleCase) expectFindings(t *testing.T, model *core.Model) {
	target := ""
	if i := slices.Index(c.Args, "--target"); i >= 0 {
		target = c.Args[i+1]
	}
	found := Faults(t, model, target)
	rest := slices.Clone(found)
	for _, want := range c.Findings {
		if !slices.Contains(found, want.Code+" "+want.Subject) {
			t.Errorf("found %q, want %q", found, want)
		}
		rest = slices.DeleteFunc(rest, func(finding string) bool { return finding == want.Code+" "+want.Subject })
	}
	for _, absent := range c.Absent {
		if slices.ContainsFunc(rest, func(finding string) bool { return strings.HasPrefix(finding, absent.Code+" "+absent.Subject) }) {
			t.Errorf("found %q, want no more of %q", found, absent)
		}
	}
	if c.Only && len(rest) > len(c.Allowed) {
		t.Errorf("found %q, want only %q", found, c.Findings)
	}
}
