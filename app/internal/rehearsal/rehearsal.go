// Package rehearsal goes through the first views of a tiny model, and shows nothing.
//
// Chromium compiles each WebAssembly function on its first call, which would take longer than
// most models take to open. The page shares the compiled code of a worker that has rehearsed.
package rehearsal

import (
	"context"
	"embed"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
)

//go:embed model
var files embed.FS

// Run rehearses the tabs that have been added.
func Run(ctx context.Context) error {
	p, err := headless.Open(ctx, files, "model")
	if err != nil {
		return err
	}
	for _, tab := range []string{"overview", "graph", "checkpoint"} {
		p.SetRoute(view.Route{"tab": tab})
		frame, err := p.Settle(ctx)
		if err != nil {
			return err
		}
		for _, props := range frame.Props {
			if stage, isStage := props.(graph.StageProps); isStage {
				paint(stage.Viewer)
			}
		}
	}
	return nil
}

func paint(v *picture.Viewer) {
	const side = 800
	v.Resize(side, side)
	v.Picture.SVG(picture.Shot{Area: v.Area(), Zoom: v.Zoom, Selected: v.Selected()})
	v.Picture.Minimap(side, side, v.Selected(), nil)
}
