package infer

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Cost is the multiply-adds of one run of a node, without those of any function that it runs.
type Cost struct {
	MACs    int64
	Unknown string // why they cannot be counted, as a lower-case clause; "" if they are
}

// OpenSizes is the cost of an op that depends on a size that is not known.
var OpenSizes = Cost{Unknown: "a size that it depends on is not known"}

// Product is the cost that is the product of all the sizes of some shapes.
func Product(shapes ...tensor.Shape) Cost {
	total := int64(1)
	for _, shape := range shapes {
		if shape == nil || slices.Min(append(tensor.Shape{0}, shape...)) < 0 {
			return OpenSizes
		}
		for _, size := range shape {
			total = product(total, size)
		}
	}
	if !isKnown(total) {
		return TooLarge
	}
	return Cost{MACs: total}
}

// TooLarge is a cost that would overflow.
var TooLarge = Cost{Unknown: "the count is too large to work out"}

// Plus adds a cost. The sum is unknown if either is.
func (c Cost) Plus(other Cost) Cost {
	switch {
	case c.Unknown != "":
		return c
	case other.Unknown != "":
		return other
	case !isKnown(c.MACs + other.MACs):
		return TooLarge
	}
	return Cost{MACs: c.MACs + other.MACs}
}

// Uncounted is the rule of an op whose cost is never known.
func Uncounted(reason string) func(*Site) Cost {
	return func(*Site) Cost { return Cost{Unknown: reason} }
}

// Axes is the sizes from one axis up to another, which count from the end unless they are positive or the first is 0.
// It is nil if the shape has too few.
func Axes(shape tensor.Shape, first, end int) tensor.Shape {
	if first < 0 {
		first += len(shape)
	}
	if end <= 0 {
		end += len(shape)
	}
	if first < 0 || first >= end || end > len(shape) {
		return nil
	}
	return shape[first:end]
}

// Cost counts a node of a Sized table.
func (t *Table) Cost(id int32) Cost {
	node := &t.flat.Nodes[id]
	if node.Kind != inline.Op {
		return Cost{}
	}
	g := node.Frame.Body.Graph()
	own := RulesOf(g, node.Op())
	count := own.Cost
	if count == nil {
		count = costs[own.Like]
	}
	if count == nil {
		if g.Dialect != nil && !g.Dialect.Knows(node.Op()) && g.FunctionNamed(node.Op()) == nil {
			return Cost{Unknown: "tfloupe does not know what this op does"}
		}
		return Cost{}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, input := range t.flat.InputsOf(id) {
		if input.Node >= 0 && !input.Control {
			t.evaluate(input.Node)
		}
	}
	t.evaluate(id)
	site := t.site(id, own)
	for index := range t.nodes[id].count {
		site.Outputs = append(site.Outputs, t.output(inline.Input{Node: id, Output: index}).shape)
	}
	return count(site)
}

// costs has TensorFlow's ops that multiply matrices or convolve. All others are free.
var costs = func() map[string]func(*Site) Cost {
	table := map[string]func(*Site) Cost{}
	add := func(ops string, count func(*Site) Cost) {
		for op := range strings.FieldsSeq(ops) {
			table[op] = count
		}
	}
	add("MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", matrixCost)
	add("Einsum", einsumCost)
	add("Conv Conv2D Conv3D", func(s *Site) Cost { return Product(ranked(s.Out(0)), Axes(s.In(1), 0, -1)) })
	add("FusedPadConv2D", func(s *Site) Cost { return Product(ranked(s.Out(0)), Axes(s.In(2), 0, -1)) })
	add("FusedResizeAndPadConv2D", func(s *Site) Cost { return Product(ranked(s.Out(0)), Axes(s.In(3), 0, -1)) })
	add("DepthwiseConv2dNative", func(s *Site) Cost { return Product(ranked(s.Out(0)), Axes(s.In(1), 0, 2)) })
	add("Conv2DBackpropInput Conv3DBackpropInput Conv3DBackpropInputV2", func(s *Site) Cost { return Product(ranked(s.In(2)), Axes(s.In(1), 0, -1)) })
	add("DepthwiseConv2dNativeBackpropInput", func(s *Site) Cost { return Product(s.In(2), Axes(s.In(1), 0, 2)) })
	add("Conv2DBackpropFilter Conv3DBackpropFilter Conv3DBackpropFilterV2", func(s *Site) Cost { return Product(s.In(2), Axes(s.Out(0), 0, -1)) })
	add("DepthwiseConv2dNativeBackpropFilter", func(s *Site) Cost { return Product(s.In(2), Axes(s.Out(0), 0, 2)) })
	add("LSTMBlockCell", func(s *Site) Cost { return Product(Axes(s.In(0), 0, 1), s.In(3)) })
	add("BlockLSTM BlockLSTMV2", func(s *Site) Cost { return Product(Axes(s.In(1), 0, 2), s.In(4)) })
	add("GRUBlockCell", func(s *Site) Cost {
		return Product(Axes(s.In(0), 0, 1), s.In(2)).Plus(Product(Axes(s.In(0), 0, 1), s.In(3)))
	})
	add("XlaCallModule TRTEngineOp TPUExecute", Uncounted("it runs a compiled program"))
	add("PyFunc PyFuncStateless EagerPyFunc", Uncounted("it runs Python code"))
	add("SparseTensorDenseMatMul SparseMatrixMatMul SparseMatrixSparseMatMul", Uncounted("it depends on how many values the sparse tensor has"))
	add(`CudnnRNN CudnnRNNV2 CudnnRNNV3 XlaDot XlaDotV2 XlaConv XlaConvV2 UniformQuantizedConvolution UniformQuantizedConvolutionHybrid`,
		Uncounted("tfloupe has no rule for its products"))
	return table
}()

// ranked keeps a scalar, which is how some formats store an unknown rank, from counting as one element.
func ranked(shape tensor.Shape) tensor.Shape { return Axes(shape, 0, 0) }

func matrixCost(s *Site) Cost {
	inner := func(position int, isLast bool) int64 {
		sizes := Axes(s.In(position), -2, 0)
		switch {
		case sizes == nil:
			return -1
		case isLast:
			return sizes[1]
		}
		return sizes[0]
	}
	left, right := inner(0, !s.Attr("transpose_a").Bool() && !s.Attr("adj_x").Bool()), inner(1, s.Attr("transpose_b").Bool() || s.Attr("adj_y").Bool())
	return Product(ranked(s.Out(0)), tensor.Shape{max(left, right)})
}

func einsumCost(s *Site) Cost {
	left, _, _ := strings.Cut(s.Attr("equation").Text(), "->")
	operands := strings.SplitN(left, ",", 3)
	if len(operands) < 2 {
		return Cost{}
	}
	batch, sizes := tensor.Shape{}, map[byte]int64{}
	for position, labels := range operands {
		before, after, _ := strings.Cut(labels, ellipsis)
		shape := s.In(position)
		if shape == nil || len(shape) < len(before)+len(after) {
			return OpenSizes
		}
		batch = broadcast(batch, shape[len(before):len(shape)-len(after)])
		for axis, size := range joined(shape[:len(before)], shape[len(shape)-len(after):]) {
			label := (before + after)[axis]
			sizes[label] = max(sizes[label], size+1)
		}
	}
	labelled := tensor.Shape{}
	for _, size := range sizes {
		labelled = append(labelled, size-1)
	}
	return Product(batch, labelled)
}
