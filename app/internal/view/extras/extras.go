// Package extras shows what a SavedModel's optional files hold: Keras layers, assets, the
// fingerprint and source lines.
package extras

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	view.Add(view.OverviewCards, 50, ofSavedModel(layers))
	view.Add(view.OverviewCards, 60, assets)
	view.Add(view.OverviewCards, 70, ofSavedModel(fingerprint))
	view.Add(view.PanelSections, 5, ofSavedModel(layerConfig))
	view.Add(view.PanelSections, 60, source)
}

func ofSavedModel(render func(*view.Page) g.Node) func(*view.Page) g.Node {
	return func(p *view.Page) g.Node {
		if p.Model.Format != core.SavedModel {
			return nil
		}
		return render(p)
	}
}

// A growing list starts short, and gets longer on request.
type growing struct{ extra int }

const firstRows, moreRows = 12, 200

func (l *growing) window() query.Window { return query.Window{Count: firstRows + l.extra} }

func (l *growing) more(p *view.Page, total int) g.Node {
	left := total - l.window().Count
	return g.If(left > 0, p.Button(func() { l.extra += moreRows }, h.Class("link show-more"), g.Text("Show "+plain.Number(min(left, moreRows))+" more")))
}

func fingerprint(p *view.Page) g.Node {
	hashes := view.Ask(p, query.Fingerprint, query.None{})
	if len(hashes.Value) == 0 && hashes.Err == nil {
		return nil
	}
	return view.Section("Fingerprint", view.Muted("as stored, not checked"), view.Pending(p, hashes),
		view.Facts(g.Map(hashes.Value, func(hash query.Hash) g.Node { return view.Fact(hash.Of, p.Copyable(hash.Of, hash.Value)) })))
}
