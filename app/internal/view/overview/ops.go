package overview

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/nodes"
	"github.com/tfloupe/tfloupe/core/plain"
)

type opsState struct{ wholeFile bool }

func commonOps(p *view.Page) g.Node {
	meta, state := p.Meta(), view.Local[opsState](p)
	if meta == nil {
		return nil
	}
	var signature string
	var picker g.Node
	if len(meta.Signatures) > 0 {
		if !state.wholeFile {
			signature = meta.Signatures[0]
		}
		choices := []view.Choice{{Value: meta.Signatures[0], Label: "Run by " + meta.Signatures[0]}, {Label: "Whole file"}}
		picker = p.Segments("Ops to count", signature, choices, func(value string) { state.wholeFile = value == "" })
	}
	top := view.Ask(p, query.CommonOps, signature)
	var names []string
	for _, op := range top.Value.Ops {
		names = append(names, op.Op)
	}
	var explanations map[string]string
	if len(names) > 0 {
		explanations = view.AskWhenIdle(p, query.Explanations, names).Value
	}
	count := g.If(top.Ready, view.Muted(plain.Number(len(top.Value.Ops))+" of "+plain.Count(top.Value.Types, "type")))
	return view.Section("Top ops", g.Group{count, view.Spacer(), picker}, h.Class("wide"), view.Pending(p, top),
		h.Ul(h.Class("top-ops"), g.Map(top.Value.Ops, func(op query.OpUse) g.Node {
			return h.Li(view.OpMark(op.Category),
				h.A(nodes.WithOp(p, op.Op).With("runby", signature).Href(), g.If(explanations[op.Op] != "", h.Title(explanations[op.Op])), view.Name(op.Op)),
				h.Span(h.Class("num"), g.Text(plain.Number(op.Count))), h.Span(view.Bar(float64(op.Count)/float64(top.Value.Ops[0].Count))))
		})))
}
