package extras

import (
	"cmp"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

type layersState struct{ growing }

func layers(p *view.Page) g.Node {
	state := view.Local[layersState](p)
	rows := view.Ask(p, query.KerasLayers, state.window())
	if rows.Err != nil {
		return view.Section("Keras layers", nil, h.Class("wide"), view.Failure(rows.Err))
	}
	if rows.Value.Total == 0 {
		return nil
	}
	return view.Section("Keras layers", view.Muted(plain.Number(rows.Value.Total)), h.Class("wide"),
		h.Table(h.Class("layers"), h.THead(h.Tr(h.Th(g.Text("Name")), h.Th(g.Text("Class")), h.Th(g.Text("Configuration")))),
			h.TBody(g.Map(rows.Value.Rows, func(layer query.LayerRow) g.Node {
				return h.Tr(g.If(layer.Ref == p.Selection(), h.Class("selected")),
					h.Td(h.A(p.Route().Select(layer.Ref).Href(), view.Name(cmp.Or(layer.Name, "object "+layer.Ref.Name)))),
					h.Td(view.Name(layer.Class)), h.Td(h.Class("muted"), view.Mono(layer.Settings)))
			}))),
		state.more(p, rows.Value.Total))
}

func layerConfig(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindObject {
		return nil
	}
	config := view.Ask(p, query.KerasConfig, p.Selection().Object()).Value
	if config.Class == "" {
		return nil
	}
	return view.Section("Keras configuration", view.Mono(config.Class), h.Class("layer-config"),
		view.Facts(g.Map(config.Settings, func(setting query.Setting) g.Node { return view.Fact(setting.Name, view.Mono(setting.Value)) })))
}
