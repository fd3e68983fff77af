package xla

import (
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/ops"
)

// The ops of the nodes that stand for something that is no plain op.
const (
	suppliedOp       = "(supplied)"
	unreadConstantOp = "(unread_constant)"
	missingCallOp    = "(call_without_body)"
)

// opTable lists the ops of each category. Their sentences are those of "stablehlo.add" and so on in ops.Explain.
var opTable = [...]string{
	ops.Linear:        `dot_general dot convolution dynamic_conv einsum unary_einsum`,
	ops.Activation:    `tanh logistic`,
	ops.Normalization: `batch_norm_inference batch_norm_training batch_norm_grad`,
	ops.Reduction:     `reduce reduce_window select_and_scatter`,
	ops.Arithmetic: `add subtract multiply divide remainder power maximum minimum abs negate sign sqrt rsqrt exponential log floor ceil sine cosine tan
		atan2 cbrt exponential_minus_one log_plus_one is_finite real imag complex round_nearest_afz round_nearest_even and or xor not
		shift_left shift_right_arithmetic shift_right_logical popcnt count_leading_zeros compare select clamp`,
	ops.Control: `call composite while case if map sdy.manual_computation`,
	ops.Other: `constant (unread_constant) (supplied) custom_call broadcast_in_dim dynamic_broadcast_in_dim broadcast reshape dynamic_reshape
		transpose convert bitcast_convert reduce_precision uniform_quantize uniform_dequantize concatenate slice dynamic_slice
		real_dynamic_slice dynamic_update_slice pad dynamic_pad reverse gather dynamic_gather torch_index_select scatter sort iota
		dynamic_iota get_dimension_size set_dimension_size rng rng_bit_generator fft cholesky triangular_solve tuple get_tuple_element
		optimization_barrier create_token after_all async_start async_done infeed outfeed send recv all_gather all_reduce all_to_all
		reduce_scatter collective_broadcast collective_permute cross-replica-sum partition_id replica_id sdy.sharding_constraint
		sdy.reshard`,
}

func roleOf(op string) graph.Role {
	switch op {
	case "constant":
		return graph.Holds
	case "call", "composite":
		return graph.Calls
	case "while":
		return graph.Loop
	case "case", "if":
		return graph.Branch
	case "gather", "dynamic_gather":
		return graph.Lookup
	case "rsqrt":
		return graph.Rescales
	case "broadcast_in_dim", "dynamic_broadcast_in_dim", "reshape", "convert", "sdy.sharding_constraint": // JAX spells out what TensorFlow's ops do to a bias themselves
		return graph.Reads
	}
	return graph.Computes
}

// TakesShape reports whether the second input of an op is nothing but the shape of its result.
func TakesShape(op string) bool { return op == "dynamic_broadcast_in_dim" || op == "dynamic_reshape" }

var (
	categories     map[string]int
	categoriesOnce sync.Once
)

func indexCategories() {
	categories = map[string]int{}
	for category, names := range opTable {
		for op := range strings.FieldsSeq(names) {
			categories[op] = category
		}
	}
}

func meaningOf(op string) (graphbuild.Meaning, bool) {
	categoriesOnce.Do(indexCategories)
	category, isKnown := categories[op]
	return graphbuild.Meaning{Category: ops.Category(category), Role: roleOf(op), Like: "stablehlo." + op}, isKnown
}

// DialectWith tells the meaning of a graph's own ops and of those in its modules, whose names differ from TensorFlow's.
func DialectWith(g *graph.Graph) graph.Dialect {
	if len(Modules(g)) == 0 {
		return g.Dialect
	}
	return mixed{g.Dialect, graphbuild.DialectOf(meaningOf)}
}

type mixed struct {
	graph.Dialect
	inner graph.Dialect
}

func (m mixed) of(op string) graph.Dialect {
	if m.inner.Knows(op) {
		return m.inner
	}
	return m.Dialect
}

func (m mixed) Role(op string) graph.Role       { return m.of(op).Role(op) }
func (m mixed) Category(op string) ops.Category { return m.of(op).Category(op) }
func (m mixed) Explain(op string) string        { return m.of(op).Explain(op) }
func (m mixed) Knows(op string) bool            { return m.of(op).Knows(op) }
