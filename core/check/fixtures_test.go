package check_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/textproto"
)

var fixtures = os.DirFS("../../test/fixtures")

func readJSON(t *testing.T, name string, into any) {
	t.Helper()
	data, err := fs.ReadFile(fixtures, name)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, fsys fs.FS, name string) *core.Model {
	t.Helper()
	model, err := core.Opener{ConvertText: textproto.Convert}.Open(t.Context(), fsys, name)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// opened keeps each fixture open for all tests, since the disk is slow from WebAssembly.
var opened = map[string]*core.Model{}

func fixture(t testing.TB, name string) *core.Model {
	t.Helper()
	if opened[name] == nil {
		opened[name] = open(t, fixtures, name)
	}
	return opened[name]
}

func release(t testing.TB, text string) (r ops.Release) {
	t.Helper()
	if err := r.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return r
}

func run(t testing.TB, model *core.Model, target string) *check.Report {
	t.Helper()
	report, err := check.Run(t.Context(), model, release(t, target))
	if err != nil {
		t.Fatal(err)
	}
	if sketches[model] {
		report.Findings = slices.DeleteFunc(report.Findings, pattern{Code: check.BadNode}.matches)
	}
	return report
}

// A pattern matches the findings that have the fields it gives.
type pattern struct {
	Code         check.Code
	Severity     check.Severity
	Subject      *string
	Places, Runs []string
}

func (p pattern) matches(f check.Finding) bool {
	return p.Code == f.Code && (p.Severity == "" || p.Severity == f.Severity) && (p.Subject == nil || *p.Subject == f.Subject) &&
		(p.Places == nil || slices.Equal(p.Places, slices.Sorted(slices.Values(f.Places)))) &&
		(p.Runs == nil || f.Runs != nil && slices.Equal(p.Runs, f.Runs))
}

func matchesAny(patterns []pattern, f check.Finding) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(f) })
}

func TestRecordedCases(t *testing.T) {
	for folder, least := range map[string]int{"trouble": 90, "verdicts": 65, "verdicts/fuzzed": 155} {
		t.Run(folder, func(t *testing.T) { testCases(t, folder, least) })
	}
}

func testCases(t *testing.T, folder string, least int) {
	var manifest struct {
		Cases []struct {
			Name                      string
			Args                      []string
			Status                    int
			Findings, Allowed, Absent []pattern
			Only                      bool
		}
	}
	readJSON(t, folder+"/manifest.json", &manifest)
	ran := 0
	for _, c := range manifest.Cases {
		if c.Findings == nil {
			continue
		}
		ran++
		t.Run(c.Name, func(t *testing.T) {
			target := ""
			if i := slices.Index(c.Args, "--target"); i >= 0 {
				target = c.Args[i+1]
			}
			report := run(t, fixture(t, path.Join(folder, c.Args[1])), target)
			if status := min(report.Count(check.Error), 1); status != c.Status {
				t.Errorf("status %d, want %d", status, c.Status)
			}
			for _, want := range c.Findings {
				if !slices.ContainsFunc(report.Findings, want.matches) {
					t.Errorf("no %s for %q like %+v", want.Code, *want.Subject, want)
				}
			}
			for _, f := range report.Findings {
				unwanted := c.Only && f.Severity != check.Info && !matchesAny(c.Allowed, f) || matchesAny(c.Absent, f)
				if unwanted && !matchesAny(c.Findings, f) {
					t.Errorf("unexpected %+v", f)
				}
				if f.Advice == "" || f.Code.Why() == "" || !strings.HasSuffix(f.Message, f.Advice) {
					t.Errorf("%+v does not say why it matters and what to do", f)
				}
			}
		})
	}
	if ran < least {
		t.Errorf("only %d cases ran", ran)
	}
}

func TestNoFalseAlarmInTheCorpus(t *testing.T) {
	faulty := map[string]check.Code{
		"generated/fill_shapes": check.ShapeConflict, "generated/missing_data_shard": check.ShardMissing,
		"generated/non_finite": check.NonFinite, "generated/program_only": check.VariablesMissing,
		"generated/no_signatures": check.NoSignature, "generated/dtypes": check.NonFinite,
		"generated/dtypes_narrow": check.NonFinite, "generated/tf1_two_meta_graphs": check.PinnedDevice,
		"generated/tf1_text_assets": check.UnsafeOp, // its signature reads a file
	}
	var manifest struct{ Cases []struct{ Name, Path string } }
	readJSON(t, "corpus/manifest.json", &manifest)
	for _, c := range manifest.Cases {
		for _, f := range run(t, fixture(t, "corpus/"+c.Path), "").Findings {
			if f.Severity != check.Info && f.Code != faulty[c.Name] {
				t.Errorf("%s: %s %s: %s", c.Name, f.Code, f.Subject, f.Message)
			}
		}
	}
}

// TestVerdictsAgreeWithRealLoads gives, with -v, the figures in docs/checks.md.
func TestVerdictsAgreeWithRealLoads(t *testing.T) {
	var record struct {
		Models   []string
		Failures map[string]map[string]string // by version and model
	}
	readJSON(t, "trouble/loads.json", &record)
	versions := slices.SortedFunc(maps.Keys(record.Failures), func(a, b string) int { return int(release(t, a) - release(t, b)) })
	if len(versions) != len(ops.Releases()) {
		t.Errorf("loads are recorded for %v, but the registry has %v", versions, ops.Releases())
	}
	outcomes := map[string]map[string]int{}
	for _, name := range record.Models {
		model := fixture(t, name)
		data := sweep.OverAll(formattest.Must(model.Weights(t.Context())))
		checker, err := check.New(t.Context(), model)
		if err != nil || data.Run(t.Context()) != nil {
			t.Fatal(err)
		}
		for _, version := range versions {
			report, failure := checker.Report(release(t, version), data), record.Failures[version][name]
			outcome := "agree"
			refused := report.Count(check.Error) > 0 || slices.ContainsFunc(report.Findings, pattern{Code: check.KerasMissingInTarget}.matches)
			if refused != (failure != "") {
				if outcome = disagreements[path.Base(path.Dir(name))+" "+report.Target.String()]; outcome == "" {
					t.Errorf("%s in %s: the verdict is %q, and loading gave %q", name, version, report.Verdict.Headline, failure)
				}
			}
			if outcomes[version] == nil {
				outcomes[version] = map[string]int{}
			}
			outcomes[version][outcome]++
		}
	}
	for _, version := range versions {
		t.Log(version, len(record.Models)-len(record.Failures[version]), "load:", outcomes[version])
	}
}

// disagreements are those that docs/checks.md explains, by model and release.
var disagreements = map[string]string{
	"tf1_text_assets 1.14": "too strict", "tf1_text_assets 2.4": "too strict",
	"tf1_two_meta_graphs 1.14": "too strict", "tf1_two_meta_graphs 2.4": "too strict", "assets_lookup 2.4": "too strict",
	"inputs_defaults 2.4": "missed", "inputs_defaults 2.6": "missed", "inputs_defaults 2.7": "missed",
	"inputs_defaults 2.8": "missed", "inputs_defaults 2.9": "missed", "inputs_defaults 2.10": "missed",
	"inputs_defaults 2.11": "missed", "inputs_defaults 2.12": "missed",
	"assets_lookup 2.11": "missed", "assets_lookup 2.12": "missed", "tf28_keras_trained 2.6": "missed",
}
