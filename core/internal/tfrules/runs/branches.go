package runs

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
)

// certain lists the needed nodes that lie in no branch, or in one that every call takes.
func (r *run) certain(ctx context.Context) ([]graph.NodeAt, error) {
	guarded := r.guardedBySwitch()
	if len(guarded) == 0 && !slices.ContainsFunc(r.needed, func(at graph.NodeAt) bool { return inline.IsBranch(at.Node().Op) }) {
		return r.needed, nil
	}
	request := r.request
	request.Skips = func(at graph.NodeAt, call graph.Call) bool {
		return guarded[at] || inline.IsBranch(at.Node().Op) && !r.takes(at, call)
	}
	reach, err := r.graph.Reach(ctx, request)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Collect(reach.Nodes(graph.Needed)), func(at graph.NodeAt) bool { return guarded[at] }), nil
}

func (r *run) takes(branch graph.NodeAt, call graph.Call) bool {
	choice := r.scalar(input(branch, 0))
	if !choice.known || call.Attr != "branches" {
		return choice.known && (choice.number != 0) == (call.Attr == "then_branch")
	}
	branches := r.calleesOf(branch)
	taken := len(branches) - 1 // for any index out of range
	if choice.number >= 0 && choice.number < float64(taken) {
		taken = int(choice.number)
	}
	return branches[taken] == r.graph.FunctionNamed(call.Function)
}

// guardedBySwitch finds the nodes between a TF1 Switch and its Merge, unless every call goes that way.
func (r *run) guardedBySwitch() map[graph.NodeAt]bool {
	guarded := map[graph.NodeAt]bool{}
	var pending []graph.NodeAt
	guard := func(body *graph.Body, use graph.Use) {
		at := graph.NodeAt{Body: body, Index: int(use.Node)}
		if op := at.Node().Op; !guarded[at] && op != "Merge" && op != "RefMerge" {
			guarded[at], pending = true, append(pending, at)
		}
	}
	for _, at := range r.needed {
		if op := at.Node().Op; op != "Switch" && op != "RefSwitch" || r.op(input(at, 1)) == "LoopCond" {
			continue
		}
		choice := r.scalar(input(at, 1))
		for _, use := range at.Body.Uses(at.Index) {
			if output := at.Body.SourceOf(int(use.Node), int(use.Input)).Output; !choice.known || output == 1 != (choice.number != 0) {
				guard(at.Body, use)
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, use := range pending[0].Body.Uses(pending[0].Index) {
			guard(pending[0].Body, use)
		}
	}
	return guarded
}
