package view

import (
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A recorder answers only when it is told to.
type recorder struct {
	Host
	Worker
	sent      []string
	answer    map[string]func([]byte, *fault.Error)
	refreshes int
}

func (r *recorder) Refresh() { r.refreshes++ }

func (r *recorder) Ask(name string, _ []byte, _ func(progress.Update), onAnswer func([]byte, *fault.Error)) func() {
	r.sent, r.answer[name] = append(r.sent, name), onAnswer
	return func() {}
}

func TestIdleWorkWaitsUntilTheOtherAnswersAreOnScreen(t *testing.T) {
	r := &recorder{answer: map[string]func([]byte, *fault.Error){}}
	p := NewPage(r)
	p.Show(&query.Summary{Main: -1}, r, false)
	named := func(name string) *query.Query[int, int] { return &query.Query[int, int]{Name: name} }
	render := func(wantSent ...string) {
		t.Helper()
		AskWhenIdle(p, named("both"), 0)
		Ask(p, named("both"), 0)
		AskWhenIdle(p, named("first idle"), 0)
		AskWhenIdle(p, named("second idle"), 0)
		if isWaiting := p.sendAsks(); !isWaiting || !slices.Equal(r.sent, wantSent) {
			t.Fatalf("waiting is %v after sending %q, want %q", isWaiting, r.sent, wantSent)
		}
	}
	render("both")
	render("both")
	r.answer["both"]([]byte("1"), nil)
	r.refreshes = 0
	if render("both"); r.refreshes == 0 {
		t.Error("no further render is due")
	}
	render("both", "second idle", "first idle")
}
