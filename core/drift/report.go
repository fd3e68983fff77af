package drift

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Report is what "tfloupe drift --json" prints.
type Report struct {
	Headline string   `json:"headline"` // without a full stop
	Steps    []Step   `json:"steps"`    // that are read
	Weights  []Weight `json:"weights"`  // those with a Finding first, then by how far they moved
}

// A Step is one checkpoint, or one saved version.
type Step struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Problem string `json:"problem,omitempty"` // why some or all of it could not be read
}

// A Weight is followed by its name.
type Weight struct {
	Name    string       `json:"name"`
	Key     string       `json:"key"` // in the last step that has it
	Shape   tensor.Shape `json:"shape"`
	Points  []*Point     `json:"points"` // for each step; nil where it is absent or unreadable
	Moved   float64      `json:"moved"`  // the sum of its changes, over its largest norm
	Finding Finding      `json:"finding,omitempty"`
	Step    string       `json:"step,omitempty"` // at which it first turned NaN, or blew up

	NotTrained bool `json:"-"`
	since      int
}

// A Point is a weight at one step. Only its finite values count.
type Point struct {
	Norm      float64  `json:"norm"`   // Euclidean
	Change    *float64 `json:"change"` // the norm of its difference from the step before; nil if that lacks it
	NonFinite int64    `json:"non_finite"`
}

// A Finding is what stands out in a weight's course. Later releases may add more.
type Finding string

// The findings.
const (
	NonFinite Finding = "non-finite" // it holds a NaN or an infinity
	BlewUp    Finding = "blew-up"    // its typical value is above 10, and ten times what it was at first
	Still     Finding = "still"      // no value ever changed
)

// Report says what is known now.
func (t *Tracker) Report() *Report {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	r := &Report{Steps: append([]Step{}, t.steps...), Weights: make([]Weight, len(t.weights))}
	for i, w := range t.weights {
		r.Weights[i] = *w
		r.Weights[i].Points = slices.Clone(w.Points[:len(t.steps)])
		r.Weights[i].judge(t.steps)
	}
	order := []Finding{NonFinite, BlewUp, Still, ""}
	sort.SliceStable(r.Weights, func(i, j int) bool {
		a, b := &r.Weights[i], &r.Weights[j]
		if a.Finding != b.Finding {
			return slices.Index(order, a.Finding) < slices.Index(order, b.Finding)
		}
		return a.since < b.since || a.since == b.since && a.Moved > b.Moved
	})
	r.Headline = r.headline()
	return r
}

func (w *Weight) judge(steps []Step) {
	const growth = 10
	count, _ := w.Shape.Elements()
	large := 10 * math.Sqrt(float64(count))
	if strings.Contains(w.Name, "moving_") || strings.HasSuffix(w.Name, "variance") || strings.HasSuffix(w.Name, "mean") {
		large *= 1e6 // these follow the data, whatever its scale
	}
	var first *Point
	var largest, way float64
	changes, points := 0, 0
	for i, point := range w.Points {
		if point == nil {
			continue
		}
		if points++; first == nil {
			first = point
		}
		if largest = max(largest, point.Norm); point.Change != nil {
			way, changes = way+*point.Change, changes+1
		}
		if point.NonFinite > 0 && w.Finding != NonFinite {
			w.Finding, w.since, w.Step = NonFinite, i, steps[i].Name
		} else if w.Finding == "" && point.Norm > large && point.Norm >= growth*first.Norm {
			w.Finding, w.since, w.Step = BlewUp, i, steps[i].Name
		}
	}
	if largest > 0 {
		w.Moved = way / largest
	}
	if w.Finding == "" && changes > 0 && changes == points-1 && way == 0 {
		w.Finding = Still
	}
}

// Remark words the weight's Finding, and is "" without one.
func (w *Weight) Remark() string {
	switch {
	case w.Finding == NonFinite:
		return "NaN or infinite from " + w.Step
	case w.Finding == BlewUp:
		return "Blew up at " + w.Step
	case w.Finding == Still && w.NotTrained:
		return "Never moves; not trainable"
	case w.Finding == Still:
		return "Never moves"
	}
	return ""
}

// Ends spells the weight's first and last norm.
func (w *Weight) Ends() (first, last string) {
	for _, point := range w.Points {
		if point != nil {
			if last = strconv.FormatFloat(point.Norm, 'g', 4, 64); point.NonFinite > 0 {
				last = "not finite"
			}
			if first == "" {
				first = last
			}
		}
	}
	return first, last
}

func (r *Report) headline() string {
	counts, unread := map[Finding]int{}, 0
	for _, w := range r.Weights {
		counts[w.Finding]++
	}
	for _, step := range r.Steps {
		if step.Problem != "" {
			unread++
		}
	}
	var parts []string
	add := func(finding Finding, verb string) {
		first := slices.IndexFunc(r.Weights, func(w Weight) bool { return w.Finding == finding })
		if first < 0 {
			return
		}
		w := r.Weights[first]
		switch text := plain.Count(counts[finding], "weight") + " " + verb; {
		case finding == Still:
			parts = append(parts, text)
		case counts[finding] == 1:
			parts = append(parts, w.Name+" "+verb+" at "+w.Step)
		default:
			parts = append(parts, text+", first "+w.Name+" at "+w.Step)
		}
	}
	add(NonFinite, "turned NaN or infinite")
	add(BlewUp, "blew up")
	add(Still, "never moved")
	if unread > 0 {
		parts = append(parts, plain.Count(unread, "step")+" could not be read in full")
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case len(r.Weights) == 0:
		return "There are no weights to follow"
	case !slices.ContainsFunc(r.Weights, func(w Weight) bool { return w.Moved > 0 }):
		return "No weight is in two steps in a row"
	}
	return "Over " + plain.Count(len(r.Steps), "step") + ", no weight stood still, blew up or turned NaN"
}

// HasFault reports whether a weight turned NaN or blew up. One that never moves may be meant to.
func (r *Report) HasFault() bool {
	return len(r.Weights) > 0 && (r.Weights[0].Finding == NonFinite || r.Weights[0].Finding == BlewUp)
}
