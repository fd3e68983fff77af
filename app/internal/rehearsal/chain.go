package rehearsal

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// chain is a frozen graph that is long enough for the browser to optimize what runs for each node.
func chain() []byte {
	const layers, layersInBlock = 2000, 100
	const float32Type, width = 1, 2
	dtype, side := number(6, float32Type), field(2, number(1, width))
	shape := slices.Concat(side, side)
	typed := attribute("T", dtype)
	constant := slices.Concat(attribute("dtype", dtype), attribute("value", field(8, number(1, float32Type), field(2, shape), field(4, make([]byte, 4*width*width)))))

	var graph, node []byte
	add := func(name, op string, attributes []byte, inputs ...string) string {
		node = appendText(appendText(node[:0], 1, name), 2, op)
		for _, input := range inputs {
			node = appendText(node, 3, input)
		}
		node = append(node, attributes...)
		graph = protowire.AppendBytes(protowire.AppendTag(graph, 1, protowire.BytesType), node)
		return name
	}
	last := add("input", "Placeholder", slices.Concat(attribute("dtype", dtype), attribute("shape", field(7, shape))))
	for layer := range layers {
		scope := "block_" + strconv.Itoa(layer/layersInBlock) + "/dense_" + strconv.Itoa(layer)
		if layer >= layersInBlock { // the first block has all its ops in one layout
			scope += "/"
		}
		kernel := add(scope+"read", "Identity", typed, add(scope+"kernel", "Const", constant))
		product := add(scope+"MatMul", "MatMul", typed, last, kernel)
		last = add(scope+"Relu", "Relu", typed, add(scope+"add", "AddV2", typed, product, last))
	}
	return graph
}

func appendText(to []byte, tag protowire.Number, text string) []byte {
	return protowire.AppendString(protowire.AppendTag(to, tag, protowire.BytesType), text)
}

func attribute(name string, value []byte) []byte {
	return field(5, appendText(nil, 1, name), field(2, value))
}

func field(tag protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, tag, protowire.BytesType), slices.Concat(parts...))
}

func number(tag protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, tag, protowire.VarintType), value)
}
