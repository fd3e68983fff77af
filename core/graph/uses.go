package graph

// A Use is one input of a node.
type Use struct {
	Node  int32 // position in the body's Nodes
	Input int32 // position in that node's Inputs
}

// A useTable lists the uses of each node, and after them those of each argument.
type useTable struct {
	starts []int32
	uses   []Use
}

// Uses lists the inputs that a node feeds, control inputs too, in stored order.
func (b *Body) Uses(node int) []Use {
	b.usesOnce.Do(b.buildUses)
	return b.uses.uses[b.uses.starts[node]:b.uses.starts[node+1]]
}

// ArgumentUses is Uses for an argument of the body's function.
func (b *Body) ArgumentUses(argument int) []Use { return b.Uses(len(b.Nodes) + argument) }

func (b *Body) buildUses() {
	count := len(b.Nodes)
	if b.Function != nil {
		count += len(b.Function.Signature.Inputs)
	}
	// Each start is kept one place late, and moves to its own place as its list fills.
	starts := make([]int32, count+2)
	var producers []int32
	for i := range b.Nodes {
		for input := range b.Nodes[i].Inputs {
			source := b.SourceOf(i, input)
			producer := source.Node
			if source.Argument >= 0 {
				producer = len(b.Nodes) + source.Argument
			}
			if producers = append(producers, int32(producer)); producer >= 0 {
				starts[producer+2]++
			}
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	uses := make([]Use, starts[count+1])
	for i := range b.Nodes {
		for input := range b.Nodes[i].Inputs {
			if producer := producers[0]; producer >= 0 {
				uses[starts[producer+1]] = Use{int32(i), int32(input)}
				starts[producer+1]++
			}
			producers = producers[1:]
		}
	}
	b.uses = useTable{starts, uses}
}
