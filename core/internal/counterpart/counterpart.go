// Package counterpart finds the weights of a model again in its converted form, and measures what conversion did to them.
//
// A converter renames every tensor, moves axes, folds normalizations into kernels and rounds. So the pairs go by value.
package counterpart

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Stage is what Run calls its progress.
const Stage = "Pairing converted weights"

// A Pair is a converted tensor, and the weight that it was made from.
type Pair struct {
	Source, Converted *weights.Weight // Source is nil if none was found
	IsFolded, IsMoved bool
	IsZero            bool  // all its values are, so it has no Source that could be told
	Problem           error // why it could not be read
	Error
}

// An Error says how far converted values lie from their source.
type Error struct {
	MaxAbs    float64 // the largest finite distance
	Relative  float64 // the root of the sum of squared distances, over that of the source's values
	Clipped   int64   // how many of the source's values lie beyond what the converted type can hold
	NonFinite int64   // how many are finite on one side only
}

// A Search can be stopped and resumed. It is not safe for concurrent use.
type Search struct {
	Pairs []Pair            // so far
	Lost  []*weights.Weight // once it has finished, the source's weights that went into no Pair

	source           *core.Model
	weights, targets []*weights.Weight
	forms            map[int64][]*form // by their number of values, and then by their first value
	isUsed           map[*weights.Weight]bool
	reader, second   tensor.NumberReader
}

// New plans a search, and reads nothing.
func New(source *core.Model, own, converted *weights.List) *Search {
	s := &Search{source: source, isUsed: map[*weights.Weight]bool{}}
	for i := range own.All {
		if w := &own.All[i]; isReal(w) && (w.Role == weights.Weights || w.IsConstant && len(w.Shape) > 0) {
			s.weights = append(s.weights, w)
		}
	}
	for i := range converted.Keyed() {
		if w := &converted.All[i]; isReal(w) && w.Role == weights.Weights {
			s.targets = append(s.targets, w)
		}
	}
	return s
}

func isReal(w *weights.Weight) bool {
	return sizeOf(w) > 0 && (w.DType.Class() == tensor.ClassFloat || w.Quantization != nil)
}

func sizeOf(w *weights.Weight) int64 {
	count, _ := w.Shape.Elements()
	return count
}

// Run fails only if ctx ends.
func (s *Search) Run(ctx context.Context) error {
	if s.forms == nil {
		if err := s.listForms(ctx); err != nil {
			return err
		}
	}
	var total, done int64
	for i, w := range s.targets {
		if total += sizeOf(w); i < len(s.Pairs) {
			done = total
		}
	}
	meter := progress.Start(ctx, Stage, total)
	for err := meter.Add(done); len(s.Pairs) < len(s.targets); {
		w := s.targets[len(s.Pairs)]
		pair := s.find(w, meter)
		if err = cmp.Or(err, meter.Add(sizeOf(w)), ctx.Err()); err != nil {
			return err
		}
		s.Pairs = append(s.Pairs, pair)
	}
	s.Lost = s.lost()
	return nil
}

func (s *Search) find(w *weights.Weight, meter *progress.Meter) Pair {
	pair := Pair{Converted: w}
	t, err := s.openTarget(w)
	if err == nil {
		pair.IsZero, err = t.isZero()
	}
	if pair.Problem = err; err != nil || pair.IsZero {
		return pair
	}
	best := s.choose(t)
	if best.form == nil {
		return pair
	}
	pair.Source, pair.IsFolded, pair.IsMoved = best.weight, best.isFolded(), best.rows > 1
	if pair.Error, pair.Problem = s.measure(t, best, meter); pair.Problem == nil {
		best.isUsed = true
		for _, part := range append(best.parts, best.weight) {
			s.isUsed[part] = true
		}
	}
	return pair
}

// choose looks among the forms that start with the target's first value, which no move of axes displaces.
// That value may be a clipped one, so it goes on to its neighbours.
func (s *Search) choose(t *target) (best fit) {
	const maxTries = 512
	forms, first := s.forms[sizeOf(t.Weight)], t.at(0)
	above := sort.Search(len(forms), func(i int) bool { return cmp.Compare(forms[i].first(), first) >= 0 })
	below := above - 1
	for tries := 0; tries < maxTries && (below >= 0 || above < len(forms)); tries++ {
		var f *form
		if above == len(forms) || below >= 0 && first-forms[below].first() < forms[above].first()-first {
			f, below = forms[below], below-1
		} else {
			f, above = forms[above], above+1
		}
		if best.form != nil && math.Abs(f.first()-first) > t.tolerance(0, first)+f.step {
			break
		}
		for _, l := range layouts(f.shape, t.Shape) {
			if candidate, ok := t.fit(f, l); ok && (best.form == nil || candidate.isBetterThan(best)) {
				best = candidate
			}
		}
	}
	return best
}

// lost leaves out what a converter drops without loss: zeros, and all but one of equal tensors.
func (s *Search) lost() (lost []*weights.Weight) {
	type fingerprint struct {
		size       int64
		first, sum float64
	}
	fingerprintOf := func(f *form) fingerprint {
		key := fingerprint{size: sizeOf(f.weight), first: f.first()}
		for _, x := range f.sample {
			key.sum += math.Abs(x.value)
		}
		return key
	}
	kept, isIdle := map[fingerprint]bool{}, map[*weights.Weight]bool{}
	for _, isUsed := range []bool{true, false} {
		for _, forms := range s.forms {
			for _, f := range forms {
				switch key := fingerprintOf(f); {
				case isUsed:
					kept[key] = kept[key] || f.isUsed
				case kept[key] || key.sum == 0:
					for _, part := range append(f.parts, f.weight) {
						isIdle[part] = true
					}
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.weights), func(w *weights.Weight) bool { return s.isUsed[w] || isIdle[w] || w.Role != weights.Weights })
}

func (s *Search) listForms(ctx context.Context) error {
	affines, err := behaviour.Affines(ctx, s.source)
	if err != nil {
		return err
	}
	wanted := map[int64][]*form{}
	for _, w := range s.targets {
		wanted[sizeOf(w)] = nil
	}
	meter := progress.Start(ctx, "Sampling the weights", int64(len(s.weights)))
	add := func(f *form) {
		size, _ := f.shape.Elements()
		wanted[size] = append(wanted[size], f)
	}
	isWanted := func(size int64) bool {
		_, found := wanted[size]
		return found
	}
	stored := map[*weights.Weight]*form{}
	for _, w := range s.weights {
		for _, f := range s.pieces(w, isWanted) {
			add(f)
		}
		if isWanted(sizeOf(w)) || w.Role == weights.Weights {
			if f := s.storedForm(w); f != nil {
				stored[w] = f
				add(f)
			}
		}
		if err := meter.Add(1); err != nil {
			return err
		}
	}
	for _, affine := range affines {
		for _, f := range foldedForms(affine, stored[affine.Kernel]) {
			add(f)
		}
	}
	for _, forms := range wanted {
		sort.SliceStable(forms, func(i, j int) bool { return cmp.Less(forms[i].first(), forms[j].first()) })
	}
	s.forms = wanted
	return nil
}
