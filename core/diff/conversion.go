package diff

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/internal/counterpart"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A conversion pairs the weights of a model with those of its TensorFlow Lite or TensorFlow.js form. It may be nil.
type conversion struct {
	search    *counterpart.Search // which only the Run that has the turn may use, until it is finished
	converted int                 // 1 if B is the converted model, and 0 if A is
	finished  atomic.Bool
}

// distance says how far a format is from the one that models are trained in.
func (s *side) distance() int {
	return slices.Index([]string{"tfjs_layers", string(behaviour.WebGraph), string(behaviour.Lite)}, format.Of(s.model).ID)
}

func planConversion(a, b *side) *conversion {
	switch {
	case max(a.distance(), b.distance()) < 0:
		return nil
	case a.distance() > b.distance():
		return &conversion{search: counterpart.New(b.model, b.list, a.list)}
	}
	return &conversion{search: counterpart.New(a.model, a.list, b.list), converted: 1}
}

func (c *conversion) run(ctx context.Context) error {
	if c.isDone() {
		return nil
	}
	err := c.search.Run(ctx)
	c.finished.Store(err == nil)
	return err
}

func (c *conversion) isDone() bool { return c == nil || c.finished.Load() }

// ranked has the pairs that were found, the largest relative error first.
func (c *conversion) ranked() (pairs []*counterpart.Pair) {
	for i := 0; c != nil && c.isDone() && i < len(c.search.Pairs); i++ {
		if pair := &c.search.Pairs[i]; pair.Source != nil && pair.Problem == nil {
			pairs = append(pairs, pair)
		}
	}
	sort.SliceStable(pairs, func(i, j int) bool {
		a, b := pairs[i], pairs[j]
		return cmp.Or(cmp.Compare(min(b.NonFinite, 1), min(a.NonFinite, 1)), cmp.Compare(b.Relative, a.Relative)) < 0
	})
	return pairs
}

