// Package behaviour tells whether two models compute the same, and if not, where they part.
//
// Each signature is flattened into a program of terms. The terms of A and B are paired by their place, with
// hashes and names as hints only. Every pair is then compared in full, so a poor hint can never hide a change.
package behaviour

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A Result is all that the graphs, constants and tables tell. The caller compares the values of the Pairs.
type Result struct {
	Signatures []string // that were compared
	Changes    []Change // from the inputs to the outputs
	Training   []Change // of settings that inference does not use
	Pairs      []Pair
	Assets     [][2]string
	Doubts     []string // a sentence on each thing that could not be compared
}

// A Kind is what happened to an op.
type Kind string

// The kinds of Change.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Replaced  Kind = "replaced"
	Attribute Kind = "attribute"
	Constant  Kind = "constant"
	Inputs    Kind = "inputs"
	Table     Kind = "table"
)

// A Site is where something lies in the computation.
type Site struct {
	Signature string
	Scope     string
	Layer     string       // the Scope without what all ops share
	Nodes     []link.Place // in B. For what is removed, the op that took its result
}

// A Change is one cause of other results.
type Change struct {
	Site
	Kind    Kind
	Subject string // "epsilon", "the table"; "" for ops that came or went
	A, B    string // in short; "" for the side that lacks it
	Detail  string // what it was and what it is
	Rows    []Row  // the elements or entries that differ, or the first of them
	More    int    // how many Rows are left out

	OpCount    int    // how many kinds of op came or went
	Transition string // how the Subject went, as in "from 1 to 2", if it is a value

	resized   [][2]int64 // the sizes that it changes, if it only spells out a shape
	isOfScale bool       // of a quantized result
}

// changeOf words a value that went from one text to another.
func changeOf(kind Kind, subject, from, to string) Change {
	from, to = whereTheyDiffer(from, to)
	c := Change{Kind: kind, A: from, B: to, Transition: "from " + from + " to " + to}
	c.name(subject)
	return c
}

func (c *Change) name(subject string) { c.Subject, c.Detail = subject, subject+" went "+c.Transition }

// A Row is one element of a constant, or one entry of a table. A side that lacks it is "".
type Row struct{ Label, A, B string }

// A Pair is the stored tensors that lie in one place. A side that has none there is nil.
type Pair struct {
	Site
	A, B     *Stored
	IsWeight bool
}

// Compare fails only if ctx ends. The result is nil unless both models have a graph.
func Compare(ctx context.Context, a, b *core.Model) (*Result, error) {
	if a.Main() == nil || b.Main() == nil {
		return nil, nil
	}
	r := &report{Result: &Result{}, seen: map[any]bool{}, isPaired: map[*Stored]bool{}, places: map[changeKey]int{}}
	if FamilyOf(a) != FamilyOf(b) {
		r.doubt("A is a " + a.About.Title + " and B is a " + b.About.Title + ", whose graphs are made of different ops.")
		return r.Result, nil
	}
	var err error
	for side, opened := range [2]*core.Model{a, b} {
		if r.models[side], err = newModel(ctx, opened, side); err != nil {
			return nil, err
		}
		if meta := opened.Main(); len(meta.Problems)+len(meta.Graph.Problems) > 0 {
			r.doubt("A part of the graph of " + letters[side] + " cannot be read.")
		}
	}
	openModules(r.models)
	calls, err := pairCalls(ctx, r.models)
	if len(calls) == 0 {
		r.doubt("A and B have no signature in common.")
	}
	for i := 0; i < len(calls) && err == nil; i++ {
		err = r.compareCalls(ctx, calls[i])
	}
	if err != nil {
		return nil, err
	}
	r.finish()
	return r.Result, ctx.Err()
}

var letters = [2]string{"A", "B"}

// A Family is the formats whose graphs can be compared with each other.
type Family string

// The families that rules are about.
const (
	TensorFlow Family = "tensorflow"
	Layers     Family = "layers"
	Lite       Family = "tflite"
	WebGraph   Family = "tfjs_graph"
)

// FamilyOf goes by a model's format.
func FamilyOf(model *core.Model) Family {
	switch id := format.Of(model).ID; {
	case model.Format.IsTensorFlow():
		return TensorFlow
	case format.Of(model).Layers != nil:
		return Layers
	default:
		return Family(id)
	}
}

// A report gathers what all signatures show, each thing once.
type report struct {
	*Result
	models   [2]*model
	seen     map[any]bool
	isPaired map[*Stored]bool
	lone     []Pair // weights with nothing in their place, unless another place pairs them

	places    map[changeKey]int // in their lists
	stateUses []stateUse
	unknowns  []unknown
}

