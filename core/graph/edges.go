package graph

import (
	"strconv"
	"strings"
)

// A Source is where an input comes from: a node, a function's argument, or nowhere.
type Source struct {
	Node     int // position in the body's Nodes, or -1
	Argument int // position in the function's Signature.Inputs, or -1
	Output   int // flat index among the node's outputs; -1 for control inputs, and if the op is unknown
	Control  bool
}

// IsDangling reports whether the input names nothing.
func (s Source) IsDangling() bool { return s.Node < 0 && s.Argument < 0 }

// SplitTensorName parts a top-level tensor name such as "a:1" or "a" into node and output index.
func SplitTensorName(name string) (node string, output int) {
	if colon := strings.LastIndexByte(name, ':'); colon >= 0 {
		if index, err := strconv.ParseUint(name[colon+1:], 10, 31); err == nil {
			return name[:colon], int(index)
		}
	}
	return name, 0
}

// Resolve finds the source of an input of one of the body's nodes, or of a function's return.
func (b *Body) Resolve(input string) Source {
	b.indexOnce.Do(b.buildIndex)
	source := Source{Node: -1, Argument: -1, Output: -1}
	var name, output string
	switch name, source.Control = strings.CutPrefix(input, "^"); {
	case source.Control:
	case b.Function == nil:
		name, source.Output = SplitTensorName(name)
	default:
		name, output, _ = strings.Cut(name, ":")
	}
	node, isNode := b.index[name]
	// A node may share an argument's name; only a node is followed by the name of an output.
	namesOutput := output != "" && (output[0] < '0' || output[0] > '9')
	if argument, found := b.arguments[name]; found && !namesOutput && (!source.Control || !isNode) {
		source.Argument = int(argument)
		if !source.Control {
			source.Output = 0
		}
		return source
	}
	if isNode {
		source.Node = int(node)
		if b.Function != nil && !source.Control {
			source.Output = b.graph.flatOutput(&b.Nodes[node], output)
		}
	}
	return source
}

// A sourceTable holds the Source of every input of a body, node after node.
type sourceTable struct {
	starts  []int32
	sources []packedSource
}

type packedSource struct {
	node, argument, output int32
	control                bool
}

// SourceOf is Resolve for an input of a node, both given by position. It resolves the whole body
// once, which suits a walk over much of it.
func (b *Body) SourceOf(node, input int) Source {
	b.sourcesOnce.Do(b.buildSources)
	s := b.sources.sources[int(b.sources.starts[node])+input]
	return Source{int(s.node), int(s.argument), int(s.output), s.control}
}

func (b *Body) buildSources() {
	b.indexOnce.Do(b.buildIndex)
	starts, count := make([]int32, len(b.Nodes)), 0
	for i := range b.Nodes {
		starts[i], count = int32(count), count+len(b.Nodes[i].Inputs)
	}
	sources := make([]packedSource, 0, count)
	for i := range b.Nodes {
		for _, input := range b.Nodes[i].Inputs {
			source, found := b.resolveNearby(i, input)
			if !found {
				source = b.Resolve(input)
			}
			sources = append(sources, packedSource{int32(source.Node), int32(source.Argument), int32(source.Output), source.Control})
		}
	}
	b.sources = sourceTable{starts, sources}
}

// resolveNearby tries the few nodes before one, which feed it far more often than not and are
// much quicker to compare than a large index is to search.
func (b *Body) resolveNearby(node int, input string) (Source, bool) {
	const reach = 4
	if b.Function == nil && b.HasUniqueNames() && !strings.HasPrefix(input, "^") {
		name, output := SplitTensorName(input)
		for earlier := node - 1; earlier >= max(0, node-reach); earlier-- {
			if b.Nodes[earlier].Name == name {
				return Source{Node: earlier, Argument: -1, Output: output}, true
			}
		}
	}
	return Source{}, false
}

// flatOutput numbers an output that is spelled "name:i" or "name".
func (g *Graph) flatOutput(node *Node, output string) int {
	name, index := SplitTensorName(output)
	def := g.Def(node.Op)
	if def == nil {
		return -1
	}
	for i := range def.Outputs {
		if def.Outputs[i].Name == name {
			return index
		}
		index += g.argSize(node, &def.Outputs[i])
	}
	return -1
}
