package summary

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A gathering is a row while its steps are added.
type gathering struct {
	Row
	last       int // step
	main, rank int // the step that tells most of it, and how much
	mainMACs   int64
	isRescaled bool

	output, port int // the step and its output that leave the row last; -1 before any does
	outputIsReal bool
}

func (s *Summary) addRows(steps []step) {
	rowOf, rows := gather(steps)
	for i := range steps {
		step, row := &steps[i], &rows[rowOf[i]]
		node := &step.graph.Nodes[step.node]
		cost := Cost{Parameters: step.parameters, MACs: step.cost.MACs}
		row.Add(cost)
		s.byNode[step.drawn].Add(cost)
		row.Weights = append(row.Weights, step.weights...)
		row.consider(i, step)
		if cost.MACs > 0 {
			s.Totals.MACsByOp[node.Op] = plus(s.Totals.MACsByOp[node.Op], cost.MACs)
		}
		if step.cost.Unknown != "" {
			row.Uncounted++
			s.Totals.Uncounted = append(s.Totals.Uncounted, Uncounted{step.name, node.Op, step.cost.Unknown})
		}
	}
	findOutputs(steps, rowOf, rows)
	s.Rows = make([]Row, 0, len(rows))
	places := make([]int32, len(rows))
	for i := range steps {
		row := &rows[rowOf[i]]
		if row.last != i {
			continue
		}
		row.finish(steps)
		s.byNode[steps[row.output].drawn].Add(Cost{ActivationBytes: row.ActivationBytes})
		s.Totals.Add(row.Cost)
		places[rowOf[i]], s.Rows = int32(len(s.Rows)), append(s.Rows, row.Row)
	}
	for i := range steps { // a node's own step follows those of its bodies
		s.rowOf[steps[i].drawn] = places[rowOf[i]]
	}
}

// gather makes a row of each layer. A scope that holds other layers gets one for each run of its own steps between those that cost something.
func gather(steps []step) (rowOf []int32, rows []gathering) {
	scopes, holdsLayers := layersOf(steps), map[string]bool{}
	for _, scope := range scopes {
		markAbove(holdsLayers, scope)
	}
	rowOf = make([]int32, len(steps))
	open, lastCostly := map[string]int32{}, -1
	for i, scope := range scopes {
		row, isOpen := open[scope]
		if !isOpen || holdsLayers[scope] && rows[row].last < lastCostly {
			row, rows = int32(len(rows)), append(rows, gathering{Row: Row{Scope: scope}, rank: -1, output: -1})
			open[scope] = row
		}
		if rowOf[i], rows[row].last = row, i; steps[i].isCostly() {
			lastCostly = i
		}
	}
	return rowOf, rows
}

func (s *step) isCostly() bool { return s.parameters > 0 || s.cost != infer.Cost{} }

func parentOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// layersOf names the layer of each step: its scope without those of TensorFlow's own functions, or else the node itself.
// Such a scope stays if it costs something and lies beside other layers, as the products of attention do.
func layersOf(steps []step) []string {
	layers, isWhole := make([]string, len(steps)), make([]bool, len(steps))
	helps, holdsLayers, isCostly := map[string]bool{"": false}, map[string]bool{}, map[string]bool{}
	for i := range steps {
		node := &steps[i].graph.Nodes[steps[i].node]
		g := node.Origin.Body.Graph()
		name := shallow(steps[i].name)
		if layers[i] = parentOf(name); layers[i] == "" || g.IsBuilt && infer.RulesOf(g, node.Op).IsLayer {
			layers[i], isWhole[i] = name, true
			continue
		}
		if steps[i].isCostly() {
			markAbove(isCostly, name)
		}
		for scope := layers[i]; ; scope = parentOf(scope) {
			if _, isSeen := helps[scope]; isSeen {
				break
			}
			if helps[scope] = isHelper(g, scope); !helps[scope] {
				markAbove(holdsLayers, scope)
			}
		}
	}
	for i, scope := range layers {
		for !isWhole[i] && helps[scope] && parentOf(scope) != "" && (!holdsLayers[parentOf(scope)] || !isCostly[scope]) {
			scope = parentOf(scope)
		}
		layers[i] = scope
	}
	return layers
}

// shallow cuts a name off below the scopes that are told apart.
func shallow(name string) string {
	const maxDepth = 32
	if strings.Count(name, "/") <= maxDepth {
		return name
	}
	return strings.Join(strings.SplitN(name, "/", maxDepth+2)[:maxDepth+1], "/")
}

func markAbove(marks map[string]bool, scope string) {
	for scope = parentOf(scope); scope != "" && !marks[scope]; scope = parentOf(scope) {
		marks[scope] = true
	}
}

