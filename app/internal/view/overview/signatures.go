package overview

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func signatures(p *view.Page) g.Node {
	meta := p.Meta()
	if meta == nil || len(meta.Signatures) == 0 {
		return nil
	}
	brief, count := view.Ask(p, query.Brief, query.None{}), plain.Number(len(meta.Signatures))
	if brief.Value.Internal > 0 {
		count += ", and " + plain.Number(brief.Value.Internal) + " internal"
	}
	head := func(class, title string) g.Node { return h.Th(h.Class(class), g.Text(title)) }
	shapeLetters, dtypeLetters := 0, 0
	for _, signature := range brief.Value.Signatures {
		for _, port := range signature.Ports {
			shapeLetters, dtypeLetters = max(shapeLetters, len(port.Shape)), max(dtypeLetters, len(port.DType))
		}
	}
	fitted := func(title string, letters int) g.Node {
		const fewest, most, padding = 8, 30, 16 // past the most, the cells wrap
		return h.Th(view.Style("width:"+strconv.Itoa(view.ExactWidth(min(max(letters, fewest), most))+padding)+"px"), g.Text(title))
	}
	return view.Section("Signatures", view.Muted(count), h.Class("wide"), view.Pending(p, brief),
		h.Table(h.Class("brief"),
			h.THead(h.Tr(head("signature", "Signature"), h.Th(h.Class("side"), h.Span(h.Class("unseen"), g.Text("Direction"))),
				head("key", "Key"), fitted("Dtype", dtypeLetters), fitted("Shape", shapeLetters), head("tensor", "Tensor name"))),
			g.Map(brief.Value.Signatures, func(signature query.BriefSignature) g.Node { return signatureRows(p, signature) })),
		g.Map(brief.Value.Examples, func(example query.BriefExample) g.Node {
			return h.P(h.Class("note"), view.Icon("info"), h.Span(
				h.A(p.Route().Tab("signatures").Select(example.Input).Href(), view.Mono(example.Input.Name)),
				view.Text(" of "+example.Input.In+" takes serialized "+example.Class+" records, with "+plain.Count(example.Features, "feature")+".")))
		}),
		g.If(brief.Ready, view.More(len(meta.Signatures), len(brief.Value.Signatures), "signature")))
}

func signatureRows(p *view.Page, signature query.BriefSignature) g.Node {
	ref := query.SignatureRef(signature.Key)
	inTab := p.Route().Tab("signatures").Select(ref).Href()
	var rows g.Group
	for _, port := range signature.Ports {
		side := map[query.Kind]string{query.KindInput: "in", query.KindOutput: "out"}[port.Ref.Kind]
		rows = append(rows, h.Tr(g.If(port.Ref == p.Selection(), h.Class("selected")),
			h.Td(h.Class("side muted"), g.Text(side)), h.Td(h.Class("key"), p.Link(port.Ref, port.Ref.Name)),
			h.Td(h.Class("dtype"), view.Exact(port.DType)), h.Td(h.Class("shape"), view.Exact(port.Shape)),
			h.Td(h.Class("tensor"), p.Copyable("the tensor name", port.Tensor))))
	}
	if left := signature.PortCount - len(signature.Ports); left > 0 {
		rows = append(rows, h.Tr(h.Td(h.Class("more"), h.ColSpan("5"), h.A(inTab, g.Text("and "+plain.Count(left, "more port"))))))
	}
	// The name has a row of its own, of no height, so that narrow screens can stack the rows.
	name := h.Tr(h.Class("named"), h.Th(h.Scope("rowgroup"), h.RowSpan(strconv.Itoa(len(rows)+1)),
		p.Link(ref, signature.Key), h.A(h.Class("calling"), inTab, g.Text("Calling code"))))
	return h.TBody(g.If(ref == p.Selection(), h.Class("selected")), name, rows)
}
