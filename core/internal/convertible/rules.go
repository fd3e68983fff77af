package convertible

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
	switch {
	case p.isUnknown(op) || p.graph.FunctionNamed(op) != nil:
	case op == "XlaCallModule":
		p.hasModule = true
	case isListOp(op):
		p.lists = append(p.lists, node)
		p.judgeList(b, id)
	case isTableOp(op):
		p.tables = append(p.tables, node)
		p.judgeTable(stored)
	case b.isInGELU(id) || op == "AssignSubVariableOp":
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
	op, inputs := b.Nodes[id].Op(), b.InputsOf(id)
	if op != "TensorListReserve" && op != "EmptyTensorList" || len(inputs) == 0 {
		return
	}
	items := b.shapes.Tensor(inputs[0])
	if _, isFixed := tensor.Shape(items.Values).Elements(); !isFixed && !items.Shape.Equal(tensor.Shape{0}) {
		p.listCause = cause{
			"A loop, such as that of an RNN, gathers its results in a list whose items have no fixed shape.",
			"Export with a fixed batch size, as in input_signature=[tf.TensorSpec([1, …])]; Keras 3 forgets the model's own without that.",
		}
	}
}

// judgeTable knows that the builtin table is fixed, and maps strings to int64 or back.
func (p *prediction) judgeTable(node *graph.Node) {
	if !strings.Contains(node.Op, "HashTable") {
		return
	}
	key, value := node.Attr("key_dtype").DType(), node.Attr("value_dtype").DType()
	switch {
	case node.Op != "HashTableV2":
		p.tableCause = cause{"Lookups have builtins only if every table is fixed, and the model has a " + node.Op + ".", "Use tf.lookup.StaticHashTable."}
	case key != tensor.String && value != tensor.String || key != tensor.Int64 && value != tensor.Int64:
		p.tableCause = cause{
			"Lookups have builtins only if every table maps strings to int64 or back, and one maps " + key.String() + " to " + value.String() + ".",
			"Look up an int64 index, and use tf.gather with that.",
		}
	}
}

// isInGELU reports whether a node is the error function of x·Φ(x), which the converter replaces as a whole.
func (b *body) isInGELU(id int32) bool {
	isUsedBy := func(id int32, ops ...string) int32 {
		if at := slices.IndexFunc(b.users[id], func(user int32) bool { return slices.Contains(ops, b.Nodes[user].Op()) }); at >= 0 {
			return b.users[id][at]
		}
		return -1
	}
	switch b.Nodes[id].Op() {
	case "Erf":
		if sum := isUsedBy(id, "AddV2", "Add"); sum < 0 || isUsedBy(sum, "Mul") < 0 {
			return false
		}
	case "Erfc":
		if isUsedBy(id, "Mul") < 0 {
			return false
		}
	default:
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
