package nodes

import (
	"cmp"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/values"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	view.Describe(query.KindNode, nodeHeading)
	view.Describe(query.KindFunction, functionHeading)
	view.Add(view.PanelSections, 10, weightsTaken)
	view.Add(view.PanelSections, 20, nodeSections)
	view.Add(view.PanelSections, 20, functionSections)
	view.Add(view.PanelSections, 60, variablesRead)
}

func nodeHeading(p *view.Page, ref query.Ref) view.Heading {
	heading, details := view.Heading{Label: "Node", Name: ref.Name}, view.Ask(p, query.NodeDetails, ref)
	if !details.Ready {
		return heading
	}
	node := details.Value
	to := WithOp(p, node.Op)
	if node.IsFunction {
		to = p.To(query.FunctionRef(node.Op))
	}
	explanation := view.Ask(p, query.Explanations, []string{node.Op}).Value[node.Op]
	heading.Under = g.Group{
		h.Div(h.A(to.Href(), view.Mono(node.Op)), g.If(node.IsUnknown, g.Group{g.Text(" "), view.Tag("custom op")})),
		g.If(explanation != "", h.P(h.Class("muted"), g.Text(explanation))),
	}
	return heading
}

func functionHeading(p *view.Page, ref query.Ref) view.Heading {
	heading := view.Heading{Label: "Function", Name: ref.Name}
	if details := view.Ask(p, query.FunctionDetails, ref); details.Ready {
		list := unfiltered(p).With("within", ref.Name)
		heading.Under = h.Div(h.A(list.Href(), g.Text("List its "+plain.Count(details.Value.Nodes, "node"))))
	}
	return heading
}

func nodeSections(p *view.Page) g.Node {
	ref := p.Selection()
	if ref.Kind != query.KindNode {
		return nil
	}
	details := view.Ask(p, query.NodeDetails, ref)
	if !details.Ready {
		return nil // the Linked section reports a node that is not there
	}
	node, function := details.Value, view.Muted("Top level")
	if ref.In != "" {
		function = p.Link(query.FunctionRef(ref.In), ref.In)
	}
	device := view.Muted("Not pinned")
	if node.Device != "" {
		device = view.Mono(node.Device)
	}
	return g.Group{
		ports(p, "Inputs", node.Inputs), ports(p, "Outputs", node.Outputs), attributes(p, node),
		g.If(p.Model.Format.IsTensorFlow() || ref.In != "",
			h.Section(view.Facts(view.Fact("Function", function), g.If(p.Model.Format.IsTensorFlow() && !node.IsInModule, view.Fact("Device", device))))),
	}
}

func functionSections(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindFunction {
		return nil
	}
	details := view.Ask(p, query.FunctionDetails, p.Selection())
	if !details.Ready {
		return nil
	}
	callers := details.Value.Callers
	return g.Group{
		view.Section("Called by", view.Muted(plain.Count(callers.Total, "node")), g.Map(callers.Items, func(caller query.Neighbor) g.Node {
			return h.Div(p.Link(caller.Ref, caller.Name), h.Div(h.Class("muted"), view.Name("in "+cmp.Or(caller.Remark, "the top level"))))
		}), view.More(callers.Total, len(callers.Items), "node")),
		ports(p, "Arguments", details.Value.Inputs), ports(p, "Results", details.Value.Outputs),
	}
}

func ports(p *view.Page, title string, rows query.Some[query.PortRow]) g.Node {
	if rows.Total == 0 {
		return nil
	}
	return view.Section(title, nil, h.Class("node-ports"), view.Facts(g.Map(rows.Items, func(row query.PortRow) g.Node {
		return view.Fact(row.Label,
			g.Map(row.Neighbors.Items, func(to query.Neighbor) g.Node {
				if to.Ref.IsZero() {
					return h.Div(view.Mono(to.Name), g.Text(" "), view.Tag(to.Remark))
				}
				return p.Link(to.Ref, to.Name)
			}),
			view.More(row.Neighbors.Total, len(row.Neighbors.Items), "node"),
			g.If(row.Type != "", h.Div(h.Class("muted"), view.Mono(row.Type))),
			g.If(row.Conflict != "", h.P(h.Class("note"), view.Icon("error"), h.Span(g.Text("The file stores "), view.Mono(row.Conflict), g.Text(", which cannot be right.")))))
	})), view.More(rows.Total, len(rows.Items), "row"))
}

func attributes(p *view.Page, node query.Details) g.Node {
	if node.Attrs.Total == 0 && node.Damage == "" {
		return nil
	}
	return view.Section("Attributes", nil, h.Class("attributes"), view.Facts(g.Map(node.Attrs.Items, func(attr query.AttrRow) g.Node {
		return view.Fact(attr.Name, g.If(attr.IsDefault, h.Class("muted")), view.Mono(attr.Text),
			g.Map(attr.Functions, func(name string) g.Node { return p.Link(query.FunctionRef(name), name) }),
			g.If(attr.IsDefault, g.Group{g.Text(" "), view.Tag("default")}),
			g.If(attr.Values != "", h.Div(view.Mono(attr.Values))))
	})), view.More(node.Attrs.Total, len(node.Attrs.Items), "attribute"),
		g.If(node.Damage != "", h.P(h.Class("note"), view.Icon("error"), h.Span(view.Text(node.Damage)))))
}

func weightsTaken(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindNode {
		return nil
	}
	taken := view.Ask(p, query.WeightsTaken, p.Selection()).Value
	return g.If(taken.Total > 0, view.Section("Weights", nil, h.Ul(h.Class("weights-taken"), g.Map(taken.Items, func(row query.TakenRow) g.Node {
		name := view.Name(row.Name)
		if !row.Ref.IsZero() {
			name = h.A(values.RouteTo(p, row.Ref).Href(), name)
		}
		return h.Li(name, h.Div(h.Class("muted"), view.Exact(row.Type), g.If(row.IsBias, g.Text(", added by the next op"))))
	})), view.More(taken.Total, len(taken.Items), "tensor")))
}

func variablesRead(p *view.Page) g.Node {
	ref := p.Selection()
	if ref.Kind != query.KindSignature && ref.Kind != query.KindOutput {
		return nil
	}
	variables := view.Ask(p, query.VariablesRead, ref).Value
	if variables.Total == 0 {
		return nil
	}
	return view.Section("Variables read", view.Muted(plain.Number(variables.Total)),
		h.Ul(h.Class("pairs"), g.Map(variables.Items, func(variable query.VariableRow) g.Node {
			return h.Li(p.Link(variable.Ref, variable.Name), h.Span(h.Class("muted"), view.Exact(variable.Shape)))
		})), view.More(variables.Total, len(variables.Items), "variable"))
}
