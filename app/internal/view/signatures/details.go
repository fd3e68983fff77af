package signatures

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	view.Describe(query.KindSignature, signatureHeading)
	view.Describe(query.KindInput, portHeading)
	view.Describe(query.KindOutput, portHeading)
	view.Add(view.PanelActions, 10, portActions)
	view.Add(view.PanelSections, 20, portSections)
}

func signatureHeading(p *view.Page, ref query.Ref) view.Heading {
	heading := view.Heading{Label: "Signature", Name: ref.Name}
	if isInternal(ref.Name) {
		heading.Label = "Internal signature"
	} else if p.Meta() != nil {
		if facts := view.Ask(p, query.Signature, ref.Name); facts.Ready {
			heading.Under = h.P(view.Muted(plain.Count(facts.Value.Inputs, "input") + ", " + plain.Count(facts.Value.Outputs, "output")))
		}
	}
	return heading
}

// selectedPort is not ok until there are details of a port.
func selectedPort(p *view.Page) (query.PortFacts, bool) {
	if _, isPort := sides[p.Selection().Kind]; !isPort || p.Meta() == nil {
		return query.PortFacts{}, false
	}
	facts := view.Ask(p, query.PortDetails, p.Selection()).Value
	return facts, len(facts.Rows) > 0
}

func portHeading(p *view.Page, ref query.Ref) view.Heading {
	heading := view.Heading{Label: "Output of " + ref.In, Name: ref.Name}
	if ref.Kind == query.KindInput {
		heading.Label = "Input of " + ref.In
	}
	if facts, ok := selectedPort(p); ok && !facts.IsInternal {
		port := facts.Rows[0]
		heading.Under = h.P(view.Muted(port.DType+" "+port.Shape), g.If(port.Remark != "", view.Muted(", "+port.Remark)))
	}
	return heading
}

func portActions(p *view.Page) g.Node {
	if facts, ok := selectedPort(p); !ok || facts.IsInternal || p.Tab().ID == "graph" {
		return nil
	}
	return h.A(h.Class("button"), p.Route().Tab("graph").Href(), g.Text("Show in graph"))
}

func portSections(p *view.Page) g.Node {
	facts, ok := selectedPort(p)
	if !ok || facts.IsInternal {
		return nil
	}
	contents := contentsOf(facts)
	return g.Group{
		g.If(p.Model.Format.IsTensorFlow(), view.Section("Which name to use", nil, names(p, facts.Rows))),
		g.If(contents != nil, view.Section("What goes in it", nil, contents)),
		g.Iff(facts.Input.IsExample(), func() g.Node { return view.Section("Parsed by", nil, route(p, facts.Input.ParsedBy)) }),
	}
}

func names(p *view.Page, rows []query.SignatureRow) g.Node {
	port, key := rows[0], p.Copyable("the key", rows[0].Ref.Name)
	byOp := func(row query.SignatureRow) g.Node {
		return g.Group{p.Copyable("the op name", row.Op), g.Text("with output index " + row.Index)}
	}
	if len(rows) == 1 {
		return g.Group{
			view.Facts(h.Class("port-names"), view.Fact("Python", key), view.Fact("REST, gRPC", key),
				view.Fact("tf.Session", p.Copyable("the tensor name", port.Tensor)), view.Fact("C, Go, Java", byOp(port))),
			g.If(port.Misordered, note("warning", g.Text("The index is not the number in the key."))),
		}
	}
	return g.Group{
		h.P(h.Class("muted"), g.Text("It is made of several tensors, which a session takes one by one. TensorFlow Serving cannot pass it.")),
		view.Facts(g.Map(rows[1:], func(row query.SignatureRow) g.Node {
			return view.Fact(row.Component, p.Copyable("the tensor name", row.Tensor))
		})),
	}
}

func contentsOf(facts query.PortFacts) g.Node {
	base64 := g.Group{g.Text(" Over REST, send each one as "), view.Mono(`{"b64": "…"}`), g.Text(".")}
	var sentences g.Group
	switch input := facts.Input; {
	case input.IsExample():
		required := plain.Number(facts.Required)
		switch facts.Required {
		case 0:
			required = "none"
		case facts.Features:
			required = "all"
		}
		sentences = g.Group{
			g.Text("Each string is one serialized "), view.Mono(input.ExampleClass()),
			g.Text(" with " + plain.Count(facts.Features, "feature") + ", " + required + " of them required."), base64,
		}
	case input.Image:
		sentences = g.Group{g.Text("Each string holds the bytes of an image file, such as a JPEG or a PNG."), base64}
	case input.Part != "":
		sentences = g.Group{g.Text("TensorFlow split an argument into dense tensors, which must agree with each other. This one is the " + input.Part + ".")}
	case input.Default != "":
		sentences = g.Group{g.Text("A session or a gRPC request may leave it out. Its default is "), view.Mono(input.Default), g.Text(".")}
	default:
		return nil
	}
	return h.P(sentences)
}

// route leads from the top-level call, through the functions on the way, to the node that parses.
func route(p *view.Page, places []link.Place) g.Node {
	const maxSteps = 8
	var steps g.Group
	add := func(step g.Node) {
		steps = append(steps, h.Li(view.Style("--depth:"+strconv.Itoa(len(steps))), step))
	}
	last := places[len(places)-1]
	if len(places) > 1 {
		add(p.Link(query.NodeRef("", places[0].Node), places[0].Node))
	}
	functions := places[1:]
	if skipped := len(functions) - maxSteps; skipped > 0 {
		add(view.Muted(plain.Count(skipped, "call")))
		functions = functions[skipped:]
	}
	for _, place := range functions {
		add(p.Link(query.FunctionRef(place.Function), place.Function))
	}
	add(p.Link(query.NodeRef(last.Function, last.Node), last.Node))
	return h.Ol(h.Class("parsed-by"), steps)
}