// helpers are the scopes that functions of TensorFlow, and the cells of recurrent layers, open inside a layer.
const helpers = ` Tensordot moments batchnorm Conv1D convolution conv_transpose conv1d_transpose einsum zeros ones
	while cond embedding_lookup separable_conv2d depthwise Gelu l2_normalize clip_by_value resize Repeat
	required_space_to_batch_paddings TensorArrayUnstack TensorArrayV2Read TensorArrayV2Write TensorArrayV2Stack TensorArrayStack
	TensorArrayWrite TensorArrayScatter lstm_cell gru_cell simple_rnn_cell conv_lstm_cell random_uniform random_normal stateless_dropout boolean_mask `

// isHelper also takes a scope that repeats the name of its layer, as in "dropout_1/dropout", and one that has an op's.
func isHelper(g *graph.Graph, scope string) bool {
	parent := parentOf(scope)
	own := stem(scope[strings.LastIndexByte(scope, '/')+1:])
	return helperSet[own] || xla.IsFunctionScope(g, own) || !g.IsBuilt && g.Dialect.Knows(own) && g.Dialect.Category(own) != ops.Linear || own == stem(parent[strings.LastIndexByte(parent, '/')+1:])
}

var helperSet = func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(helpers) {
		set[name] = true
	}
	return set
}()

// stem is a name without the numbers that make it unique.
func stem(name string) string {
	for {
		cut, isNumbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_")
		if !isNumbered || len(cut)+1 == len(name) {
			return name
		}
		name = cut
	}
}

// telling orders the categories by how much they say of a layer.
var telling = map[ops.Category]int{ops.Arithmetic: 1, ops.Reduction: 2, ops.Activation: 3, ops.Normalization: 5, ops.Linear: 6}

func (r *gathering) consider(index int, s *step) {
	node := &s.graph.Nodes[s.node]
	g := node.Origin.Body.Graph()
	rank, role := telling[g.Dialect.Category(node.Op)], g.Role(node.Op)
	switch {
	case s.cost != infer.Cost{}:
		rank = 7
	case role == graph.Lookup && s.parameters > 0:
		rank = 4
	}
	if r.isRescaled = r.isRescaled || role == graph.Rescales; rank > r.rank || rank == r.rank && s.cost.MACs >= r.mainMACs {
		r.main, r.rank, r.mainMACs = index, rank, s.cost.MACs
	}
}

// findOutputs takes for each row the last tensor that another row uses. Masks and sizes come second to real numbers.
func findOutputs(steps []step, rowOf []int32, rows []gathering) {
	leave := func(s *step, edge flow.Edge, to int32) {
		from := int((*s.places)[edge.From])
		if from < 0 || edge.Control || rowOf[from] == to {
			return
		}
		row, dtype := &rows[rowOf[from]], s.graph.Produces(int(edge.From), int(edge.Output)).DType
		isReal := weights.IsWeightType(dtype.Base())
		isLater := from > row.output || from == row.output && int(edge.Output) < row.port
		if isReal && !row.outputIsReal || isReal == row.outputIsReal && isLater {
			row.output, row.port, row.outputIsReal = from, int(edge.Output), isReal
		}
	}
	isSeen := map[*flow.Graph]bool{}
	for i := range steps {
		s := &steps[i]
		for _, edge := range s.graph.Nodes[s.node].Inputs {
			leave(s, edge, rowOf[i])
		}
		if isSeen[s.graph] {
			continue
		}
		isSeen[s.graph] = true
		for j := range s.graph.Nodes {
			if port := &s.graph.Nodes[j]; port.Kind == flow.Output && len(port.Inputs) > 0 {
				leave(s, port.Inputs[0], -1)
			}
		}
	}
}

func (r *gathering) finish(steps []step) {
	if r.output < 0 {
		r.output = r.last
	}
	main, last := &steps[r.main], &steps[r.output]
	node, fact := &main.graph.Nodes[main.node], last.graph.Produces(int(last.node), r.port)
	r.Kind, r.Node, r.Drawn, r.OutputShape = node.Op, node.Origin.Place(), int(main.drawn), fact.Shape
	r.Category = node.Origin.Body.Graph().Dialect.Category(node.Op)
	if r.isRescaled && r.Parameters > 0 && r.rank < telling[ops.Normalization] {
		r.Kind, r.Category = "Normalization", ops.Normalization
	}
	size, isKnown := fact.Shape.Bytes(fact.DType.Base())
	if r.IsUnsized = !isKnown || fact.DType == tensor.Invalid; !r.IsUnsized {
		r.ActivationBytes = size
	}
}
