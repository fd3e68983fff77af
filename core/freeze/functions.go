package freeze

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A function is an entry of the library that is written.
type function struct {
	name    string
	results map[int]*weight // those that were handles
}

// convertCaller handles a loop, a branch or a call that stays: its functions take values where they took handles.
func (r *rewriter) convertCaller(id int32, node *Node, handles map[int]*weight) error {
	renamed, op := map[string]string{}, node.Op
	var results map[int]*weight
	calls := r.graph.Calls(node.stored)
	for i, call := range calls {
		binding, arguments := inline.Bind(r.graph, node.stored, call), map[int]*weight{}
		if binding.Function == nil {
			return r.refuseMissing(id, call.Function)
		}
		for position, passed := range handles {
			if position < binding.Input || position >= binding.Input+binding.Count || len(binding.Function.Signature.Attrs) > 0 {
				return r.refuse(id, fmt.Sprintf("passes the variable %q to function %q in a way that cannot be followed", passed.name, call.Function))
			}
			arguments[position-binding.Input+binding.Argument] = passed
		}
		converted, err := r.function(id, binding.Function, arguments)
		if err != nil {
			return err
		}
		renamed[call.Function] = converted.name
		if inline.IsLoop(op) && call.Attr != "body" {
			continue
		}
		if inline.IsLoop(op) && !sameTypes(converted.results, handles) || inline.IsBranch(op) && i > 0 && !sameTypes(converted.results, results) {
			return r.refuse(id, "chooses between variables of different types or shapes")
		}
		results = converted.results
	}
	r.renameFunctions(node, calls, renamed)
	switch {
	case inline.IsLoop(op):
		r.retypeList(node, "T", 0, handles)
	case inline.IsBranch(op):
		r.retypeList(node, "Tin", 1, handles)
	default:
		r.retypeList(node, "Tin", 0, handles)
	}
	r.retypeList(node, "Tout", 0, results)
	r.passOn(id, node, results)
	if len(handles) > 0 {
		node.remove("_read_only_resource_inputs")
	}
	return nil
}

func sameTypes(a, b map[int]*weight) bool {
	return maps.EqualFunc(a, b, func(a, b *weight) bool { return a.dtype == b.dtype && a.shape.Equal(b.shape) })
}

func (r *rewriter) renameFunctions(node *Node, calls []graph.Call, renamed map[string]string) {
	for _, call := range calls {
		if call.Attr == "" {
			node.Op = renamed[call.Function]
		} else if renamed[call.Function] != call.Function && !node.isChanged(call.Attr) {
			attr := node.stored.Attr(call.Attr)
			refs := attr.Funcs()
			for i := range refs {
				refs[i].Name = renamed[refs[i].Name]
			}
			_, isList := attr.Kind()
			node.set(call.Attr, r.functions(refs, isList))
		}
	}
}

func (r *rewriter) refuseMissing(id int32, function string) error {
	return r.refuse(id, fmt.Sprintf("calls the function %q, which is not in the library", function))
}

// copyFunction adds a function to the library unchanged, with those that it calls.
func (r *rewriter) copyFunction(caller int32, name string) error {
	for pending := []string{name}; len(pending) > 0; pending = pending[1:] {
		stored := r.graph.FunctionNamed(pending[0])
		if stored == nil {
			return r.refuseMissing(caller, pending[0])
		}
		if r.written[stored.Name] != nil {
			continue
		}
		r.written[stored.Name] = &function{name: stored.Name}
		r.library.nested(1, r.message().copy(stored.Stored()))
		for i := range stored.Nodes {
			for _, call := range r.graph.Calls(&stored.Nodes[i]) {
				pending = append(pending, call.Function)
			}
		}
	}
	return nil
}

