package freeze

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/fold"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// convert makes a node work on the values of variables, in place of their handles or references.
func (r *rewriter) convert(id int32, node *Node) error {
	if r.keepsVariables {
		return r.copyCalled(id, node)
	}
	flat, inputs := &r.flat.Nodes[id], r.flat.InputsOf(id)
	handles := map[int]*weight{} // by input
	for position, input := range inputs {
		if taken := r.weights[input]; taken != nil && !taken.isRef {
			handles[position] = taken
		} else if taken != nil && r.takesReference(node.stored, position) {
			return r.convertReference(id, node, taken)
		}
	}
	switch op := node.Op; {
	case inline.IsVariable(op):
		return r.constant(id, node)
	case r.assets[node.stored.Name] != "" && flat.Frame.Body.Function == nil:
		return r.refuse(id, fmt.Sprintf("is given the path of the asset %q when the model is loaded, and a GraphDef has no assets", r.assets[node.stored.Name]))
	case inline.IsCall(op) || inline.IsLoop(op) || inline.IsBranch(op) || r.graph.FunctionNamed(op) != nil:
		return r.convertCaller(id, node, handles)
	case len(handles) > 0:
		return r.convertReader(id, node, handles)
	case r.makesState(op) && (strings.Contains(op, "Iterator") || strings.Contains(op, "Queue")):
		return r.refuse(id, "("+op+") is part of an input pipeline, which a GraphDef cannot set up; add --cut-pipeline, or name the tensors that it delivers with --inputs and --outputs")
	case r.makesState(op):
		return r.refuse(id, "("+op+") is a table or other resource that is set up when the model is loaded, and a GraphDef cannot hold its contents")
	}
	return r.copyCalled(id, node)
}

func (r *rewriter) copyCalled(id int32, node *Node) error {
	for _, call := range r.graph.Calls(node.stored) {
		if err := r.copyFunction(id, call.Function); err != nil {
			return err
		}
	}
	return nil
}

func (r *rewriter) takesReference(node *graph.Node, position int) bool {
	def, slots := r.graph.Def(node.Op), r.graph.InputSlots(node)
	return position < len(slots) && slices.ContainsFunc(def.Inputs, func(arg ops.Arg) bool { return arg.IsRef && arg.Name == slots[position].Name })
}

// makesState reports whether an op gives a resource that outlives a run.
func (r *rewriter) makesState(op string) bool {
	def := r.graph.Def(op)
	if def == nil || strings.HasPrefix(op, "TensorArray") || strings.HasPrefix(op, "Stack") || strings.HasPrefix(op, "Anonymous") {
		return false
	}
	isHandle := func(arg ops.Arg) bool { return arg.DType == tensor.Resource || arg.IsRef && arg.DType == tensor.String }
	return slices.ContainsFunc(def.Outputs, isHandle)
}

func (r *rewriter) refuseWrite(id int32, op string, variable *weight) error {
	verb := "needs a handle of"
	if strings.Contains(op, "Assign") || strings.Contains(op, "Apply") || strings.Contains(op, "Scatter") || strings.Contains(op, "CountUpTo") {
		verb = "writes"
	}
	return r.refuse(id, fmt.Sprintf("(%s) %s the variable %q, which therefore cannot become a constant", op, verb, variable.name))
}

// convertReference handles the ops that take a TF1 variable itself, and not just its value.
func (r *rewriter) convertReference(id int32, node *Node, variable *weight) error {
	switch node.Op {
	case "RefSwitch", "RefEnter", "RefIdentity":
		node.Op = strings.TrimPrefix(node.Op, "Ref")
		r.weights[inline.Input{Node: id}], r.weights[inline.Input{Node: id, Output: 1}] = variable, variable
	case "IsVariableInitialized":
		r.alwaysTrue(id, node)
	default:
		return r.refuseWrite(id, node.Op, variable)
	}
	return nil
}

func (r *rewriter) alwaysTrue(id int32, node *Node) {
	const boolField = 11
	node.Inputs[0] = "^" + nodeOf(node.Inputs[0]) // which keeps it in its branch or loop
	node.Op, node.stored, node.changes, r.renamed[id] = "Const", nil, nil, true
	r.setValue(node, tensor.Bool, r.tensorHeader(tensor.Bool, tensor.Shape{}).number(boolField, 1))
}

