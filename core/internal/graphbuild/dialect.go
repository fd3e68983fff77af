package graphbuild

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/ops"
)

// A Meaning is what a dialect says of one op.
type Meaning struct {
	Category    ops.Category
	Role        graph.Role
	Explanation string // one sentence
	Like        string // in its place, the op whose sentence in ops.Explain holds
}

// The ops of the nodes that the builder adds itself. Their brackets keep them apart from any op of a file.
const (
	inputOp    = "(input)"
	weightOp   = "(weight)"
	constantOp = "(constant)"
	callOp     = "(call)"
)

var ownOps = map[string]Meaning{
	inputOp:    {Category: ops.Input, Role: graph.Input, Explanation: "A tensor that the caller supplies."},
	weightOp:   {Role: graph.Variable, Explanation: "A tensor that the file stores."},
	constantOp: {Role: graph.Holds, Explanation: "A few numbers that the file stores, such as a shape or an axis."},
	callOp:     {Category: ops.Control, Role: graph.Calls, Explanation: "Runs the part of the model that a signature stands for."},
}

type dialect struct {
	meaningOf func(op string) (Meaning, bool)
	rulesOf   func(op string) infer.Rules
}

// DialectOf is the dialect that New would give a graph, without its Rules.
func DialectOf(meaningOf func(op string) (Meaning, bool)) graph.Dialect {
	return &dialect{meaningOf: meaningOf}
}

func (d *dialect) Rules(op string) infer.Rules {
	if _, isOwn := ownOps[op]; isOwn || d.rulesOf == nil {
		return infer.Rules{}
	}
	return d.rulesOf(op)
}

func (d *dialect) meaning(op string) (Meaning, bool) {
	if own, found := ownOps[op]; found {
		return own, true
	}
	return d.meaningOf(op)
}

func (d *dialect) Role(op string) graph.Role {
	meaning, _ := d.meaning(op)
	return meaning.Role
}

func (d *dialect) Category(op string) ops.Category {
	meaning, _ := d.meaning(op)
	return meaning.Category
}

func (d *dialect) Explain(op string) string {
	meaning, _ := d.meaning(op)
	if meaning.Like != "" {
		return graph.TensorFlow.Explain(meaning.Like)
	}
	return meaning.Explanation
}

func (d *dialect) Knows(op string) bool {
	_, known := d.meaning(op)
	return known
}

func (*dialect) Def(string) *ops.Def { return nil } // the builder declares each op that it meets

func (*dialect) Remarks(node *graph.Node) []string { return node.Attr("_remarks").Texts() }
