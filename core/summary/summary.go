// Package summary says what a model costs, layer by layer: shapes, parameters, multiply-adds and the size of activations.
package summary

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Options choose the run that is counted. The zero value gives the default signature, with a batch of 1.
type Options struct {
	Tags      []string // of the meta graph
	Signature string
	Outputs   []string // for a graph without signatures, the tensors that are wanted

	// Shapes has whole shapes, by the keys of the inputs. In any other input an open first axis is 1.
	Shapes map[string]tensor.Shape
}

// A Summary is the cost of one call. As JSON, it is the output of "tfloupe summary --json".
type Summary struct {
	Signature string                  `json:"signature"` // "" for a graph without any
	Inputs    map[string]tensor.Shape `json:"inputs"`
	Outputs   map[string]tensor.Shape `json:"outputs"`
	Rows      []Row                   `json:"rows"` // in the order of computation
	Totals    Totals                  `json:"totals"`
	Misfit    string                  `json:"misfit,omitempty"` // a sentence on the first node that refuses the given shapes

	byNode []Cost
	rowOf  []int32 // by node of the flow graph; -1 for a port
}

// A Cost is what is known of some nodes. What could not be counted adds nothing.
type Cost struct {
	Parameters      int64 `json:"parameters"`
	MACs            int64 `json:"macs"` // multiply-adds
	ActivationBytes int64 `json:"activation_bytes"`
}

// A Row is a layer, or a part of one. A weight that several use belongs to the first.
type Row struct {
	Scope       string       `json:"scope"`
	Kind        string       `json:"kind"` // its class, or its main op
	OutputShape tensor.Shape `json:"output_shape"`
	Cost
	Uncounted int  `json:"uncounted"` // how many of its nodes are
	IsUnsized bool `json:"unsized"`   // the size of its output is not known

	Category ops.Category `json:"-"` // for this module only: that of its Kind
	Node     link.Place   `json:"-"` // its main one
	Weights  []flow.Chip  `json:"-"` // for this module only: those that it counts
	Drawn    int          `json:"-"` // for this module only: its main node in the flow graph, or the loop or branch around that
}

// Totals are the sums of the rows.
type Totals struct {
	Cost
	MACsByOp  map[string]int64 `json:"macs_by_op"`
	Uncounted []Uncounted      `json:"uncounted"`
	// UncountedWeights names the weights whose size is not known, and the custom ops and layers that may hold some unseen.
	UncountedWeights []string `json:"uncounted_weights"`
}

// Uncounted is a node whose multiply-adds cannot be known.
type Uncounted struct {
	Node   string `json:"node"`
	Op     string `json:"op"`
	Reason string `json:"reason"` // a lower-case clause
}

// New counts a model. It fails if that has no graph, or if the options do not fit it.
func New(ctx context.Context, model *core.Model, options Options) (*Summary, error) {
	computation, signature, err := choose(ctx, model, options)
	if err != nil {
		return nil, err
	}
	sized, err := Size(computation, options.Shapes)
	if err != nil {
		return nil, err
	}
	summary, err := OfGraph(ctx, model, sized)
	if err != nil {
		return nil, err
	}
	summary.Signature = signature
	return summary, nil
}

// OfGraph counts one run of a graph that Size gave, or of a body that was opened from one. It is for this module only.
func OfGraph(ctx context.Context, model *core.Model, sized *flow.Graph) (*Summary, error) {
	c, err := newCounter(ctx, model, sized)
	if err != nil {
		return nil, err
	}
	if err := c.count(sized, visit{times: 1}); err != nil {
		return nil, err
	}
	s := &Summary{Inputs: map[string]tensor.Shape{}, Outputs: map[string]tensor.Shape{}, byNode: make([]Cost, len(sized.Nodes))}
	s.Totals = Totals{MACsByOp: map[string]int64{}, Uncounted: []Uncounted{}, UncountedWeights: append([]string{}, c.unsizedWeights...)}
	s.rowOf = slices.Repeat([]int32{-1}, len(sized.Nodes))
	s.addRows(c.steps)
	for i := range sized.Nodes {
		switch node := &sized.Nodes[i]; {
		case node.Kind == flow.Input:
			s.Inputs[node.Key] = sized.Produces(i, 0).Shape
		case node.Kind == flow.Output && len(node.Inputs) > 0:
			s.Outputs[node.Key] = sized.Carries(node.Inputs[0]).Shape
		case node.Kind == flow.Output:
			if s.Outputs[node.Key] = nil; len(node.Missing) > 0 {
				s.Totals.Uncounted = append(s.Totals.Uncounted, Uncounted{node.Key, "output", lacksInput})
			}
		}
	}
	if node, problem := sized.Misfit(); node >= 0 && !sized.Body.Graph().IsBuilt {
		s.Misfit = sized.Nodes[node].Name + ": " + problem
	}
	return s, nil
}

// ByNode is the cost of each node of the flow graph, with that of its bodies. Only the node
// that gives a row's output has an activation. It is for this module only.
func (s *Summary) ByNode() []Cost { return s.byNode }

// RowOf is the position of the row that a node of the flow graph is in, or -1. It is for this module only.
func (s *Summary) RowOf(node int) int { return int(s.rowOf[node]) }

// Add adds another cost. A sum stops at the largest integer.
func (c *Cost) Add(other Cost) {
	c.Parameters, c.MACs, c.ActivationBytes = plus(c.Parameters, other.Parameters), plus(c.MACs, other.MACs), plus(c.ActivationBytes, other.ActivationBytes)
}

func plus(a, b int64) int64 { return a + min(b, 1<<63-1-a) }
