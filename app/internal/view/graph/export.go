package graph

import (
	"maps"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func (t *tab) exportMenu() g.Node {
	image := func(format, label string) g.Node {
		return t.Button(t.whenShown(func() { t.export, t.failure = format, "" }), g.Text(label))
	}
	save := func(export *query.Export[query.GraphSource], ending string) {
		view.Save(t.Page, t.stem()+ending, t.Model.Size, export, t.source)
	}
	return view.Menu(g.Text("Export"), image("svg", "SVG image"), image("png", "PNG image"),
		t.Button(func() { save(query.FrozenGraph, "-frozen.pb"); t.wasFrozen = true },
			h.Title("What the outputs need, with constants for weights"), g.Text("Frozen GraphDef")),
		t.Button(func() { save(query.PrunedGraph, "-pruned.pb") },
			h.Title("The whole graph without its training-only nodes"), g.Text("Pruned GraphDef")))
}

// stem is the model's name without the ending of a graph's file.
func (t *tab) stem() string {
	return strings.TrimSuffix(strings.TrimSuffix(t.Model.Name, ".pb"), ".pbtxt")
}

func (t *tab) fileName() string {
	part := t.source.Signature
	if t.source.Stored {
		part = t.source.Function
	}
	return view.SafeFileName(strings.TrimSuffix(t.stem()+"-"+part, "-"))
}

// frozenNote names the tensors of the frozen graph, which a converter asks for.
func (t *tab) frozenNote() g.Node {
	const maxListed = 6
	result := view.Ask(t.Page, query.FrozenEnds, t.source)
	if !result.Fresh || result.Err != nil { // the download says why
		return nil
	}
	list := func(what string, byKey map[string]string) g.Node {
		tensors := slices.SortedFunc(maps.Values(byKey), plain.CompareNaturally)
		text := strings.Join(tensors[:min(len(tensors), maxListed)], ", ")
		if len(tensors) > maxListed {
			text += " and " + plain.Number(len(tensors)-maxListed) + " more"
		}
		return g.If(len(tensors) > 0, h.Span(h.Class("frozen-ends"), view.Muted(plain.Count(len(tensors), what)), view.Mono(text),
			t.CopyButton("the "+what+" names", strings.Join(tensors, ","))))
	}
	return h.P(h.Class("note"), view.Icon("info"), h.Span(g.Text("The frozen graph has these tensors.")),
		t.Button(func() { t.wasFrozen = false }, h.Class("link"), g.Text("Dismiss")),
		list("input", result.Value.Inputs), list("output", result.Value.Outputs))
}
