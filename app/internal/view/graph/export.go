package graph

import (
	"maps"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func (t *tab) exportMenu() g.Node {
	image := func(format, label string) g.Node {
		return t.Button(whenShown(t.Viewer, func(*picture.Viewer) { t.export, t.failure = format, "" }), g.Text(label))
	}
	outputs := "the signature needs"
	if t.source.Outputs != "" {
		outputs = "the marked outputs need"
	} else if t.source.Signature == "" {
		outputs = "the guessed outputs need"
	}
	graphDef := func(label, ending, effect string, params query.FreezeParams) g.Node {
		if !t.Model.Format.IsTensorFlow() {
			return nil
		}
		params.Signature, params.Outputs = t.source.Signature, t.source.Outputs
		size := t.Model.Size
		if params.KeepVariables {
			size = 0
		}
		return t.Button(func() { view.Save(t.Page, t.stem()+ending, size, query.FrozenGraph, params); t.saved = &params },
			h.Class("export-choice"), g.Text(label), view.Muted(effect))
	}
	return view.Menu(g.Text("Export"), image("svg", "SVG image"), image("png", "PNG image"),
		graphDef("Frozen GraphDef", "-frozen.pb", "Only the nodes that "+outputs+". Variables become constants.", query.FreezeParams{}),
		graphDef("Frozen and folded GraphDef", "-folded.pb", "The same, with ops on constants computed in advance, as OpenCV needs.", query.FreezeParams{Fold: true}),
		graphDef("Pruned GraphDef", "-pruned.pb", "Removes gradients, optimizers, savers and all else but what "+outputs+". Variables stay, without their values.",
			query.FreezeParams{KeepVariables: true}))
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
	result := view.Ask(t.Page, query.FrozenEnds, *t.saved)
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
	return h.P(h.Class("note"), view.Icon("info"), h.Span(g.Text("The saved graph has these tensors.")),
		t.Button(func() { t.saved = nil }, h.Class("link"), g.Text("Dismiss")),
		list("input", result.Value.Inputs), list("output", result.Value.Outputs),
		g.Map(result.Value.Notes("export the folded GraphDef"), func(note string) g.Node { return h.Span(h.Class("frozen-note"), view.Text(note)) }))
}
