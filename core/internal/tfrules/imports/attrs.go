package imports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/ops"
)

func (c *checker) checkAttrs(index int) {
	node := &c.body.Nodes[index]
	key, isShared, mayCall, isColocated := formKey(c.key[:0], node)
	f := c.forms[string(key)]
	if c.key = key; f == nil || !isShared {
		if f = c.formOf(node); isShared {
			c.forms[string(key)] = f
		}
	}
	if c.nodeForms = append(c.nodeForms, f); f.problem != "" {
		c.report(index, tfrules.BadNode, f.problem, tfrules.ExportAgain)
	}
	if mayCall {
		for _, call := range c.graph.Calls(node) {
			if c.graph.FunctionNamed(call.Function) == nil {
				c.reportDangling(call.Function, "This function is called, but is not in the graph's library.", c.at(index))
			}
		}
	}
	if isColocated && c.body.Function == nil {
		c.checkColocation(index)
	}
}

func (c *checker) checkColocation(index int) {
	for _, group := range c.body.Nodes[index].Attr("_class").Texts() {
		if name, found := strings.CutPrefix(group, "loc:@"); found && c.body.Node(name) == nil {
			c.faults = append(c.faults, tfrules.Fault{
				Code: tfrules.DanglingInput, Subject: group, Nodes: []graph.NodeAt{c.at(index)},
				Problem: "A node asks to be placed with this one, but there is no such node.",
				Advice:  `Remove the attribute: for node in graph_def.node: node.attr.pop("_class", None)`,
			})
		}
	}
}

// kindNames are the types of attributes as ops declare them.
var kindNames = map[graph.AttrKind]string{
	graph.AttrString: "string", graph.AttrInt: "int", graph.AttrFloat: "float", graph.AttrBool: "bool",
	graph.AttrDType: "type", graph.AttrShape: "shape", graph.AttrTensor: "tensor", graph.AttrFunc: "func",
}

// attrProblem describes the first attribute that does not fit a declaration, or is "".
// One that is not declared is left to the check of a target, since newer releases ignore it.
func attrProblem(node *graph.Node, def *ops.Def) string {
	for _, declared := range def.Attrs {
		attr := node.Attr(declared.Name)
		kind, isList := attr.Kind()
		stored := kindNames[kind]
		if isList {
			stored = "list(" + stored + ")"
		}
		problem := ""
		switch {
		case !attr.Present && declared.Default == nil:
			problem = "is missing, and has no default"
		case !attr.Present || kind == graph.AttrPlaceholder || attr.Err() != nil:
		case kind == graph.AttrNone && strings.HasPrefix(declared.Type, "list("):
		case kind == graph.AttrNone:
			problem = "has no value"
		case stored != declared.Type:
			problem = "must be of type " + declared.Type + ", but is of type " + stored
		case declared.Allowed != nil:
			allowed := Choices(graph.AttrFromBytes(declared.Name, declared.Allowed))
			for _, choice := range Choices(attr) {
				if !slices.Contains(allowed, choice) {
					problem = "is " + choice + ", but the op allows only " + prose.Series(allowed, 8)
				}
			}
		}
		if problem != "" {
			return fmt.Sprintf("The attribute %s of this %s %s.", tfrules.Quote(declared.Name), node.Op, problem)
		}
	}
	return ""
}

// Choices spells the types or strings in an attribute, which are all that an op can restrict.
func Choices(attr graph.Attr) (choices []string) {
	for _, dtype := range attr.DTypes() {
		choices = append(choices, dtype.String())
	}
	if choices == nil {
		for _, text := range attr.Texts() {
			choices = append(choices, strconv.Quote(text))
		}
	}
	return choices
}
