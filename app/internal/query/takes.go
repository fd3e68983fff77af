package query

import (
	"context"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A TakenRow is a weight or vocabulary that a node works with.
type TakenRow struct {
	Ref    Ref // zero for a variable with neither key nor node
	Name   string
	Type   string
	IsBias bool // the next op adds it

	variable *link.Variable // nil for a constant
	values   int64
}

// takenBy lists the stored tensors of a node or function, without sizes, axes and other small operands.
func (s *Scope) takenBy(table *link.Table, ref Ref) (rows []TakenRow) {
	const fewValues = 16
	var all []link.Taken
	if body, position := s.Node(ref); body != nil {
		all = table.Takes(graph.NodeAt{Body: body, Index: position})
	} else {
		all = table.Arguments(s.function(ref.Name))
	}
	for _, taken := range all {
		row := TakenRow{IsBias: taken.IsBias, variable: taken.Variable}
		var dtype tensor.DType
		var shape tensor.Shape
		if variable := taken.Variable; variable != nil {
			row.Name, dtype, shape = variable.Name, variable.DType, variable.Shape
			if weight := s.Weights().Key(variable.Key); weight != nil {
				row.Ref, row.Name = KeyRef(variable.Key), weight.Name
			} else if variable.Node != "" {
				row.Ref = NodeRef("", variable.Node)
			}
		} else {
			row.Ref = NodeRef(taken.Constant.Function, taken.Constant.Node)
			weight, _ := s.weightOf(row.Ref)
			if weight == nil || len(weight.Shape) == 0 {
				continue
			}
			row.Name, dtype, shape = weight.Name, weight.DType, weight.Shape
			if count, _ := shape.Elements(); weight.IsOperand() && !taken.IsTable && count <= fewValues {
				continue
			}
		}
		row.values, _ = shape.Elements()
		row.Type = dtype.String() + " " + shape.String()
		rows = append(rows, row)
	}
	return rows
}

// WeightsTaken lists the first of them for a node.
var WeightsTaken = Define("weights taken", func(ctx context.Context, s *Scope, ref Ref) (some Some[TakenRow], _ error) {
	table, err := s.Variables(ctx)
	if body, _ := s.Node(ref); err != nil || body == nil {
		return some, err
	}
	for _, row := range s.takenBy(table, ref) {
		some.add(func() TakenRow { return row })
	}
	return some, nil
})