// function adds a function to the library, rewritten like the top level, with weights for some arguments.
func (r *rewriter) function(caller int32, stored *graph.Function, arguments map[int]*weight) (*function, error) {
	var key strings.Builder
	key.WriteString(stored.Name)
	for _, position := range slices.Sorted(maps.Keys(arguments)) {
		fmt.Fprint(&key, "\x00", position, arguments[position].dtype, arguments[position].shape)
	}
	if len(stored.Signature.Attrs) > 0 {
		if err := r.copyFunction(caller, stored.Name); err != nil {
			return nil, err
		}
	}
	if known := r.written[key.String()]; known != nil {
		return known, nil
	}
	if r.depth >= inline.MaxDepth || r.room < -inline.MaxGrowth {
		return nil, r.refuse(caller, fmt.Sprintf("calls functions that nest more than %d deep, or multiply without end", inline.MaxDepth))
	}
	converted := &function{name: stored.Name, results: map[int]*weight{}}
	if r.written[key.String()] = converted; len(arguments) > 0 {
		converted.name = r.functionNames.Take(stored.Name + "_frozen")
	}
	request := inline.Request{Body: &stored.Body, Roots: slices.Clone(stored.Returns)}
	for _, name := range stored.ControlReturns {
		request.Roots = append(request.Roots, "^"+name)
	}
	inner, err := r.newRewriter(request, r.depth+1)
	if err != nil {
		return nil, err
	}
	if broken := slices.IndexFunc(inner.flat.Roots, func(root inline.Input) bool { return root.Node < 0 }); broken >= 0 {
		return nil, r.refuse(caller, fmt.Sprintf("calls the function %q, whose result %q does not exist", stored.Name, request.Roots[broken]))
	}
	for position, passed := range arguments {
		if id, isUsed := inner.flat.Frames[0].ID(inline.Parameter, position); isUsed {
			inner.weights[inline.Input{Node: id}] = passed
		}
	}
	if err := inner.rewrite(); err != nil {
		return nil, err
	}
	for position, root := range inner.flat.Roots[:len(stored.Returns)] {
		if passed := inner.weights[root]; passed != nil {
			converted.results[position] = passed
		}
	}
	r.library.nested(1, inner.encodeFunction(converted, arguments))
	return converted, nil
}

// Fields of FunctionDef.
const (
	signatureField     = 1
	bodyField          = 3
	returnField        = 4
	functionAttrField  = 5
	controlReturnField = 6
	argumentAttrField  = 7
	resourceIDField    = 8
)

func (r *rewriter) encodeFunction(converted *function, arguments map[int]*weight) *message {
	stored, ends, protected := r.body.Function, r.message(), map[string]bool{}
	var mustRun []string
	for position, root := range r.flat.Roots {
		name := r.names[root.Node]
		if position < len(stored.Returns) {
			spelled, _ := r.spell(root, stored.Returns[position]) // only the top level needs outputs to be numbered
			ends.nested(returnField, r.message().text(1, stored.Signature.Outputs[position].Name).text(2, spelled))
		} else if r.keeps(root) {
			mustRun = append(mustRun, name)
		}
		protected[name] = true
	}
	slices.Sort(mustRun)
	mustRun = slices.Compact(mustRun)
	for _, name := range mustRun {
		ends.nested(controlReturnField, r.message().text(1, name).text(2, name))
	}

	m, nodes := r.message(), prune(r.nodes, protected)
	m.copyFields(stored.Stored(), func(field *wire.Reader) bool {
		switch field.Tag {
		case wire.Bytes | signatureField:
			m.nested(signatureField, r.encodeSignature(field.Message(), converted, arguments, mustRun))
		case wire.Bytes | bodyField, wire.Bytes | returnField, wire.Bytes | controlReturnField:
		case wire.Bytes | argumentAttrField, wire.Bytes | resourceIDField:
			return arguments[field.Int32At(1)] == nil
		case wire.Bytes | functionAttrField:
			if field.TextAt(1) != "_input_shapes" || len(arguments) == 0 {
				return true
			}
			m.nested(functionAttrField, r.entry("_input_shapes", r.shapes(withShapesOf(arguments, stored.Attr("_input_shapes").Shapes()))))
		default:
			return true
		}
		return false
	})
	for i := range nodes {
		m.nested(bodyField, r.node(&nodes[i]))
	}
	return m.raw(ends.tail)
}

func (r *rewriter) encodeSignature(stored wire.Message, converted *function, arguments map[int]*weight, mustRun []string) *message {
	const inputField, outputField, controlOutputField, typeField = 2, 3, 20, 3
	m := r.message().text(1, converted.name)
	weights, counts := map[int]map[int]*weight{inputField: arguments, outputField: converted.results}, map[int]int{}
	m.copyFields(stored, func(field *wire.Reader) bool {
		number := field.Tag.Number()
		passed := weights[number][counts[number]]
		if counts[number]++; passed != nil {
			m.nested(number, r.message().text(1, field.TextAt(1)).number(typeField, int64(passed.dtype)))
		}
		return passed == nil && number != 1 && number != controlOutputField
	})
	for _, name := range mustRun {
		m.text(controlOutputField, name)
	}
	return m
}
