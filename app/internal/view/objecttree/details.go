package objecttree

import (
	"cmp"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/plain"
)

// described is the last answer about the selection, for Enter to follow.
type described struct{ query.ObjectFacts }

func heading(p *view.Page, ref query.Ref) view.Heading {
	facts := view.Ask(p, query.ObjectDetails, ref).Value
	if view.Local[described](p).ObjectFacts = facts; facts.Ref.IsZero() {
		return view.Heading{Label: "Object", Name: "object " + ref.Name}
	}
	return view.Heading{Label: "Object", Name: facts.Path, Under: h.P(h.Class("muted"), view.Text(strings.TrimSpace(facts.Kind+" "+facts.Value)))}
}

func details(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindObject {
		return nil
	}
	facts := view.Ask(p, query.ObjectDetails, p.Selection()).Value
	if facts.Ref.IsZero() {
		return nil // the Linked section reports an object that is not there
	}
	traces := make(g.Group, len(facts.Traces.Items))
	for i, each := range facts.Traces.Items {
		title := "Trace"
		if facts.Traces.Total > 1 {
			title += " " + strconv.Itoa(i+1) + " of " + plain.Number(facts.Traces.Total)
		}
		traces[i] = trace(p, title, each)
	}
	return g.Group{
		g.If(facts.Damage != "", h.Section(h.P(h.Class("note"), view.Icon("error"), h.Span(view.Text(facts.Damage))))),
		g.If(facts.IsFunction && facts.Traces.Total == 0, h.Section(h.P(h.Class("note"), view.Icon("warning"),
			g.Text("It was never called before the model was saved, so it has no trace and cannot be called after loading.")))),
		traces, g.If(facts.Traces.Total > len(traces), h.Section(view.More(facts.Traces.Total, len(traces), "trace"))),
		about(p, facts),
		links(p, "Checkpoint keys", "key", facts.Keys), links(p, "Slots", "slot", facts.Slots),
		links(p, "Captured by", "function", facts.CapturedBy), links(p, "Also reached as", "path", facts.OtherPaths),
	}
}

func about(p *view.Page, facts query.ObjectFacts) g.Node {
	trainable := map[link.Trainable]string{link.TrainableYes: "Yes", link.TrainableNo: "No"}[facts.Trainable]
	nameLabel := "Name"
	if facts.Kind == "asset" {
		nameLabel = "File"
	}
	return view.Section("Object", nil, view.Facts(
		g.If(facts.OwnName != "", view.Fact(nameLabel, view.Mono(facts.OwnName))),
		g.If(facts.Class != "", view.Fact("Identifier", view.Mono(facts.Class))),
		g.If(trainable != "", view.Fact("Trainable", g.Text(trainable))),
		g.If(facts.SlotOf.Name != "", view.Fact("Slot of", linkTo(p, facts.SlotOf))),
		g.If(facts.Node.Name != "", view.Fact("Node", linkTo(p, facts.Node), view.Muted(facts.Node.Remark))),
		view.Fact("Id", g.Text(facts.Ref.Name))))
}

func linkTo(p *view.Page, to query.ObjectLink) g.Node {
	if to.Ref.IsZero() {
		return view.Name(to.Name)
	}
	return p.Link(to.Ref, to.Name)
}

func links(p *view.Page, title, noun string, all query.Some[query.ObjectLink]) g.Node {
	return g.If(all.Total > 0, view.Section(title, view.Muted(plain.Number(all.Total)), linkList(p, noun, all)))
}

func linkList(p *view.Page, noun string, all query.Some[query.ObjectLink]) g.Node {
	return g.Group{h.Ul(h.Class("pairs"), g.Map(all.Items, func(to query.ObjectLink) g.Node {
		return h.Li(linkTo(p, to), g.If(to.Remark != "", h.Span(h.Class("muted num"), view.Mono(to.Remark))))
	})), view.More(all.Total, len(all.Items), noun)}
}

func trace(p *view.Page, title string, facts query.TraceFacts) g.Node {
	part := func(title string, count int, content g.Node) g.Node {
		return g.If(count > 0, g.Group{h.H3(view.Text(title)), content})
	}
	return view.Section(title, nil, h.Class("trace"), linkList(p, "function", query.Some[query.ObjectLink]{Items: []query.ObjectLink{facts.Function}, Total: 1}),
		part("Tensor arguments", facts.Tensors.Total, settings(facts.Tensors)),
		part("Fixed when it was traced: a call must pass exactly these values", facts.Baked.Total, settings(facts.Baked)),
		part(strings.TrimSuffix("Result: "+facts.ResultType, ": "), facts.Results.Total, settings(facts.Results)),
		part("Captures "+plain.Count(facts.Captures.Total, "object"), facts.Captures.Total, linkList(p, "object", facts.Captures)))
}

func settings(all query.Some[query.Setting]) g.Node {
	return g.Group{view.Facts(g.Map(all.Items, func(setting query.Setting) g.Node {
		return view.Fact(cmp.Or(setting.Name, "value"), view.Mono(setting.Value))
	})), view.More(all.Total, len(all.Items), "item")}
}
