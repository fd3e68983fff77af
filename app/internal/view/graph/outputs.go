package graph

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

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
	return h.Div(h.Class("outputs"), view.Menu(title, items, h.P(h.Class("muted"), g.Text("Any top-level node can be marked from its details."))))
}

// markButton is in the details of a top-level node.
func (t *tab) markButton() g.Node {
	ref := t.Selection()
	if ref.Kind != query.KindNode || ref.In != "" || strings.Contains(ref.Name, ",") {
		return nil
	}
	_, marked := t.outputChoices()
	label := "Mark as output"
	if slices.Contains(marked, ref.Name) {
		if label = "Unmark as output"; len(marked) == 1 && t.source.Outputs == "" {
			return nil // the only guess would come straight back
		}
	}
	return t.Button(func() { t.toggleOutput(marked, ref.Name) }, g.Text(label))
}
