package graph

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func (t *tab) outputChoices() (choices []query.OutputChoice, marked []string) {
	if t.source.Signature != "" && t.source.Outputs == "" {
		return nil, nil
	}
	choices = view.Ask(t.Page, query.OutputChoices, query.GraphSource{Signature: t.source.Signature, Outputs: t.source.Outputs}).Value
	for _, choice := range choices {
		if choice.Marked {
			marked = append(marked, choice.Node)
		}
	}
	return choices, marked
}

// toggleOutput marks or unmarks a node, and shows the computation that results.
func (t *tab) toggleOutput(marked []string, node string) {
	others := slices.DeleteFunc(slices.Clone(marked), func(name string) bool { return name == node })
	if len(others) == len(marked) {
		others = append(others, node)
	}
	t.Go(t.routeTo(query.GraphSource{Signature: t.source.Signature, Outputs: strings.Join(others, ",")}))
}

func (t *tab) outputsMenu() g.Node {
	choices, marked := t.outputChoices()
	if len(choices) == 0 {
		return nil
	}
	title := g.Group{view.Muted("Outputs"), g.Text(plain.Count(len(marked), "node")), g.If(t.source.Outputs == "", view.Tag("guess"))}
	if len(marked) == 1 {
		title[1] = view.Name(marked[0])
	}
	items := g.Map(choices, func(choice query.OutputChoice) g.Node {
		return t.Button(func() { t.toggleOutput(marked, choice.Node) }, view.Flag("pressed", choice.Marked),
			view.Icon("ok"), view.Name(choice.Node), view.Muted(choice.Reason))
	})
	return h.Div(h.Class("outputs"), view.Menu(title, items, h.P(h.Class("muted"), g.Text("To mark another op, select it and press Mark as output."))))
}

// markableName is what the selected node is called as an output, or "" if it cannot be one.
func (t *tab) markableName() string {
	ref, at := t.Selection(), t.Selected()
	switch {
	case ref.Kind != query.KindNode:
		return ""
	case ref.In == "":
		return ref.Name
	case at == picture.None || t.source.Stored || t.source.Bodies != "" || t.refOf(&t.Picture.Boxes[at]) != ref:
		return ""
	case view.Ask(t.Page, query.NodeDetails, ref).Value.IsInModule:
		return ""
	}
	return t.Picture.Boxes[at].Name
}

// markButton is in the details of a node. The first mark replaces the guesses.
func (t *tab) markButton() g.Node {
	name, marked := t.markableName(), t.source.Marked()
	if name == "" || !t.Model.Format.IsTensorFlow() || strings.Contains(name, ",") {
		return nil
	}
	label := "Mark as output"
	if slices.Contains(marked, name) {
		label = "Unmark as output"
	}
	return t.Button(func() { t.toggleOutput(marked, name) }, g.Text(label))
}