// An unknown is something that a side uses and that cannot be compared.
type unknown struct {
	side int
	what string
}

func (r *report) cannotCompare(side int, what string) {
	if r.isNew(unknown{side, what}) {
		r.unknowns = append(r.unknowns, unknown{side, what})
	}
}

func (r *report) isNew(key any) bool {
	isNew := !r.seen[key]
	r.seen[key] = true
	return isNew
}

func (r *report) doubt(sentence string) {
	if r.isNew(sentence) {
		r.Doubts = append(r.Doubts, sentence)
	}
}

// add lists a change once, with all its nodes in the first signature that shows it.
func (r *report) add(list *[]Change, c Change) {
	key := changeKey{list, c.Scope, c.Detail}
	if at, found := r.places[key]; !found {
		r.places[key], *list = len(*list), append(*list, c)
	} else if first := &(*list)[at]; first.Signature == c.Signature {
		first.Nodes = append(first.Nodes, c.Nodes...)
	}
}

type changeKey struct {
	list          *[]Change
	scope, detail string
}

func (r *report) compareCalls(ctx context.Context, calls [2]call) error {
	var programs [2]*program
	for side, m := range r.models {
		if at := slices.IndexFunc(calls[side].inputs, func(e end) bool { return e.kind == tensor.Resource.String() }); at >= 0 && calls[side].isGuessed {
			r.doubt(letters[side] + " has lost a table or a variable in freezing, and must be fed it as " + calls[side].inputs[at].key + ".")
			return nil
		}
		var err error
		if programs[side], err = m.flatten(ctx, calls[side]); err != nil {
			return err
		}
	}
	a, b := programs[0], programs[1]
	if a.hasSwitches != b.hasSwitches && a.hasBlocks != b.hasBlocks {
		r.doubt("One side has its loops and branches as functions, and the other as Switch and Merge nodes. Freeze with lower_control_flow=False to compare them.")
		return nil
	}
	outputs := pairOutputs(calls, programs)
	if calls[0].isGuessed != calls[1].isGuessed && len(calls[0].outputs) != len(calls[1].outputs) {
		r.doubt("One side does not say what its outputs are, and they seem to be other ones than the signature's.")
		return r.compareCalls(ctx, [2]call{calls[0].withoutLoneOutputs(), calls[1].withoutLoneOutputs()})
	}
	r.Signatures = append(r.Signatures, calls[1].key)
	r.compareInputOrder(calls)
	m := newMatcher(a, b)
	if err := m.run(ctx, outputs); err != nil {
		return err
	}
	return (&judge{report: r, matcher: m, signature: calls[1].key}).run(ctx, outputs)
}

func (r *report) finish() {
	r.compareSharing()
	r.pairLoneWeights()
	r.dropImpliedSizes()
	r.mergeScales()
	for side, m := range r.models {
		isLoose := func(w weights.Weight) bool { return w.Role == weights.Weights && w.Node == nil }
		if at := slices.IndexFunc(m.list.Keyed(), isLoose); m.family == Layers && at >= 0 {
			r.doubt("The config of " + letters[side] + " does not say which layer uses " + m.list.All[at].Name + ".")
		}
		if m.layers != nil && m.layers.CustomCode != nil {
			for _, name := range m.layers.CustomCode() {
				r.cannotCompare(side, customCode(name))
			}
		}
	}
	for _, u := range r.unknowns {
		if !r.seen[unknown{1 - u.side, u.what}] {
			r.doubt(letters[u.side] + " uses " + u.what + ".")
		} else {
			r.doubt("Both use " + u.what + ".")
		}
	}
}

// pairLoneWeights goes by name. A new op, such as a Cast, may stand between a weight and its old place.
func (r *report) pairLoneWeights() {
	places := map[string]int{} // 1 + that of a variable of A among the pairs
	for _, pair := range r.lone {
		if r.isPaired[pair.A] || r.isPaired[pair.B] || !r.isNew([2]*Stored{pair.A, pair.B}) {
			continue
		}
		if pair.A != nil && pair.A.isVariable {
			places[pair.A.Name] = len(r.Pairs) + 1
		} else if pair.B != nil && places[pair.B.Name] > 0 {
			at := places[pair.B.Name] - 1
			pair.A = r.Pairs[at].A
			r.Pairs[at], places[pair.B.Name] = pair, 0
			continue
		}
		r.Pairs = append(r.Pairs, pair)
	}
}
