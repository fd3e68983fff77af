package tfjs

import (
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
)

// dialect is TensorFlow's, with the ops that the converter fuses.
type dialect struct{ graph.Dialect }

// A fusedOp is like a stock op, with more inputs.
type fusedOp struct {
	like, explanation string
	more              ops.Arg
}

var (
	fusedInputs = ops.Arg{Name: "args", TypeAttr: "T", NumberAttr: "num_args"}
	fusedOps    = map[string]fusedOp{
		"_FusedConv2D":               {"Conv2D", "A convolution, followed by the ops in fused_ops.", fusedInputs},
		"FusedDepthwiseConv2dNative": {"DepthwiseConv2dNative", "A depthwise convolution, followed by the ops in fused_ops.", fusedInputs},
		"_FusedMatMul":               {"MatMul", "A matrix product, followed by the ops in fused_ops.", fusedInputs},
		"Prelu":                      {"Relu", "A ReLU with a learned slope for negative values.", ops.Arg{Name: "alpha", TypeAttr: "T"}},
	}
)

var fusedDefs = sync.OnceValue(func() map[string]*ops.Def {
	defs := map[string]*ops.Def{}
	for name, op := range fusedOps {
		def := *ops.Lookup(op.like)
		def.Name, def.Inputs = name, append(slices.Clone(def.Inputs), op.more)
		defs[name] = &def
	}
	return defs
})

func (d dialect) Category(op string) ops.Category {
	if fused, isFused := fusedOps[op]; isFused {
		op = fused.like
	}
	return d.Dialect.Category(op)
}

func (d dialect) Explain(op string) string {
	if fused, isFused := fusedOps[op]; isFused {
		return fused.explanation
	}
	return d.Dialect.Explain(op)
}

func (d dialect) Knows(op string) bool { return d.Def(op) != nil }

func (d dialect) Def(op string) *ops.Def {
	if _, isFused := fusedOps[op]; isFused {
		return fusedDefs()[op]
	}
	return d.Dialect.Def(op)
}

// Remarks name the fused activation. The bias shows as a weight.
func (d dialect) Remarks(node *graph.Node) []string {
	if _, isFused := fusedOps[node.Op]; isFused {
		return slices.DeleteFunc(node.Attr("fused_ops").Texts(), func(op string) bool { return op == "BiasAdd" })
	}
	return d.Dialect.Remarks(node)
}
