package check

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/objects"
)

// callKind says how a node's inputs become the arguments of the functions that it names.
type callKind int

const (
	otherCall  callKind = iota // only its other_arguments, if it has them, as the last arguments
	plainCall                  // in order
	branchCall                 // in order, after the one that picks the branch
	loopCall                   // in order at first, and then the body's results
)

func (t *tracer) callKind(node *graph.Node) callKind {
	switch op := node.Op; {
	case inline.IsBranch(op):
		return branchCall
	case inline.IsLoop(op):
		return loopCall
	case inline.IsCall(op) || t.Graph.FunctionNamed(op) != nil:
		return plainCall
	}
	return otherCall
}

func (t *tracer) result(call graph.NodeAt, output int) (r recipe) {
	switch t.callKind(call.Node()) {
	case otherCall:
		r.known = unknown
	case loopCall:
		r.parts = t.loopValues(call, output)
	default:
		for _, callee := range t.Graph.Calls(call.Node()) {
			r.parts = append(r.parts, returnOf(t.Graph.FunctionNamed(callee.Function), output))
		}
	}
	return r
}

// argument has no paths at all in a function that nothing can call.
func (t *tracer) argument(function *graph.Function, index int) (r recipe) {
	fromEnd := len(function.Signature.Inputs) - index
	for _, call := range t.callers[function.Name] {
		switch t.callKind(call.Node()) {
		case plainCall:
			r.parts = append(r.parts, inputOf(call, index))
		case branchCall:
			r.parts = append(r.parts, inputOf(call, index+1))
		case loopCall:
			r.parts = append(r.parts, t.loopValues(call, index)...)
		case otherCall:
			r.parts = append(r.parts, t.captured(call, fromEnd))
		}
	}
	if t.Objects == nil || t.Objects.Traces[function.Name] == nil {
		return r
	}
	if captures := t.Objects.Traces[function.Name].Captures; fromEnd <= len(captures) {
		switch object := t.Objects.Object(captures[len(captures)-fromEnd]); {
		case object != nil && object.Kind == objects.KindAsset && object.Asset >= 0 && object.Asset < len(t.Assets):
			r.known = []filePath{{asset, t.Assets[object.Asset].Filename}}
		case object != nil && object.Kind == objects.KindConstant:
			r.parts = append(r.parts, value{&t.Graph.Body, t.Graph.Resolve(object.Node)})
		default:
			r.known = unknown
		}
	} else if len(r.parts) == 0 {
		r.known = []filePath{{fed, gap}}
	}
	return r
}

// loopValues gives a loop variable's first value, and its next unless the body hands it on unchanged.
func (t *tracer) loopValues(loop graph.NodeAt, index int) []value {
	const maxCopies = 8
	next := returnOf(t.Graph.FunctionNamed(loop.Node().Attr("body").Func().Name), index)
	for range maxCopies {
		if next.body != nil && next.Node >= 0 && next.body.Nodes[next.Node].Op == "Identity" {
			next = inputOf(graph.NodeAt{Body: next.body, Index: next.Node}, 0)
		}
	}
	if next.body != nil && next.Argument == index {
		return []value{inputOf(loop, index)}
	}
	return []value{inputOf(loop, index), next}
}

// captured finds what a dataset op passes as an argument, counted from the last.
func (t *tracer) captured(call graph.NodeAt, fromEnd int) value {
	for i, slot := range slices.Backward(t.Graph.InputSlots(call.Node())) {
		if slot.Name == "other_arguments" {
			if fromEnd--; fromEnd == 0 {
				return inputOf(call, i)
			}
		}
	}
	return value{}
}
