//go:build js && wasm

package app

import (
	"encoding/json"
	"time"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/fault"
)

// A rehearsal views the example model off screen while the user is still looking for theirs.
// Browsers compile each WebAssembly function on its first call, which would otherwise slow the first model.
type rehearsal struct {
	view.Host // for preferences
	page      *view.Page
	routes    []string
	isOver    func() bool
}

func (o *opener) rehearse(example browser.Source) {
	w := o.spare
	if w == nil {
		return
	}
	r := &rehearsal{Host: o, isOver: func() bool { return o.spare != w }, routes: []string{
		"tab=overview", "tab=graph", "tab=graph&kind=node&name=serving_default_image", "tab=signatures", "tab=nodes", "tab=checkpoint",
	}}
	r.page = view.NewPage(r)
	w.Mount("", example)
	w.Ask(query.Open.Name, openRequest(example.Root()), nil, func(answer []byte, failure *fault.Error) {
		var summary query.Summary
		if failure == nil && json.Unmarshal(answer, &summary) == nil {
			r.page.Show(&summary, w)
			go r.run()
		}
	})
}

func (r *rehearsal) run() {
	for _, route := range r.routes {
		r.page.SetRoute(view.ParseRoute(route))
		for isWaiting := true; isWaiting && !r.isOver(); time.Sleep(20 * time.Millisecond) {
			isWaiting = r.page.Render().Waiting
		}
	}
}

// These keep the rehearsal from showing.

func (*rehearsal) Refresh()                 {}
func (*rehearsal) SetFragment(string, bool) {}
func (*rehearsal) Focus(string)             {}
