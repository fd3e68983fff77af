package rehearsal

import (
	"context"
	"errors"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/app/internal/query"
	_ "github.com/tfloupe/tfloupe/app/internal/view/checkpoint"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	"github.com/tfloupe/tfloupe/core/progress"
)

func TestTheRehearsalRunsUntilItIsInterrupted(t *testing.T) {
	if err := Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if err := Run(progress.Observe(ctx, func(progress.Update) { interrupt() })); !errors.Is(err, context.Canceled) {
		t.Errorf("it ended with %v", err)
	}
}

func TestTheChainIsDrawnWithItsShapes(t *testing.T) {
	p, err := headless.Open(t.Context(), fstest.MapFS{"chain.pb": {Data: chain()}}, "chain.pb")
	if err != nil {
		t.Fatal(err)
	}
	drawing, err := query.Draw.Answer(t.Context(), p.Scope(), query.DrawParams{})
	if err != nil {
		t.Fatal(err)
	}
	boxes := drawing.Picture.Boxes
	if last := boxes[len(boxes)-2]; drawing.Nodes != 3*2000+2 || len(last.Labels) != 1 || last.Labels[0].Text != "[2, 2]" {
		t.Errorf("%d nodes, which end in %+v", drawing.Nodes, last)
	}
}
