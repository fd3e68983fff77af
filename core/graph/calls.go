package graph

import (
	"cmp"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A Call is a reference from a node to a function, which need not exist.
type Call struct {
	Attr     string // that holds the reference; "" if the node's op is the function
	Function string
}

// Calls lists the functions that a node refers to in any way, by attribute.
func (g *Graph) Calls(node *Node) []Call {
	var calls []Call
	if g.functions[node.Op] != nil {
		calls = append(calls, Call{Function: node.Op})
	}
	var err error // Attrs reports it
	for r := node.stored.Read(&err); r.Next(); {
		if r.Tag == attrField {
			if attr := decodeAttr(&r); attr.mayHoldFuncs() {
				calls = appendCalls(calls, attr.Name, attr, 0)
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return cmp.Compare(a.Attr, b.Attr) })
	return calls
}

func appendCalls(calls []Call, outermost string, attr Attr, depth int) []Call {
	if depth > wire.MaxDepth {
		return calls
	}
	for _, ref := range attr.Funcs() {
		if ref.Name != "" { // an optional function is stored as an empty reference
			calls = append(calls, Call{outermost, ref.Name})
		}
		for _, inner := range ref.Attrs {
			calls = appendCalls(calls, outermost, inner, depth+1)
		}
	}
	return calls
}

// mayHoldFuncs is much cheaper than Funcs, which nearly every attribute would answer with none.
func (a Attr) mayHoldFuncs() bool {
	const list, listedFunc = wire.Bytes | 1, wire.Bytes | 9
	var err error
	for r := a.value.Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|wire.Tag(AttrFunc) {
			return true
		}
		for items := r.Nested(); r.Tag == list && items.Next(); {
			if items.Tag == listedFunc {
				return true
			}
		}
	}
	return false
}
