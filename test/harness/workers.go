package harness

import (
	"github.com/chromedp/chromedp"
)

// InWorkers evaluates a JavaScript expression in each of the page's workers, and returns the values.
func InWorkers[R any](p *Page, expression string, arguments ...any) (values []R) {
	p.t.Helper()
	targets, err := chromedp.Targets(p.Context)
	must(p.t, err)
	for _, target := range targets {
		if target.Type == "worker" && target.BrowserContextID == chromedp.FromContext(p.Context).BrowserContextID {
			ctx, detach := chromedp.NewContext(p.Context, chromedp.WithTargetID(target.TargetID), chromedp.WithDetachOnCancel())
			must(p.t, chromedp.Do(ctx))
			values = append(values, Eval[R](&Page{Context: ctx, Patience: p.Patience, t: p.t}, expression, arguments...))
			detach()
		}
	}
	return values
}
