// Package rehearsal goes through the first views of three small models, and shows nothing.
//
// Chromium compiles each WebAssembly function on its first call, and again once it is hot, which
// takes longer than most models take to open. All threads share what one of them had compiled.
package rehearsal

import (
	"context"
	"embed"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
	"github.com/tfloupe/tfloupe/core/progress"
)

//go:embed model model.keras
var files embed.FS

// Run rehearses the tabs that have been added.
func Run(ctx context.Context) error {
	if err := visit(ctx, files, "model", "overview", "graph", "checkpoint"); err != nil {
		return err
	}
	if err := visit(ctx, files, "model.keras", "overview", "graph"); err != nil {
		return err
	}
	return visit(ctx, fstest.MapFS{"chain.pb": {Data: chain()}}, "chain.pb", "overview", "graph")
}

func visit(ctx context.Context, fsys fs.FS, path string, tabs ...string) error {
	p, err := headless.Open(ctx, fsys, path)
	if err != nil {
		return err
	}
	for _, tab := range tabs {
		p.SetRoute(view.Route{"tab": tab})
		stage, err := show(ctx, p)
		if err == nil && stage != nil && slices.ContainsFunc(stage.Viewer.Picture.Boxes, isClosed) {
			stage.OnClick(slices.IndexFunc(stage.Viewer.Picture.Boxes, isClosed), picture.None, false)
			_, err = show(ctx, p)
		}
		if err != nil {
			return err
		}
	}
	_, err = query.Search.Answer(ctx, p.Scope(), "de")
	return err
}

func isClosed(box picture.Box) bool { return box.Kind == picture.Closed }

// show renders the page and paints its graph, if it has one.
func show(ctx context.Context, p *headless.Page) (*graph.StageProps, error) {
	const side = 800
	if err := progress.Start(ctx, "Rehearsing", 1).Add(1); err != nil {
		return nil, err
	}
	frame, err := p.Settle(ctx)
	if err != nil {
		return nil, err
	}
	for _, props := range frame.Props {
		if stage, isStage := props.(graph.StageProps); isStage && stage.Viewer.Picture != nil {
			v := stage.Viewer
			v.Resize(side, side)
			v.Picture.SVG(picture.Shot{Area: v.Area(), Zoom: v.Zoom, Selected: v.Selected()})
			v.Picture.Minimap(side, side, v.Selected(), nil)
			return &stage, nil
		}
	}
	return nil, nil
}
