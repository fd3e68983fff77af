package graph

import (
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

// The keys of the route. That of an input's shape is followed by the input's own.
const (
	shapeKey = "shape."
	shadeKey = "shade"
)

func typedShapes(route view.Route) string {
	typed := url.Values{}
	for key, text := range route {
		if input, isShape := strings.CutPrefix(key, shapeKey); isShape && strings.TrimSpace(text) != "" {
			typed.Set(input, text)
		}
	}
	return typed.Encode()
}

// Computation is the outermost graph that this tab draws unless it shows one as stored. A model may have none.
func Computation(p *view.Page) (source query.GraphSource, exists bool) {
	if p.Meta() == nil {
		return source, false
	}
	source = sourceOf(p).Outermost()
	source.Stored, source.Function = false, ""
	return source, hasComputation(p)
}

// SignaturePicker chooses the Computation among several.
func SignaturePicker(p *view.Page) g.Node {
	source, _ := Computation(p)
	return g.If(len(p.Meta().Signatures) > 1, p.Select("Signature", source.Signature, choices(p.Meta().Signatures), func(key string) {
		p.Go(p.Route().With("signature", key, "body", ""))
	}))
}

type sizeFields map[string]*view.Addressed

// SyncSizes puts what was typed into the route. A tab with SizeFields calls it before it reads that.
func SyncSizes(p *view.Page) {
	for key, field := range *view.Local[sizeFields](p) {
		field.Sync(p, shapeKey+key)
	}
}

// SizeFields has a field for each input of the Computation that has open sizes.
func SizeFields(p *view.Page) g.Node {
	const maxFixed = 2
	source, _ := Computation(p)
	inputs, fields := view.Ask(p, query.InputSizes, source).Value, view.Local[sizeFields](p)
	if *fields == nil {
		*fields = sizeFields{}
	}
	var shown g.Group
	for _, input := range inputs.Items {
		if input.Declared != nil && !slices.Contains(input.Declared, -1) && input.Problem == "" {
			shown = append(shown, g.If(inputs.Total <= maxFixed, h.Span(h.Class("fixed-size"), view.Name(input.Key), view.Exact(input.Declared.String()), view.Tag("fixed"))))
			continue
		}
		if (*fields)[input.Key] == nil {
			(*fields)[input.Key] = &view.Addressed{}
			(*fields)[input.Key].Sync(p, shapeKey+input.Key)
		}
		shown = append(shown, h.Label(h.Class("field size-field"), view.Name(input.Key), h.Input(
			h.Type("text"), h.Placeholder(sizeHint(input)), h.Aria("label", "Sizes of "+plain.Text(input.Key)), view.Flag("invalid", input.Problem != ""),
			g.Attr("spellcheck", "false"), h.AutoComplete("off"), p.Bind(&(*fields)[input.Key].Text))),
			g.If(input.Problem != "", h.Span(h.Class("size-problem"), h.Role("status"), view.Text(input.Problem))))
	}
	return h.Div(h.Class("sizes"), shown, view.More(inputs.Total, len(inputs.Items), "input"))
}

// sizeHint is the shape that holds while nothing is typed.
func sizeHint(input query.InputSize) string {
	if len(input.Declared) == 0 {
		return "any shape"
	}
	shape := slices.Clone(input.Declared)
	if shape[0] < 0 {
		shape[0] = 1
	}
	return strings.ReplaceAll(strings.Trim(shape.String(), "[]"), "-1", "?")
}

// Shaded is the route to the graph, shaded by a measure.
func Shaded(p *view.Page, measure query.Measure) view.Route {
	return p.Route().Tab(tabID).With(shadeKey, string(measure), "view", "")
}

func (t *tab) shade() query.Measure {
	measure := query.Measure(t.Route()[shadeKey])
	if !slices.Contains([]query.Measure{query.Parameters, query.MACs, query.Activations}, measure) {
		return ""
	}
	return measure
}

// ShowsCost reports whether the graph is on screen with its controls for sizes and shading.
func ShowsCost(p *view.Page) bool {
	source := sourceOf(p)
	return p.Tab().ID == tabID && !source.Stored && (view.Local[state](p).showsCost || source.Shapes != "" || p.Route()[shadeKey] != "")
}

func (t *tab) costButton() g.Node {
	isOn := ShowsCost(t.Page)
	return g.If(!t.source.Stored, t.Button(func() {
		route := t.Route().With(shadeKey, "")
		for key := range route {
			if strings.HasPrefix(key, shapeKey) {
				route[key] = ""
			}
		}
		t.showsCost = !isOn
		t.Go(route)
	}, view.Flag("pressed", isOn), h.Class("trace"), h.Title("Type the sizes of the inputs, and shade the graph by cost"), g.Text("Cost")))
}

func (t *tab) costControls() g.Node {
	if !ShowsCost(t.Page) {
		return nil
	}
	measures := []view.Choice{
		{Label: "None"}, {Value: string(query.Parameters), Label: "Parameters"},
		{Value: string(query.MACs), Label: "Multiply-adds"}, {Value: string(query.Activations), Label: "Activations"},
	}
	return view.Toolbar(h.ID("cost-controls"), SizeFields(t.Page), view.Spacer(), g.If(t.source.Bodies != "" && t.shade() != "", view.Muted("For one run of this body.")),
		view.Muted("Shade by"), t.Segments("Shade by", string(t.shade()), measures, func(measure string) {
			t.showsCost = true
			t.Go(t.Route().With(shadeKey, measure))
		}))
}
