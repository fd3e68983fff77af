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
	return view.Section("Signatures", view.Muted(count), h.Class("wide"), view.Pending(p, brief),
		h.Table(h.Class("brief"),
			h.THead(h.Tr(head("signature", "Signature"), h.Th(h.Class("side"), h.Span(h.Class("unseen"), g.Text("Direction"))),
				head("key", "Key"), head("dtype", "Dtype"), head("shape", "Shape"), head("tensor", "Tensor name"))),
			g.Map(brief.Value.Signatures, func(signature query.BriefSignature) g.Node { return signatureRows(p, signature) })),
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
			h.Td(h.Class("dtype"), view.Name(port.DType)), h.Td(h.Class("shape"), view.Name(port.Shape)),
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
