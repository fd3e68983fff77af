package imports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func (c *checker) reportDangling(name, problem string, nodes ...graph.NodeAt) {
	c.faults = append(c.faults, tfrules.Fault{Code: tfrules.DanglingInput, Subject: name, Problem: problem, Advice: tfrules.ExportAgain, Nodes: nodes})
}

func (c *checker) checkInputs(index int) {
	node, f := &c.body.Nodes[index], c.nodeForms[index]
	isTyped := f.def != nil && f.problem == "" && !f.isOpen && c.checkCount(index)
	for position, input := range node.Inputs {
		source := c.body.SourceOf(index, position)
		if source.Node >= 0 {
			c.addEdge(source.Node, index)
		}
		switch {
		case source.IsDangling():
			c.reportDangling(input, "This is used as an input, but there is no such node.", c.at(index))
		case source.Control:
		case !c.exists(source):
			c.reportDangling(input, "This is used as an input, but its node has no such output.", c.at(index))
		case isTyped:
			isTyped = c.checkType(index, position, source)
		}
	}
}

// exists reports whether a node has the output, as far as its op is known.
func (c *checker) exists(source graph.Source) bool {
	if source.Node < 0 {
		return true
	}
	f := c.nodeForms[source.Node]
	return f.def == nil || f.isOpen || source.Output >= 0 && source.Output < f.outputs.count() || c.body.Function != nil && source.Output >= 0 && f.hasList()
}

// hasList reports whether an output is a list, which in a function one input can name whole, even if it is empty.
func (f *form) hasList() bool {
	for _, arg := range f.def.Outputs {
		if arg.NumberAttr != "" || arg.TypeListAttr != "" {
			return true
		}
	}
	return false
}

// checkCount reports whether each data input is one tensor, in the place that the op gives it.
func (c *checker) checkCount(index int) bool {
	node := &c.body.Nodes[index]
	data, wanted := node.Inputs[:inline.DataInputs(node)], c.nodeForms[index].inputs.count()
	if slices.ContainsFunc(data, func(input string) bool { return strings.HasPrefix(input, "^") }) {
		c.report(index, tfrules.BadNode, "A control input of this "+node.Op+" comes before a data input.", "Move the inputs that start with ^ to the end.")
		return false
	}
	for position := 0; c.body.Function != nil && position < len(data); position++ {
		if c.mayBeList(data[position], c.body.SourceOf(index, position)) {
			return false
		}
	}
	if len(data) != wanted {
		c.report(index, tfrules.BadNode, fmt.Sprintf("This %s takes %s, but has %d.", node.Op, plain.Count(wanted, "data input"), len(data)), tfrules.ExportAgain)
	}
	return len(data) == wanted
}

func (c *checker) mayBeList(input string, source graph.Source) bool {
	if source.Argument >= 0 {
		arg := &c.body.Function.Signature.Inputs[source.Argument]
		return arg.NumberAttr != "" || arg.TypeListAttr != ""
	}
	return source.Node >= 0 && strings.Count(input, ":") < 2 && (c.nodeForms[source.Node].def == nil || c.nodeForms[source.Node].hasList())
}

// typeOf is tensor.Invalid if the type cannot be told.
func (c *checker) typeOf(source graph.Source) (dtype tensor.DType, isRef bool) {
	if source.Argument >= 0 {
		arg := &c.body.Function.Signature.Inputs[source.Argument]
		return arg.DType.Base(), arg.IsRef || arg.DType != arg.DType.Base()
	}
	f := c.nodeForms[source.Node]
	output := f.outputs.at(source.Output)
	if output.arg == nil || f.isOpen || f.problem != "" {
		return tensor.Invalid, false
	}
	return output.dtype.Base(), output.arg.IsRef || output.dtype != output.dtype.Base()
}

// checkType reports whether an input has the type that its op declares.
func (c *checker) checkType(index, position int, source graph.Source) bool {
	node, wanted := &c.body.Nodes[index], c.nodeForms[index].inputs.at(position)
	dtype, isRef := c.typeOf(source)
	if dtype == tensor.Invalid || wanted.dtype == tensor.Invalid || dtype == wanted.dtype.Base() && (isRef || !wanted.arg.IsRef) {
		return true
	}
	input := fmt.Sprintf("Input %d (%s) of this %s", position, wanted.arg.Name, node.Op)
	from := tfrules.Quote(node.Inputs[position])
	if isConstant := source.Node >= 0 && c.body.Nodes[source.Node].Op == "Const"; wanted.arg.IsRef && !isRef || wanted.dtype == tensor.Resource && isConstant {
		advice := tfrules.ExportAgain
		if isConstant {
			advice = "Freezing made the variable a constant, but left an op that uses it as a variable. Build the model with training=False (is_training=False in TF1), and freeze it again."
		}
		c.report(index, tfrules.BadEdge, fmt.Sprintf("%s must be a variable, but %s is a plain %s tensor.", input, from, dtype), advice)
	} else {
		c.report(index, tfrules.BadEdge, fmt.Sprintf("%s must be %s, but %s is %s.", input, wanted.dtype.Base(), from, dtype),
			"Put a Cast between them, or export the graph again.")
	}
	return false
}

func (c *checker) checkReturns() {
	function := c.body.Function
	if function == nil {
		return
	}
	problem := "Function " + tfrules.Quote(function.Name) + " returns this, but has no such node."
	for _, name := range function.Returns {
		if name != "" && function.Resolve(name).IsDangling() {
			c.reportDangling(name, problem)
		}
	}
	for _, name := range function.ControlReturns {
		if name != "" && function.Resolve("^"+name).IsDangling() {
			c.reportDangling(name, problem)
		}
	}
}
