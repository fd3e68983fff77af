package behaviour

import (
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A call is a signature, or what a graph without any seems to take and give.
type call struct {
	key             string
	inputs, outputs []end
	isGuessed       bool
}

// An end is a tensor that is fed or fetched.
type end struct {
	key, tensor string
	kind        string // its dtype, and what its integers stand for
	shape       string
	fallback    *graph.Constant // an input's default
	mate        int             // position among the other side's, or -1

	isPositional bool // a Keras model takes or gives it in a list
}

func endsOf(ports []savedmodel.Port, defaults map[string]graph.Constant) (ends []end) {
	for _, port := range ports {
		for i, part := range flow.Ends([]savedmodel.Port{port}) {
			e := end{key: part.Key, tensor: part.Tensor, kind: port.DType.Base().String(), shape: part.Shape.String(), mate: -1}
			if i < len(port.Components) {
				e.kind = port.Components[i].DType.String()
			}
			if port.Quantization != nil {
				e.kind += ", " + port.Quantization.Formula()
			}
			if value, found := defaults[port.Key]; found {
				e.fallback = &value
			}
			ends = append(ends, e)
		}
	}
	return inNaturalOrder(ends)
}

func inNaturalOrder(ends []end) []end {
	sort.SliceStable(ends, func(i, j int) bool { return plain.CompareNaturally(ends[i].key, ends[j].key) < 0 })
	return ends
}

func (m *model) calls(ctx context.Context) (calls []call, err error) {
	if m.layers != nil && len(m.layers.Outputs) > 0 {
		return []call{m.layerCall()}, nil
	}
	for _, s := range m.opened.Main().PublicSignatures() {
		calls = append(calls, call{s.Key, endsOf(s.Inputs, s.Defaults), endsOf(s.Outputs, nil), s.IsImplied})
	}
	if len(calls) > 0 {
		return calls, nil
	}
	guesses, err := flow.GuessEnds(ctx, m.opened.Main())
	guessed := call{key: savedmodel.DefaultSignatureKey, isGuessed: true}
	for _, input := range guesses.Inputs {
		if m.graph.Role(input.Op) == graph.Input {
			guessed.inputs = append(guessed.inputs, end{key: input.Node, tensor: input.Node, kind: input.DType.String(), shape: input.Shape.String(), mate: -1})
		}
	}
	for _, name := range guesses.LikelyOutputs() {
		guessed.outputs = append(guessed.outputs, end{key: name, tensor: name, mate: -1})
	}
	if len(guessed.outputs) == 0 {
		return nil, err
	}
	guessed.inputs, guessed.outputs = inNaturalOrder(guessed.inputs), inNaturalOrder(guessed.outputs)
	return []call{guessed}, err
}

// pairCalls goes by key. A graph without signatures stands against the other side's first.
func pairCalls(ctx context.Context, models [2]*model) (pairs [][2]call, err error) {
	var calls [2][]call
	for side, m := range models {
		if calls[side], err = m.calls(ctx); err != nil || len(calls[side]) == 0 {
			return nil, err
		}
	}
	byKey := map[string]call{}
	for _, b := range calls[1] {
		byKey[b.key] = b
	}
	for _, a := range calls[0] {
		if b, found := byKey[a.key]; found {
			pairs = append(pairs, [2]call{a, b})
		}
	}
	if a, b := calls[0][0], calls[1][0]; len(pairs) == 0 && (a.isGuessed || b.isGuessed) {
		pairs = append(pairs, [2]call{a, b})
	}
	for i := range pairs {
		pair := &pairs[i]
		for side, m := range models {
			if pair[side].isGuessed && !pair[1-side].isGuessed {
				m.follow(&pair[side], &pair[1-side])
			}
		}
		a, b := pair[0].inputs, pair[1].inputs
		if areRenumbered(a, b) {
			pairEnds(a, b, func(*end, int) any { return nil })
		}
		pairEnds(a, b, func(e *end, _ int) any { return e.key })
		pairEnds(a, b, func(e *end, _ int) any { return e.nodeName(pair[0].key) })
		pairEnds(a, b, func(e *end, _ int) any { return [2]string{e.kind, e.shape} })
		pairEnds(a, b, func(*end, int) any { return nil })
	}
	return pairs, nil
}

// areRenumbered reports whether two lists of inputs have other names, so that only their places count.
func areRenumbered(a, b []end) bool {
	isInA := map[string]bool{}
	for _, e := range a {
		isInA[e.key] = true
	}
	return len(a) == len(b) && slices.ContainsFunc(b, func(e end) bool { return e.isPositional && !isInA[e.key] })
}

// follow improves a guess with what a signature says, since freezing may keep the names of its nodes.
func (m *model) follow(guess, signature *call) {
	for i := range signature.inputs {
		e := &signature.inputs[i]
		name, _ := graph.SplitTensorName(e.tensor)
		if e.fallback = nil; m.graph.Node(name) != nil && m.graph.Node(name).Op == "PlaceholderWithDefault" {
			guess.inputs = append(guess.inputs, end{key: e.key, tensor: name, kind: m.graph.Node(name).Attr("dtype").DType().String(), mate: -1})
		}
	}
	isLost := func(e end) bool {
		name, _ := graph.SplitTensorName(e.tensor)
		return m.graph.Node(name) == nil || inline.IsCall(stem(name))
	}
	if !slices.ContainsFunc(signature.outputs, isLost) {
		guess.outputs = slices.Clone(signature.outputs)
	}
}

// withoutLoneOutputs keeps the outputs that are paired, and forgets their pairs.
func (c call) withoutLoneOutputs() call {
	c.outputs = slices.DeleteFunc(slices.Clone(c.outputs), func(e end) bool { return e.mate < 0 })
	for i := range c.outputs {
		c.outputs[i].mate = -1
	}
	return c
}

// nodeName is the name of the end's placeholder, without the signature that an export puts before it.
func (e *end) nodeName(signature string) string {
	node, _ := graph.SplitTensorName(e.tensor)
	return strings.TrimPrefix(node, signature+"_")
}

// pairEnds pairs, in their order, those that are left and have a trait in common.
func pairEnds(a, b []end, traitOf func(e *end, side int) any) {
	waiting := map[any][]int{}
	for i := range b {
		if b[i].mate < 0 {
			trait := traitOf(&b[i], 1)
			waiting[trait] = append(waiting[trait], i)
		}
	}
	for i := range a {
		if trait := traitOf(&a[i], 0); a[i].mate < 0 && len(waiting[trait]) > 0 {
			a[i].mate, waiting[trait] = waiting[trait][0], waiting[trait][1:]
			b[a[i].mate].mate = i
		}
	}
}

// An output is fetched from A, from B or from both. A side that lacks it has no term.
type output struct {
	key  string
	refs [2]ref
}

// pairOutputs goes by key. A frozen graph has lost its keys, so what an output computes comes next.
func pairOutputs(calls [2]call, programs [2]*program) (outputs []output) {
	a, b := calls[0].outputs, calls[1].outputs
	pairEnds(a, b, func(e *end, _ int) any { return e.key })
	if calls[0].isGuessed != calls[1].isGuessed {
		pairEnds(a, b, func(e *end, side int) any { return programs[side].deepOf(programs[side].outputs[e.key]) })
		pairEnds(a, b, func(e *end, side int) any { return programs[side].at(programs[side].outputs[e.key]).form })
	}
	pairEnds(a, b, func(*end, int) any { return nil })
	for _, e := range a {
		if e.mate < 0 {
			outputs = append(outputs, output{e.key, [2]ref{programs[0].outputs[e.key], noRef}})
		}
	}
	for _, e := range b {
		o := output{e.key, [2]ref{noRef, programs[1].outputs[e.key]}}
		if e.mate >= 0 {
			o.refs[0] = programs[0].outputs[a[e.mate].key]
		}
		outputs = append(outputs, o)
	}
	return outputs
}
