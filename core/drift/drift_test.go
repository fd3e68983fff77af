package drift

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfloupe/tfloupe/core"
)

var nan = float32(math.NaN())

// courses has two values for each step.
var courses = map[string][]float32{
	"learns": {3, 4, 3, 5, 5, 12, 5, 12}, "frozen": {1, 1, 1, 1, 1, 1, 1, 1}, "explodes": {1, 1, 2, 2, 300, 400, 900, 900}, "breaks": {1, 1, 1, nan, nan, nan, nan, nan},
}

func openStep(_ context.Context, path string) (*core.Model, error) {
	step, err := strconv.Atoi(path)
	if err != nil {
		return nil, errors.New("it is cut off")
	}
	var entries []string
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(courses)) {
		entries = append(entries, fmt.Sprintf(`%q:{"dtype":"F32","shape":[2],"data_offsets":[%d,%d]}`, name, len(data), len(data)+8))
		data, _ = binary.Append(data, binary.LittleEndian, courses[name][2*step:2*step+2])
	}
	header := "{" + strings.Join(entries, ",") + "}"
	file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
	return core.Open(fstest.MapFS{"step.safetensors": {Data: file}}, "step.safetensors")
}

func reportOf(t *testing.T, paths ...string) *Report {
	tracker := New(paths, openStep)
	if err := tracker.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tracker.Report()
}

func TestFindings(t *testing.T) {
	report := reportOf(t, "0", "1", "2", "3")
	if want := "breaks turned NaN or infinite at 1; explodes blew up at 2; 1 weight never moved"; report.Headline != want || !report.HasFault() {
		t.Errorf("got %q, want %q", report.Headline, want)
	}
	want := []*Point{{Norm: 5}, {Norm: math.Sqrt(34), Change: new(1.0)}, {Norm: 13, Change: new(math.Sqrt(53))}, {Norm: 13, Change: new(0.0)}}
	if diff := cmp.Diff(want, report.Weights[3].Points); diff != "" {
		t.Errorf("%s (-want +got)\n%s", report.Weights[3].Name, diff)
	}
}

func TestAStepThatDoesNotOpenIsSkipped(t *testing.T) {
	report := reportOf(t, "0", "bad", "1")
	learns := report.Weights[slices.IndexFunc(report.Weights, func(w Weight) bool { return w.Name == "learns" })]
	if report.Steps[1].Problem == "" || learns.Points[1] != nil || *learns.Points[2].Change != 1 {
		t.Errorf("got %+v and %+v", report.Steps, learns)
	}
}

func TestRunResumes(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	paths := []string{"0", "1", "2", "3"}
	tracker := New(paths, func(ctx context.Context, path string) (*core.Model, error) {
		if path == "2" {
			cancel()
		}
		return openStep(ctx, path)
	})
	if err := tracker.Run(ctx); err == nil || len(tracker.Report().Steps) != 2 {
		t.Fatalf("got %v after %+v", err, tracker.Report().Steps)
	}
	if err := tracker.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(reportOf(t, paths...), tracker.Report(), cmpopts.IgnoreUnexported(Weight{})); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestStepsDifferOnlyInTheirNumbers(t *testing.T) {
	got := Steps("run/ckpt-10.index", []string{"run/best.index", "run/ckpt-5.index", "run/ckpt-10.index", "run/ema-5.index"})
	if want := []string{"run/ckpt-5.index", "run/ckpt-10.index"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