func (c *composer) setValue(node *Node, dtype tensor.DType, encoded *message) {
	node.set("dtype", c.dtype(dtype))
	node.set("value", c.message().nested(int(graph.AttrTensor), encoded))
}

// convertReader handles the ops that take a handle.
func (r *rewriter) convertReader(id int32, node *Node, handles map[int]*weight) error {
	var variable *weight
	for position := range node.Inputs {
		if variable = handles[position]; variable != nil {
			break
		}
	}
	become := func(op, typeAttr string) {
		node.Op, node.retyped, r.renamed[id] = op, true, true
		node.remove("dtype")
		node.set(typeAttr, r.dtype(variable.dtype))
	}
	switch op := node.Op; {
	case op == "IdentityN":
		r.retypeList(node, "T", 0, handles)
		r.passOn(id, node, handles)
	case op == "Merge" || handles[0] != nil && slices.Contains([]string{"Identity", "Enter", "Exit", "NextIteration", "Switch"}, op):
		node.set("T", r.dtype(variable.dtype))
		outputs := map[int]*weight{0: variable}
		if op == "Switch" {
			outputs[1] = variable
		}
		r.passOn(id, node, outputs)
	case handles[0] == nil:
		return r.refuseWrite(id, op, variable)
	case op == "ReadVariableOp":
		become("Identity", "T")
	case op == "VariableShape":
		become("Shape", "T")
	case op == "ResourceGatherNd":
		become("GatherNd", "Tparams")
	case op == "ResourceGather" && inline.DataInputs(node.stored) == 2:
		become("GatherV2", "Tparams")
		r.addAxis(id, node)
	case op == "VarIsInitializedOp":
		r.alwaysTrue(id, node)
	default:
		return r.refuseWrite(id, op, variable)
	}
	return nil
}

// addAxis gives a GatherV2 the input that a ResourceGather lacks.
func (r *rewriter) addAxis(id int32, node *Node) {
	const intField = 7
	axis := Node{Name: r.taken.Take(node.Name + "/axis"), Op: "Const"}
	r.setValue(&axis, tensor.Int32, r.tensorHeader(tensor.Int32, tensor.Shape{}).number(intField, node.stored.Attr("batch_dims").Int()))
	batchDims := binary.LittleEndian.AppendUint32(nil, uint32(node.stored.Attr("batch_dims").Int()))
	axis.value = heldValue(fold.Array{DType: tensor.Int32, Shape: tensor.Shape{}, Data: batchDims})
	if flat := &r.flat.Nodes[id]; r.isRouted(flat.Frame.Body, int(flat.Index)) {
		axis.Inputs = []string{"^" + nodeOf(node.Inputs[1])} // which puts it in the same branch or loop
	}
	r.nodes = append(r.nodes, axis)
	if r.body.Function != nil {
		axis.Name += ":output:0"
	}
	node.Inputs = slices.Insert(node.Inputs, 2, axis.Name)
	node.remove("validate_indices")
	node.set("Taxis", r.dtype(tensor.Int32))
}

// retypeList corrects a list of types whose first item goes with the given position.
func (r *rewriter) retypeList(node *Node, attr string, first int, weights map[int]*weight) {
	dtypes := node.stored.Attr(attr).DTypes()
	if len(weights) == 0 || dtypes == nil {
		return
	}
	for i := range dtypes {
		if passed := weights[first+i]; passed != nil {
			dtypes[i] = passed.dtype
		}
	}
	node.retyped = true
	node.set(attr, r.dtypes(dtypes))
}

// passOn records that some outputs of a node are now the values of variables.
func (r *rewriter) passOn(id int32, node *Node, outputs map[int]*weight) {
	if len(outputs) == 0 {
		return
	}
	node.retyped = true
	for output, passed := range outputs {
		r.weights[inline.Input{Node: id, Output: int32(output)}] = passed
	}
	for _, attr := range []string{"_output_shapes", "output_shapes"} {
		if shapes := node.stored.Attr(attr).Shapes(); shapes != nil {
			node.set(attr, r.shapes(withShapesOf(outputs, shapes)))
		}
	}
}

func withShapesOf(weights map[int]*weight, shapes []tensor.Shape) []tensor.Shape {
	for position, passed := range weights {
		if position < len(shapes) {
			shapes[position] = passed.shape
		}
	}
	return shapes
}
