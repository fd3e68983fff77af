package health

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() { view.Add(view.CodeNotes, 10, obstacles) }

// obstacles says above the calling code why it may not run.
func obstacles(p *view.Page) g.Node {
	return g.Map(summary(p).Value.Obstacles, func(group query.FindingGroup) g.Node {
		first, more := group.First, ""
		if group.Count > 1 {
			more = " Health lists " + plain.Number(group.Count-1) + " more like it."
		}
		return h.P(h.Class("note"), view.Icon(string(first.Severity)), h.Span(h.Strong(g.Text("This code may not run as it is: ")),
			h.A(p.To(first.Ref).Href(), g.Text(first.Code.Title())), view.Text(". "+first.Message+more)))
	})
}
