package extras

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/plain"
)

type assetsState struct {
	growing
	chosen string
}

func assets(p *view.Page) g.Node {
	if p.Meta() == nil || p.Model.Format.IsTensorFlow() && p.Model.Format != core.SavedModel {
		return nil
	}
	state := view.Local[assetsState](p)
	listed := view.Ask(p, query.Assets, state.window()).Value
	if listed.Total == 0 {
		return nil
	}
	shown := slices.IndexFunc(listed.Rows, func(asset query.AssetRow) bool { return asset.Filename == state.chosen })
	if shown < 0 {
		shown = slices.IndexFunc(listed.Rows, func(asset query.AssetRow) bool { return asset.IsThere })
	}
	var rows g.Group
	var start g.Node
	for i, asset := range listed.Rows {
		if !asset.IsThere {
			rows = append(rows, h.Li(h.Span(h.Class("grow"), view.Name(asset.Filename)), view.Icon("error"), view.Muted("not in assets/")))
			continue
		}
		if i == shown {
			start = preview(p, asset.Filename)
		}
		rows = append(rows, h.Li(
			p.Button(func() { state.chosen = asset.Filename }, h.Class("link grow"), view.Flag("pressed", i == shown), view.Name(asset.Filename)),
			h.Span(h.Class("num muted"), g.Text(plain.Bytes(asset.Size)))))
	}
	return view.Section("Assets", view.Muted(plain.Number(listed.Total)), h.Ul(h.Class("rows assets"), rows), state.more(p, listed.Total), start)
}

func preview(p *view.Page, filename string) g.Node {
	start := view.Ask(p, query.AssetPreview, filename)
	switch {
	case start.Err != nil || !start.Ready:
		return view.Pending(p, start)
	case !start.Value.IsText:
		return h.P(view.Muted("This asset is not text."))
	case start.Value.Text == "":
		return h.P(view.Muted("This asset is empty."))
	}
	return g.Group{view.Excerpt(start.Value.Text), g.If(!start.Value.IsWhole, h.P(view.Muted("Only its start is shown.")))}
}
