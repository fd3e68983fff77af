package check

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A tracer follows string tensors back to where they come from, through calls, branches and
// loops. A function's argument has the values of all its callers.
type tracer struct {
	*program
	feeds  map[int][]filePath // what is fed to top-level nodes
	traced map[value][]filePath
}

// A value is a tensor in a body. The zero value is one that is not there.
type value struct {
	body *graph.Body
	graph.Source
}

func inputOf(ref graph.NodeAt, input int) value {
	if inputs := ref.Node().Inputs; input >= 0 && input < len(inputs) {
		return value{ref.Body, ref.Body.Resolve(inputs[input])}
	}
	return value{}
}

func returnOf(function *graph.Function, output int) value {
	if function != nil && output >= 0 && output < len(function.Returns) {
		return value{&function.Body, function.Resolve(function.Returns[output])}
	}
	return value{}
}

func newTracer(p *program) *tracer {
	t := &tracer{program: p, feeds: map[int][]filePath{}, traced: map[value][]filePath{}}
	feed := func(name string, with filePath) {
		if node := p.Graph.Resolve(name).Node; node >= 0 {
			t.feeds[node] = union(t.feeds[node], []filePath{with})
		}
	}
	for _, declared := range p.Assets {
		feed(declared.Tensor, filePath{asset, declared.Filename})
	}
	if p.Saver != nil {
		feed(p.Saver.FilenameTensor, filePath{saverFile, gap})
	}
	for _, signature := range p.Signatures {
		for _, name := range signature.Run().Feeds {
			feed(name, filePath{fed, gap})
		}
	}
	return t
}

// A recipe makes a value of others: all their paths and those that are known, unless mix says otherwise.
type recipe struct {
	known []filePath
	parts []value
	mix   func(parts [][]filePath) []filePath
}

func (t *tracer) trace(root value) []filePath {
	type step struct {
		value
		recipe *recipe // set once its parts are on the stack
	}
	for stack := []step{{value: root}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top.recipe != nil {
			t.traced[top.value] = t.follow(top.recipe)
		} else if _, seen := t.traced[top.value]; !seen {
			t.traced[top.value] = unknown // for a cycle that comes back to it
			r := t.recipeOf(top.value)
			stack = append(stack, step{top.value, &r})
			for _, part := range r.parts {
				stack = append(stack, step{value: part})
			}
		}
	}
	if len(t.traced[root]) == 0 {
		return unknown
	}
	return t.traced[root]
}

func (t *tracer) follow(r *recipe) []filePath {
	paths, parts := r.known, make([][]filePath, len(r.parts))
	for i, part := range r.parts {
		parts[i] = t.traced[part]
	}
	if r.mix != nil {
		return r.mix(parts)
	}
	for _, part := range parts {
		paths = union(paths, part)
	}
	return paths
}

func (t *tracer) recipeOf(v value) recipe {
	switch {
	case v.body == nil || v.Control || v.IsDangling():
		return recipe{known: unknown}
	case v.Argument >= 0:
		return t.argument(v.body.Function, v.Argument)
	case v.body.Function == nil && t.feeds[v.Node] != nil:
		return recipe{known: t.feeds[v.Node]}
	}
	ref := graph.NodeAt{Body: v.body, Index: v.Node}
	node := ref.Node()
	switch node.Op {
	case "Const":
		return recipe{known: constantPaths(node.Attr("value").Constant())}
	case "Placeholder", "PlaceholderV2":
		return recipe{known: []filePath{{fed, gap}}}
	case "Identity", "PlaceholderWithDefault", "ReadVariableOp", "StopGradient", "Snapshot", "EnsureShape",
		"Reshape", "Squeeze", "ExpandDims", "Enter", "Exit", "Switch", "NextIteration":
		return recipe{parts: []value{inputOf(ref, 0)}}
	case "IdentityN":
		return recipe{parts: []value{inputOf(ref, v.Output)}}
	case "Select", "SelectV2":
		return recipe{parts: []value{inputOf(ref, 1), inputOf(ref, 2)}}
	case "Pack", "Merge":
		return recipe{parts: dataInputs(ref)}
	case "StringJoin", "Add", "AddV2":
		return recipe{parts: dataInputs(ref), mix: joinWith(node.Attr("separator").Text())}
	case "ShardedFilename", "ShardedFilespec":
		return recipe{parts: []value{inputOf(ref, 0)}, mix: func(parts [][]filePath) []filePath {
			return join(parts[0], "", []filePath{constantPath(shardSuffix)})
		}}
	case "VarHandleOp", "VariableV2", "Variable":
		return recipe{parts: assignedTo(ref), mix: onlyAssets}
	}
	return t.result(ref, v.Output)
}

func constantPaths(stored graph.Constant) (paths []filePath) {
	strs, err := stored.Tensor()
	if err != nil || strs.DType != tensor.String {
		return unknown
	}
	values, err := strs.Values(0, maxPaths, maxPathLen+1)
	if err != nil {
		return unknown
	}
	for _, v := range values {
		text, _ := v.Text()
		paths = union(paths, []filePath{constantPath(text)})
	}
	if strs.Len() > maxPaths {
		return union(paths, unknown)
	}
	return paths
}

func dataInputs(ref graph.NodeAt) (inputs []value) {
	for i, name := range ref.Node().Inputs {
		if !strings.HasPrefix(name, "^") {
			inputs = append(inputs, inputOf(ref, i))
		}
	}
	return inputs
}

func joinWith(separator string) func([][]filePath) []filePath {
	return func(parts [][]filePath) []filePath {
		if len(parts) == 0 {
			return unknown
		}
		joined := parts[0]
		for _, part := range parts[1:] {
			joined = join(joined, separator, part)
		}
		return joined
	}
}

// assignedTo lists the values that a variable's own body assigns to it.
func assignedTo(variable graph.NodeAt) (values []value) {
	for _, use := range variable.Body.Uses(variable.Index) {
		user := graph.NodeAt{Body: variable.Body, Index: int(use.Node)}
		if op := user.Node().Op; use.Input == 0 && (op == "Assign" || op == "AssignVariableOp") {
			values = append(values, inputOf(user, 1))
		}
	}
	return values
}

// onlyAssets trusts a variable only as the holder of an asset's path. Any other gets its value
// from the checkpoint, whatever it is initialized with.
func onlyAssets(parts [][]filePath) []filePath {
	if paths := slices.Concat(parts...); allFrom(paths, asset) {
		return union(nil, paths)
	}
	return unknown
}

func allFrom(paths []filePath, want origin) bool {
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(p filePath) bool { return p.origin != want })
}
