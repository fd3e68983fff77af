package health

import (
	"cmp"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/plain"
)

func selected(p *view.Page) view.Result[query.FindingDetails] {
	return view.Ask(p, query.Finding, query.FindingParams{HealthParams: params(p), Ref: p.Selection()})
}

func heading(p *view.Page, ref query.Ref) view.Heading {
	code, _, _ := strings.Cut(ref.In, " ")
	result := selected(p)
	f, head := result.Value, view.Heading{Label: "Finding", Name: cmp.Or(ref.Name, code)}
	switch {
	case f.Found && f.Ref == ref:
		head.Label, head.Name = severityNames[f.Severity], cmp.Or(f.Name, code)
		head.Under = g.Group{
			g.If(ref.Name != "", h.P(h.Class("muted"), view.Text(code))),
			h.P(h.Class("note"), view.Icon(string(f.Severity)), h.Span(view.Text(strings.TrimSuffix(f.Message, f.Advice)))),
		}
	case result.Fresh && result.Err == nil:
		head.Under = h.P(h.Class("muted"), g.Text("The checks so far have not found this in the model."))
	}
	return head
}

func details(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindFinding {
		return nil
	}
	f := selected(p).Value
	if !f.Found || f.Ref != p.Selection() {
		return nil
	}
	return g.Group{
		evidence(&f),
		g.If(f.Code == check.UnsafeOp, runs(p, f.Runs)),
		view.Section("Why it matters", nil, h.P(g.Text(f.Code.Why()))),
		view.Section("What to do", nil, h.P(h.Class("note"), view.Text(f.Advice))),
		releases(p, f.Releases),
		places(p, &f),
	}
}

func evidence(f *query.FindingDetails) g.Node {
	if len(f.Evidence) == 0 {
		return nil
	}
	title := "Paths"
	if f.Code == check.LambdaLayer {
		title = "Text in the code"
	}
	return view.Section(title, nil, h.Ul(h.Class("evidence"), g.Map(f.Evidence, func(text string) g.Node { return h.Li(view.Mono(text)) })))
}

func runs(p *view.Page, times []string) g.Node {
	const maxListed = 20
	if len(times) == 0 {
		return view.Section("Runs", nil, h.P(g.Text("Not on load, on save or on any signature.")))
	}
	return view.Section("Runs", nil, h.Ul(g.Map(times[:min(len(times), maxListed)], func(when string) g.Node {
		if key, found := strings.CutPrefix(when, "signature:"); found {
			return h.Li(h.P(g.Text("On signature "), p.Link(query.SignatureRef(key), key)))
		}
		return h.Li(g.Text("On " + when))
	})), view.More(len(times), maxListed, "signature"))
}

func releases(p *view.Page, spans []query.ReleaseSpan) g.Node {
	if len(spans) == 0 {
		return nil
	}
	judge := target(p).Release().Nearest()
	return view.Section("By release", nil, view.Facts(g.Map(spans, func(span query.ReleaseSpan) g.Node {
		label, icon, answer := span.First.String(), "error", " Lacks it"
		if span.Last != span.First {
			label += " to " + span.Last.String()
		}
		if span.Has {
			icon, answer = "ok", " Has it"
		}
		return view.Fact(label, view.Icon(icon), g.Text(answer), g.If(span.First <= judge && judge <= span.Last, view.Muted(" (target "+string(target(p))+")")))
	})))
}

func places(p *view.Page, f *query.FindingDetails) g.Node {
	if len(f.Places) == 0 {
		return nil
	}
	var items g.Group
	function, listed := "", 0
	for _, place := range f.Places {
		name := checkpoint.ShortKey(place.Ref.Name)
		if place.Ref.Kind == query.KindObject {
			name = f.Ref.Name
		}
		if place.Ref.Kind == query.KindNode || f.Code == check.DuplicateTensors {
			listed++
		}
		if place.Ref.In != function && place.Ref.In != "" {
			body := query.Place{Ref: query.FunctionRef(place.Ref.In), Meta: place.Meta}
			items = append(items, h.Li(h.A(routeTo(p, body).Href(), view.Name(place.Ref.In))))
		}
		function = place.Ref.In
		items = append(items, h.Li(g.If(function != "", h.Class("within")), h.A(routeTo(p, place).Href(), view.Name(name))))
	}
	rest := view.More(f.Count, listed, "place")
	if f.Op != "" && f.Count > 1 {
		rest = h.A(allNodes(p, f.FindingRow).Href(), g.Text("Show all "+plain.Number(f.Count)+" in Nodes"))
	}
	return view.Section("Places", view.Muted(plain.Number(f.Count+len(f.Places)-listed)), h.Ul(h.Class("places"), items), rest)
}
