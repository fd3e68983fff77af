// Package rehearsal goes through the first views of two small models, and shows nothing.
//
// Chromium compiles each WebAssembly function on its first call, and again once it is hot, which
// takes longer than most models take to open. All threads share what one of them had compiled.
package rehearsal

import (
	"context"
	"embed"
	"io/fs"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
	"github.com/tfloupe/tfloupe/core/progress"
)

//go:embed model
var files embed.FS

// Run rehearses the tabs that have been added.
func Run(ctx context.Context) error {
	if err := visit(ctx, files, "model", "overview", "graph", "checkpoint"); err != nil {
		return err
	}
	return visit(ctx, fstest.MapFS{"chain.pb": {Data: chain()}}, "chain.pb", "overview", "graph")
}

func visit(ctx context.Context, fsys fs.FS, path string, tabs ...string) error {
	p, err := headless.Open(ctx, fsys, path)
	if err != nil {
		return err
	}
	meter := progress.Start(ctx, "Rehearsing", int64(len(tabs)))
	for _, tab := range tabs {
		if err := meter.Add(1); err != nil {
			return err
		}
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
