package convertible

import (
	"math"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func isListOp(op string) bool { return strings.Contains(op, "TensorList") }

func isTableOp(op string) bool {
	return strings.HasPrefix(op, "LookupTable") || strings.Contains(op, "HashTable") || strings.HasPrefix(op, "InitializeTable")
}

// judge decides on one node that is neither unused nor constant.
func (p *prediction) judge(b *body, id int32) {
	node := b.Nodes[id]
	op, stored := node.Op(), node.Stored()
	dtype := p.graph.AttrOf(stored, "T").DType()
	if op == "Cast" {
		dtype = stored.Attr("SrcT").DType()
	} else if strings.HasPrefix(op, "Gather") {
		dtype = stored.Attr("Tparams").DType()
	}
	leftOver, wasTried := known().leftOver[dtype.String()][op]
	limit := b.pastLimit(id)
	switch {
	case p.isUnknown(op) || p.graph.FunctionNamed(op) != nil:
	case op == "XlaCallModule":
		p.hasModule = true
	case isListOp(op):
		p.lists = append(p.lists, node)
		p.judgeList(b, id)
	case isTableOp(op):
		p.judgeTable(b, id)
	case limit.reason != "":
		p.leave(op, node.Frame.Body, stored, limit)
	case op == "BatchMatMulV3" && stored.Attr("Ta").DType() == tensor.Int8:
		p.leave(op, node.Frame.Body, stored, plainIntegers)
	case b.isRewritten(id) || op == "AssignSubVariableOp":
	case wasTried:
		why := cause{reason: "It has no builtin for " + dtype.String() + "."}
		if _, lacksFloats := known().leftOver["float32"][op]; !lacksFloats && known().vanishes(op) {
			why.fix = "Compute it in float32."
		}
		for _, left := range leftOver {
			if left != op {
				why.reason = "It stands for " + op + ", and has no builtin for " + dtype.String() + "."
			}
			p.leave(left, node.Frame.Body, stored, why)
		}
	case !known().vanishes(op):
		p.leave(op, node.Frame.Body, stored, cause{reason: "It has no builtin."})
	}
}

// judgeList knows that a list becomes a plain tensor if the shape of its items is fixed.
func (p *prediction) judgeList(b *body, id int32) {
	isFixed := true
	switch op, inputs := b.Nodes[id].Op(), b.InputsOf(id); {
	case op == "TensorListSetItem" || op == "TensorListPushBack":
		_, isFixed = b.shapeOfInput(id, inline.DataInputs(b.Nodes[id].Stored())-1).Elements()
		isFixed = isFixed || !p.hasUnshapedList
	case op != "TensorListReserve" && op != "EmptyTensorList" || len(inputs) == 0:
	case b.shapeOfInput(id, 0).Equal(tensor.Shape{}): // an unknown rank, which the converter takes from the items
		p.hasUnshapedList = true
	case !b.shapeOfInput(id, 0).Equal(tensor.Shape{0}):
		_, isFixed = tensor.Shape(b.shapes.Tensor(inputs[0]).Values).Elements()
	}
	if !isFixed {
		p.listCause = cause{
			"A loop, such as that of an RNN, gathers its results in a list whose items have no fixed shape.",
			fixedBatch,
		}
	} else if b.Nodes[id].Stored().Attr("resize_if_index_out_of_bounds").Bool() {
		p.listCause = cause{"A loop gathers its results in a list that grows.", "Give the tf.TensorArray its full size, without dynamic_size."}
	}
}

// judgeTable knows that the builtin table is fixed, and maps strings to int64 or back.
func (p *prediction) judgeTable(b *body, id int32) {
	node, table := &b.Nodes[id], b.Nodes[id].Stored()
	if handle := b.input(id, 0); handle >= 0 && strings.Contains(b.Nodes[handle].Op(), "HashTable") {
		table = b.Nodes[handle].Stored()
	}
	key, value := table.Attr("key_dtype").DType(), table.Attr("value_dtype").DType()
	var why cause
	switch {
	case !strings.Contains(table.Op, "HashTable") && known().vanishes(node.Op()): // the table is outside this loop or branch
		return
	case table.Op != "HashTableV2":
		why = cause{"Only a fixed table has builtins.", "Use tf.lookup.StaticHashTable."}
	case key != tensor.String && value != tensor.String || key != tensor.Int64 && value != tensor.Int64:
		why = cause{"The builtin table maps strings to int64 or back, and this one maps " + key.String() + " to " + value.String() + ".", "Look up an int64 index, and use tf.gather with that."}
	default:
		return
	}
	if p.leave(node.Op(), node.Frame.Body, node.Stored(), why); node.Op() == "HashTableV2" {
		p.leave("LookupTableImportV2", node.Frame.Body, table, why) // which fills it
	}
}

func (b *body) shapeOfInput(id int32, position int) tensor.Shape {
	if inputs := b.InputsOf(id); position >= 0 && position < len(inputs) && inputs[position].Node >= 0 {
		return b.shapes.Tensor(inputs[position]).Shape
	}
	return nil
}

// isInGELU reports whether a node is the error function of (0.5·x)·(1 + erf(x/√2)), which the converter replaces as a whole.
func (b *body) isInGELU(id int32) bool {
	isUsedBy := func(id int32, ops ...string) int32 {
		if at := slices.IndexFunc(b.users[id], func(user int32) bool { return slices.Contains(ops, b.Nodes[user].Op()) }); at >= 0 {
			return b.users[id][at]
		}
		return -1
	}
	factorOfHalfX := id
	if op := b.Nodes[id].Op(); op == "Erf" {
		factorOfHalfX = isUsedBy(id, "AddV2", "Add")
	} else if op != "Erfc" {
		return false
	}
	product := isUsedBy(factorOfHalfX, "Mul")
	if factorOfHalfX < 0 || product < 0 || b.input(product, 0) < 0 || b.Nodes[b.input(product, 0)].Op() != "Mul" {
		return false
	}
	scaling := b.input(id, 0)
	if scaling < 0 {
		return false
	}
	factor := b.scalar(b.input(scaling, 1))
	if b.Nodes[scaling].Op() == "RealDiv" {
		factor = 1 / factor
	} else if b.Nodes[scaling].Op() != "Mul" {
		return false
	}
	return math.Abs(math.Abs(factor)-1/math.Sqrt2) < 1e-3
}

func (b *body) input(id int32, position int) int32 {
	if inputs := b.InputsOf(id); position < len(inputs) && !inputs[position].Control {
		return b.direct.Source(inputs[position]).Node
	}
	return -1
}

// scalar is the value of a constant, or of its cast or root, and otherwise NaN.
func (b *body) scalar(id int32) float64 {
	finish := func(x float64) float64 { return x }
	if id >= 0 && b.Nodes[id].Op() == "Sqrt" {
		id, finish = b.input(id, 0), math.Sqrt
	}
	if id >= 0 && b.Nodes[id].Op() == "Cast" {
		id = b.input(id, 0)
	}
	if id < 0 || b.Nodes[id].Role != inline.Constant {
		return math.NaN()
	}
	constant, err := b.Nodes[id].Stored().Attr("value").Constant().Tensor()
	if err != nil || constant.Len() != 1 {
		return math.NaN()
	}
	values, err := constant.Values(0, 1, 0)
	if err != nil {
		return math.NaN()
	}
	return finish(values[0].Float())
}
