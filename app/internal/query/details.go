package query

import (
	"context"
	"strconv"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxPorts bounds each list in the details; a saver has an input for every variable.
const maxPorts = 40

// maxAttrs leaves room for the whole config of any real layer.
const maxAttrs = 500

// Some is the start of a list.
type Some[T any] struct {
	Items []T
	Total int
}

func (s *Some[T]) add(item func() T) { s.addUpTo(maxPorts, item) }

func (s *Some[T]) addUpTo(limit int, item func() T) {
	if s.Total++; len(s.Items) < limit {
		s.Items = append(s.Items, item())
	}
}

// A Neighbor is what an edge leads to. Without a Ref it is a function's argument or result, or is missing.
type Neighbor struct {
	Ref    Ref
	Name   string
	Remark string
}

// A PortRow is an input or output of a node or function.
type PortRow struct {
	Label     string
	Type      string // dtype and shape, as far as they are known
	Conflict  string // the stored shape, if it cannot be right
	Neighbors Some[Neighbor]
}

// Details describes a node or a function.
type Details struct {
	Op, Device            string
	IsFunction, IsUnknown bool // the op
	IsInModule            bool
	Inputs, Outputs       Some[PortRow]
	Attrs                 Some[AttrRow]
	Damage                string
	Nodes                 int            // of a function
	Callers               Some[Neighbor] // of a function
}

// NodeDetails describes the node that a Ref names.
var NodeDetails = Define("node details", func(ctx context.Context, s *Scope, ref Ref) (Details, error) {
	body, position := s.Node(ref)
	if body == nil {
		return Details{}, missing(s, ref)
	}
	d, err := s.describer(ctx, body)
	if err != nil {
		return Details{}, err
	}
	g, node := body.Graph(), &body.Nodes[position]
	details := Details{
		Op: node.Op, Device: node.Device, IsInModule: g.Host.Body != nil, Inputs: d.inputs(node), Outputs: d.outputs(position),
		IsFunction: g.FunctionNamed(node.Op) != nil, IsUnknown: g.FunctionNamed(node.Op) == nil && !g.Dialect.Knows(node.Op),
	}
	attrs, err := g.AttrsOf(node)
	if err != nil {
		details.Damage = err.Error()
	}
	// What the user set comes first, then defaults, then TensorFlow's own notes.
	rank := func(attr graph.Attr) int {
		switch {
		case attr.Name != "" && attr.Name[0] == '_':
			return 2
		case attr.IsDefault:
			return 1
		}
		return 0
	}
	for wanted := range 3 {
		for _, attr := range attrs {
			if rank(attr) == wanted && (!g.IsBuilt || wanted < 2) {
				details.Attrs.addUpTo(maxAttrs, func() AttrRow { return spellAttr(attr, g.IsBuilt) })
			}
		}
	}
	return details, nil
})

// Explanations says in a sentence what each op does, or gives "". The first answer waits for the texts to load.
var Explanations = Define("explanations", func(_ context.Context, s *Scope, names []string) (map[string]string, error) {
	sentences := map[string]string{}
	for _, op := range names {
		sentences[op] = flow.DialectWith(s.Meta.Graph).Explain(op)
	}
	return sentences, nil
})

// FunctionDetails describes the function that a Ref names.
var FunctionDetails = Define("function details", func(ctx context.Context, s *Scope, ref Ref) (Details, error) {
	function := s.function(ref.Name)
	if function == nil {
		return Details{}, missing(s, ref)
	}
	d, err := s.describer(ctx, &function.Body)
	if err != nil {
		return Details{}, err
	}
	details := Details{Nodes: len(function.Nodes), Callers: s.callers()[ref.Name]}
	for i, argument := range function.Signature.Inputs {
		details.Inputs.add(func() PortRow {
			row := typedRow(argument.Name, d.shapes.Source(graph.Source{Node: -1, Argument: i}))
			for _, use := range function.ArgumentUses(i) {
				row.Neighbors.add(func() Neighbor { return d.node(int(use.Node)) })
			}
			return row
		})
	}
	for i, result := range function.Signature.Outputs {
		details.Outputs.add(func() PortRow { return d.input(result.Name, function.Returns[i]) })
	}
	return details, nil
})

func (s *Scope) callers() map[string]Some[Neighbor] {
	callers, _ := Once(s, "callers", func() (map[string]Some[Neighbor], error) {
		callers := map[string]Some[Neighbor]{}
		for _, body := range s.allNodes().bodies {
			for i := range body.Nodes {
				calls := body.Graph().Calls(&body.Nodes[i])
				if module := flow.ModuleOf(body, &body.Nodes[i]); module != nil && module.Program().Main != nil {
					calls = append(calls, graph.Call{Function: module.Program().Main.Name})
				}
				for _, call := range calls {
					list, name := callers[call.Function], body.Nodes[i].Name
					list.add(func() Neighbor { return Neighbor{NodeRef(body.FunctionName(), name), name, body.FunctionName()} })
					callers[call.Function] = list
				}
			}
		}
		return callers, nil
	})
	return callers
}

type describer struct {
	body   *graph.Body
	shapes *shapes.Table
}

func (s *Scope) describer(ctx context.Context, body *graph.Body) (describer, error) {
	table, err := Latest(s, "described shapes", body, func() (*shapes.Table, error) { return shapes.Of(ctx, body) })
	return describer{body, table}, err
}

func (d describer) node(position int) Neighbor {
	name := d.body.Nodes[position].Name
	return Neighbor{Ref: NodeRef(d.body.FunctionName(), name), Name: name}
}

func typedRow(label string, fact shapes.Fact) PortRow {
	row := PortRow{Label: label}
	if fact.DType != tensor.Invalid {
		row.Type = fact.DType.String() + " "
	}
	if fact.Shape != nil {
		row.Type += fact.Shape.String()
	}
	if fact.Conflict {
		row.Conflict = fact.Stored.String()
	}
	return row
}

func (d describer) input(label, input string) PortRow {
	source := d.body.Resolve(input)
	row, from := PortRow{Label: "after"}, Neighbor{Name: input, Remark: "missing"}
	if !source.Control {
		row = typedRow(label, d.shapes.Source(source))
	}
	if source.Argument >= 0 {
		from.Remark = "argument"
	} else if source.Node >= 0 {
		if from = d.node(source.Node); source.Output > 0 {
			from.Name += ":" + strconv.Itoa(source.Output)
		} else if source.Output < 0 && !source.Control {
			from.Name = input // the op is unknown, so only the stored spelling says which output
		}
	}
	row.Neighbors.add(func() Neighbor { return from })
	return row
}

func slotLabel(slots []graph.Slot, position int) string {
	if position < len(slots) {
		return slots[position].String()
	}
	return strconv.Itoa(position)
}

func (d describer) inputs(node *graph.Node) (rows Some[PortRow]) {
	slots := d.body.Graph().InputSlots(node)
	for i, input := range node.Inputs {
		// In a built graph a weight is no node of the file, and the Weights section has it.
		if g, from := d.body.Graph(), d.body.Resolve(input).Node; g.IsBuilt && from >= 0 && g.Role(d.body.Nodes[from].Op) == graph.Variable {
			continue
		}
		rows.add(func() PortRow { return d.input(slotLabel(slots, i), input) })
	}
	return rows
}

func (d describer) outputs(position int) (rows Some[PortRow]) {
	const control, unnumbered = -2, -1
	node, users := &d.body.Nodes[position], map[int]Some[Neighbor]{}
	slots := d.body.Graph().OutputSlots(node)
	count := max(len(slots), len(node.StoredShapes()))
	note := func(source graph.Source, user Neighbor) {
		if source.Control {
			source.Output = control
		}
		list := users[source.Output]
		list.add(func() Neighbor { return user })
		users[source.Output], count = list, max(count, min(source.Output, maxPorts)+1)
	}
	for _, use := range d.body.Uses(position) {
		note(d.body.SourceOf(int(use.Node), int(use.Input)), d.node(int(use.Node)))
	}
	if function := d.body.Function; function != nil {
		for i, returned := range function.Returns {
			if source := d.body.Resolve(returned); source.Node == position {
				note(source, Neighbor{Name: function.Signature.Outputs[i].Name, Remark: "result"})
			}
		}
	}
	for i := range count {
		rows.add(func() PortRow {
			row := typedRow(slotLabel(slots, i), d.shapes.Output(position, i))
			row.Neighbors = users[i]
			return row
		})
	}
	for _, other := range []PortRow{{Label: "to", Neighbors: users[unnumbered]}, {Label: "before", Neighbors: users[control]}} {
		if other.Neighbors.Total > 0 {
			rows.add(func() PortRow { return other })
		}
	}
	return rows
}

// A VariableRow is a variable in a short list.
type VariableRow struct {
	Ref         Ref
	Name, Shape string
}

// VariablesRead lists the variables that a signature reads, or that lie behind one of its outputs.
var VariablesRead = Define("variables read", func(ctx context.Context, s *Scope, ref Ref) (rows Some[VariableRow], err error) {
	variables, err := s.VariablesOf(ctx, ref)
	for _, variable := range variables {
		rows.add(func() VariableRow {
			row := VariableRow{NodeRef("", variable.Node), variable.Name, variable.Shape.String()}
			if s.Weights().Key(variable.Key) != nil {
				row.Ref = KeyRef(variable.Key)
			}
			return row
		})
	}
	return rows, err
})