// withoutSource has the converted tensors whose source is not known. A scalar is a constant of the graph, which is not searched.
func (c *conversion) withoutSource() (pairs []*counterpart.Pair) {
	for i := range c.search.Pairs {
		if pair := &c.search.Pairs[i]; pair.Problem != nil || pair.Source == nil && !pair.IsZero && len(pair.Converted.Shape) > 0 {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// inOrder turns what holds for the source and for the converted model into what holds for A and for B.
func (c *conversion) inOrder(source, converted string) (a, b string) {
	if c.converted == 0 {
		return converted, source
	}
	return source, converted
}

// A Counterpart is one weight before and after conversion, by its key on each side.
type Counterpart struct {
	A        string  `json:"a"`
	B        string  `json:"b"`
	Name     string  `json:"name"`
	MaxAbs   float64 `json:"max_abs"`
	Relative float64 `json:"relative"` // the norm of the error, over that of the weight
	Clipped  int64   `json:"clipped"`  // how many values did not fit the converted type
	Folded   bool    `json:"folded"`   // a normalization or a factor was folded into it
}

func (c *conversion) summary() []Counterpart {
	if c == nil {
		return nil
	}
	found := []Counterpart{}
	for _, pair := range c.ranked() {
		a, b := c.inOrder(pair.Source.Key, pair.Converted.Key)
		found = append(found, Counterpart{a, b, behaviour.NameOf(pair.Source), pair.MaxAbs, pair.Relative, pair.Clipped, pair.IsFolded})
	}
	return found
}

// largeError is several times what rounding to 8 bits usually adds, and tinyError what arithmetic in float32 does.
const largeError, tinyError = 0.05, 2e-6

func isHarmed(pair *counterpart.Pair) bool {
	return pair.Clipped+pair.NonFinite > 0 || pair.Relative > largeError
}

func percent(share float64) string {
	return strconv.FormatFloat(100*share, 'g', 3, 64) + "%"
}

func typeOf(w *weights.Weight) string { return w.DType.String() + " " + w.Shape.String() }

func (c *conversion) stepOf(pair *counterpart.Pair) *Step {
	step := &Step{ID: "converted " + pair.Converted.Key, line: Line{Severity: Info, Name: pair.Converted.Name}}
	if node := pair.Converted.Node; c.converted == 1 && node != nil && (pair.Source == nil || isHarmed(pair)) {
		step.Place = Place{Nodes: []weights.Node{*node}, Change: "changed"}
	}
	addFact := func(label, source, converted string) {
		a, b := c.inOrder(source, converted)
		step.Facts = append(step.Facts, Fact{label, a, b})
	}
	if pair.Source == nil || pair.Problem != nil {
		step.line.A, step.line.B = c.inOrder(Absent, typeOf(pair.Converted))
		step.line.Change, step.line.Detail = "No source", "No weight has these values, as they are or with a normalization folded in"
		if addFact("Key", "", pair.Converted.Key); pair.Problem != nil {
			step.line.Severity, step.line.Change, step.line.Detail = Warning, "Unreadable", brief(pair.Problem)
		}
		return step
	}
	line, details := &step.line, []string{"by at most " + strconv.FormatFloat(pair.MaxAbs, 'g', 4, 64)}
	line.Name, line.Change = behaviour.NameOf(pair.Source), percent(pair.Relative)+" off"
	line.A, line.B = c.inOrder(typeOf(pair.Source), typeOf(pair.Converted))
	switch {
	case pair.MaxAbs == 0 && pair.NonFinite == 0:
		line.Severity, line.Change, details = Same, "Exact", nil
	case pair.Relative < tinyError && pair.NonFinite == 0:
		line.Severity, line.Change = Same, "Rounded"
	case isHarmed(pair):
		line.Severity, step.Remedy = Warning, "Leave this layer in floats, or quantize it for each channel or to 16 bits."
	}
	if pair.Clipped > 0 {
		details = append([]string{plain.Count(pair.Clipped, "value") + " clipped"}, details...)
		step.Remedy = "Its values do not fit the range that it was given. For an embedding table, that range comes from the rows that the representative dataset used: add samples that use the others."
	}
	addIf(&details, pair.NonFinite > 0, plain.Number(pair.NonFinite)+" to or from NaN or infinity")
	addIf(&details, pair.IsFolded, "normalization folded in")
	addIf(&details, pair.IsMoved, "axes moved")
	line.Detail = capital(strings.Join(details, ", "))
	addFact("Key", strings.TrimSuffix(pair.Source.Key, checkpoint.ValueSuffix), pair.Converted.Key)
	addFact("Dtype", pair.Source.DType.String(), pair.Converted.DType.String())
	addFact("Shape", pair.Source.Shape.String(), pair.Converted.Shape.String())
	if q := pair.Converted.Quantization; q != nil {
		addFact("Scale", "", q.Formula())
	}
	return step
}

func capital(text string) string {
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

func (c *conversion) sections(everything bool) []Section {
	if c == nil || !c.isDone() {
		return nil
	}
	pairs := c.ranked()
	found := Section{Title: "Converted weights", Subject: "Name", Note: plain.Count(len(pairs), "pair") + ", by the error relative to the weight's size"}
	for _, pair := range pairs {
		if step := c.stepOf(pair); everything || step.severity() != Same {
			found.Entries = append(found.Entries, step)
		}
	}
	left := Section{Title: "Without a counterpart", Subject: "Name"}
	for _, pair := range c.withoutSource() {
		left.Entries = append(left.Entries, c.stepOf(pair))
	}
	for _, w := range c.search.Lost {
		step := &Step{ID: "source " + w.Key, line: Line{Severity: Info, Name: behaviour.NameOf(w), Change: "Not found", Detail: "No converted tensor has its values"}}
		if step.line.A, step.line.B = c.inOrder(typeOf(w), Absent); w.Problem() != nil {
			step.line.Severity, step.line.Change, step.line.Detail = Warning, "Unreadable", brief(w.Problem())
		}
		step.Facts = []Fact{{"Tensor", step.line.A, step.line.B}}
		left.Entries = append(left.Entries, step)
	}
	if left.Note = plain.Count(len(left.Entries), "tensor"); len(left.Entries) == 0 {
		return []Section{found}
	}
	return []Section{found, left}
}

func (c *conversion) verdict() Verdict {
	source, converted := c.inOrder("A", "B")
	if !c.isDone() {
		return Verdict{Pending, "Looking for the weights of " + source + " in " + converted, ""}
	}
	pairs, extra, lost := c.ranked(), len(c.withoutSource()), len(c.search.Lost)
	if len(pairs) == 0 {
		return Verdict{Warning, "None of the weights of " + source + " was found in " + converted, "They may be different models, or different steps of training."}
	}
	worst := pairs[0]
	name, size := behaviour.NameOf(worst.Source), percent(worst.Relative)
	v := Verdict{Same, converted + " has the weights of " + source + ", off by at most " + size + " (" + name + ")", ""}
	switch at := slices.IndexFunc(pairs, isHarmed); {
	case at >= 0:
		worst = pairs[at]
		name, size = behaviour.NameOf(worst.Source), percent(worst.Relative)
		v = Verdict{Warning, "Conversion changed " + name + " by " + size, ""}
		if worst.Clipped > 0 {
			v.Headline = "Conversion clipped " + plain.Count(worst.Clipped, "value") + " of " + name + ", which is now " + size + " off"
		} else if worst.NonFinite > 0 {
			v.Headline = "Conversion changed " + plain.Count(worst.NonFinite, "value") + " of " + name + " to or from NaN or infinity"
		}
	case lost == 0 && extra > 0:
		v = Verdict{Warning, converted + " has the weights of " + source + ", and more", "They are off by at most " + percent(max(worst.Relative, tinyError)) + ". "}
	case lost > 0:
		v = Verdict{Warning, converted + " has only some of the weights of " + source, "Those are off by at most " + percent(max(worst.Relative, tinyError)) + ". "}
	case worst.MaxAbs == 0:
		v.Headline = converted + " has exactly the weights of " + source
	case worst.Relative < tinyError:
		v.Headline = converted + " has the weights of " + source + ", up to the rounding of float32"
	}
	v.Detail += plain.Count(len(pairs), "tensor") + " of " + converted + agree(len(pairs), " was", " were") + " paired by value"
	if extra+lost > 0 {
		v.Detail += "; " + plain.Number(extra) + " of " + converted + " and " + plain.Number(lost) + " of " + source + " have no counterpart"
	}
	v.Detail += "."
	return v
}

// exceeds reports whether a weight is lost, or further from its source than a tolerance.
func (c *conversion) exceeds(tolerance float64) bool {
	return len(c.withoutSource())+len(c.search.Lost) > 0 ||
		slices.ContainsFunc(c.ranked(), func(pair *counterpart.Pair) bool { return pair.MaxAbs > tolerance || pair.NonFinite > 0 })
}
