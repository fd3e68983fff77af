package query

import (
	"context"
	"io"
	"maps"
	"math"
	"net/url"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/summary"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Measure is one part of a cost. It appears in the URL fragment.
type Measure string

// The measures.
const (
	Parameters  Measure = "parameters"
	MACs        Measure = "macs"
	Activations Measure = "activations"
)

// Of is 0 for any other measure.
func (m Measure) Of(cost summary.Cost) int64 {
	switch m {
	case Parameters:
		return cost.Parameters
	case MACs:
		return cost.MACs
	case Activations:
		return cost.ActivationBytes
	}
	return 0
}

// Spell words an amount of the measure.
func (m Measure) Spell(amount int64) string {
	if m == Activations {
		return plain.Bytes(amount)
	}
	return plain.Number(amount)
}

// An InputSize is an input whose sizes can be typed.
type InputSize struct {
	Key      string
	Declared tensor.Shape
	Problem  string // with what was typed, which is then not used
}

// readShapes takes the typed shapes that fit. Those of other signatures' inputs do not matter.
func readShapes(computation *flow.Graph, source GraphSource) (given map[string]tensor.Shape, inputs []InputSize) {
	typed, _ := url.ParseQuery(source.Shapes)
	declared, given := summary.Declared(computation), map[string]tensor.Shape{}
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		input := InputSize{Key: key, Declared: declared[key]}
		switch shape, err := summary.ParseShape(typed.Get(key)); {
		case !typed.Has(key):
		case err != nil:
			input.Problem = err.Error()
		case !shape.Fits(input.Declared):
			input.Problem = shape.String() + " does not fit " + input.Declared.String()
		default:
			given[key] = shape
		}
		inputs = append(inputs, input)
	}
	return given, inputs
}

func sized(computation *flow.Graph, source GraphSource) *flow.Graph {
	given, _ := readShapes(computation, source)
	withSizes, _ := summary.Size(computation, given) // they fit
	return withSizes
}

// InputSizes lists the first inputs of a computation.
var InputSizes = Define("input sizes", func(ctx context.Context, s *Scope, source GraphSource) (listed Some[InputSize], _ error) {
	const maxInputs = 64
	computation, err := s.outermostFlow(ctx, source)
	if err != nil {
		return listed, err
	}
	_, inputs := readShapes(computation, source)
	for _, input := range inputs {
		listed.addUpTo(maxInputs, func() InputSize { return input })
	}
	return listed, nil
})

// counted is the cost of one run of a graph.
type counted struct {
	*summary.Summary
	flow *flow.Graph
}

func (s *Scope) count(ctx context.Context, graph *flow.Graph) (*counted, error) {
	cost, err := summary.OfGraph(ctx, s.Model, graph)
	return &counted{cost, graph}, err
}

func (s *Scope) cost(ctx context.Context, source GraphSource) (*counted, error) {
	return Latest(s, "cost", source.Outermost(), func() (*counted, error) {
		computation, err := s.outermostFlow(ctx, source)
		if err != nil {
			return nil, err
		}
		return s.count(ctx, sized(computation, source))
	})
}

// costOf a body is that of one run of it.
func (s *Scope) costOf(ctx context.Context, dg *diagram) (*counted, error) {
	if dg.parent == nil {
		return s.cost(ctx, dg.source)
	}
	if dg.cost == nil {
		around, err := s.costOf(ctx, dg.parent)
		if err != nil {
			return nil, err
		}
		body, err := around.flow.Open(ctx, dg.caller, dg.call)
		if err != nil {
			return nil, err
		}
		cost, err := s.count(ctx, body)
		if err != nil {
			return nil, err
		}
		dg.cost = cost
	}
	return dg.cost, nil
}

// shade tints each op and closed scope by what it holds of a measure.
func (s *Scope) shade(ctx context.Context, dg *diagram, p *picture.Picture, measure Measure) error {
	if measure == "" || dg.source.Stored {
		return nil
	}
	cost, err := s.costOf(ctx, dg)
	if err != nil {
		return err
	}
	amounts, most := make([]int64, len(p.Boxes)), int64(1)
	for i := range p.Boxes {
		if p.Boxes[i].Kind == picture.Open {
			continue
		}
		var own summary.Cost
		for _, node := range dg.scene.NodesOf(p.Boxes[i].ID) {
			own.Add(cost.ByNode()[node])
		}
		amounts[i] = measure.Of(own)
		most = max(most, amounts[i])
	}
	for i, amount := range amounts {
		// The root keeps the middle of the field apart from nothing.
		if p.Boxes[i].Shade = 1 + uint8(math.Ceil((picture.FullShade-1)*math.Sqrt(float64(amount)/float64(most)))); amount > 0 {
			p.Boxes[i].Figure = measure.Spell(amount)
		}
	}
	return nil
}

// CostTotals sums up a computation.
type CostTotals struct {
	summary.Cost
	Rows                                  int
	LacksWeights, LacksMACs, LacksOutputs bool
	Inputs                                []string // the shapes of the first few
	Notes                                 []string
	OpenInput                             string // whose sizes would let more be counted
}

// Costs gives the totals of a computation, for the sizes that were typed.
var Costs = Define("costs", func(ctx context.Context, s *Scope, source GraphSource) (totals CostTotals, _ error) {
	const maxNotes, maxInputs = 5, 3
	cost, err := s.cost(ctx, source)
	if err != nil {
		return totals, err
	}
	notes := cost.Notes()
	totals = CostTotals{
		Cost: cost.Totals.Cost, Rows: len(cost.Rows), Notes: notes[:min(len(notes), maxNotes)],
		LacksWeights: len(cost.Totals.UncountedWeights) > 0, LacksMACs: len(cost.Totals.Uncounted) > 0,
		LacksOutputs: slices.ContainsFunc(cost.Rows, func(row summary.Row) bool { return row.IsUnsized }),
	}
	totals.OpenInput, _ = cost.OpenInput()
	for _, key := range slices.Sorted(maps.Keys(cost.Inputs))[:min(len(cost.Inputs), maxInputs)] {
		totals.Inputs = append(totals.Inputs, cost.Inputs[key].String())
	}
	return totals, nil
})

// LayerTable writes the rows of a computation as CSV.
var LayerTable = DefineExport("layer table", func(ctx context.Context, s *Scope, source GraphSource, out io.Writer) error {
	cost, err := s.cost(ctx, source)
	if err != nil {
		return err
	}
	return cost.WriteCSV(out)
})
