package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// A Page is a tab with storage of its own. Its methods wait for what they need, and end the test if
// it does not come. The test also fails on a console error or a request to another origin.
type Page struct {
	// Context is for chromedp's own actions.
	Context context.Context
	// Patience is how long a method waits.
	Patience time.Duration

	// Close closes the tab before the test ends.
	Close func()

	t T

	mutex    sync.Mutex
	origin   string
	problems []string
	expected []string
}

// Start opens the landing page of a fresh build, and waits until it can take a model.
func Start(t T) *Page {
	t.Helper()
	p := NewPage(t)
	p.Visit(Host(t, Site(t)).URL)
	p.WaitMark("tfloupe:boot")
	return p
}

// Open starts a page, opens the paths in it and waits until the model is shown.
func Open(t T, paths ...string) *Page {
	t.Helper()
	p := NewPage(t)
	p.Visit(Host(t, Site(t)).URL) // without waiting for the worker, which then skips its rehearsal
	p.Open(paths...)
	return p
}

// NewPage opens an empty tab of 1440 by 900 pixels.
func NewPage(t T) *Page {
	t.Helper()
	shared, err := chromium()
	must(t, err)
	return newPage(shared, t, chromedp.WithNewBrowserContext())
}

// NewBrowser is NewPage in a browser of its own, which keeps its caches in a folder. Close ends that browser.
func NewBrowser(t T, profile string) *Page {
	t.Helper()
	own, quit, err := launch(chromedp.UserDataDir(profile))
	quit = sync.OnceFunc(quit)
	t.Cleanup(quit)
	must(t, err)
	p := newPage(own, t)
	p.Close = quit
	return p
}

// NewTab opens an empty tab that shares p's storage and service worker.
func (p *Page) NewTab() *Page { return newPage(p.Context, p.t) }

func newPage(parent context.Context, t T, options ...chromedp.ContextOption) *Page {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	p := &Page{Context: ctx, Patience: time.Minute, Close: closeTab, t: t}
	t.Cleanup(func() {
		closeTab()
		p.reportProblems()
	})
	must(t, chromedp.Do(ctx))
	go p.watchConsole(chromedp.Console(ctx))
	must(t, chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			p.checkRequest(sent.Request.URL)
		}
	}))
	p.Resize(1440, 900)
	return p
}

// watchConsole hears the workers too, whose messages Chromium copies into the page's log.
func (p *Page) watchConsole(messages func(func(chromedp.ConsoleMessage, error) bool)) {
	for message, err := range messages {
		if err != nil {
			return
		}
		// Go prints a fatal panic as ordinary output.
		if message.IsException() || message.Type == "error" || strings.HasPrefix(message.Text, "panic: ") || strings.HasPrefix(message.Text, "fatal error: ") {
			p.note("console: " + message.Text + " " + message.URL)
		} else if Log != nil {
			fmt.Fprintln(Log, "console:", message.Text)
		}
	}
}

func (p *Page) checkRequest(address string) {
	p.mutex.Lock()
	origin := p.origin
	p.mutex.Unlock()
	if !strings.HasPrefix(address, "data:") && !strings.HasPrefix(strings.TrimPrefix(address, "blob:"), origin) {
		p.note("request to another origin: " + address)
	}
}

func (p *Page) note(problem string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.problems = append(p.problems, problem)
}

// ExpectError excuses the console errors that hold the text.
func (p *Page) ExpectError(text string) { p.expected = append(p.expected, text) }

// WaitError waits for a console error that holds the text, and excuses it.
func (p *Page) WaitError(text string) {
	p.t.Helper()
	p.ExpectError(text)
	p.until("the console error "+text, func(context.Context) bool {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		return slices.ContainsFunc(p.problems, func(problem string) bool { return strings.Contains(problem, text) })
	})
}

func (p *Page) reportProblems() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, problem := range p.problems {
		if !slices.ContainsFunc(p.expected, func(text string) bool { return strings.Contains(problem, text) }) {
			p.t.Errorf("%s", problem)
		}
	}
}

// Do runs chromedp actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, chromedp.Steps(actions...))
}

func run[R any](p *Page, action chromedp.Action[R]) R {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, p.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	must(p.t, err)
	return result
}

// Visit loads an address, whose origin becomes the only one that the page may ask for anything.
func (p *Page) Visit(address string) {
	p.t.Helper()
	p.expectOrigin(address)
	p.Do(chromedp.Navigate(address))
}

func (p *Page) expectOrigin(address string) {
	p.t.Helper()
	parsed, err := url.Parse(address)
	must(p.t, err)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.origin = parsed.Scheme + "://" + parsed.Host + "/"
}

// Reload loads the page again, and waits until it can take a model.
func (p *Page) Reload() {
	p.t.Helper()
	p.Do(chromedp.Reload())
	p.WaitMark("tfloupe:boot")
}

// Eval returns the value of a JavaScript expression, awaited if it is a promise.
// Each %s in it stands for an argument, as JSON.
func Eval[R any](p *Page, expression string, arguments ...any) R {
	p.t.Helper()
	return run(p, chromedp.Evaluate[R](script(expression, arguments), chromedp.EvalAwaitPromise))
}

// Run is Eval for a script without a result.
func (p *Page) Run(statements string, arguments ...any) {
	p.t.Helper()
	Eval[chromedp.Void](p, statements, arguments...)
}

func script(template string, arguments []any) string {
	if len(arguments) == 0 {
		return template
	}
	encoded := make([]any, len(arguments))
	for i, argument := range arguments {
		encoded[i], _ = json.Marshal(argument)
	}
	return fmt.Sprintf(template, encoded...)
}

// Wait waits until an expression, as for Eval, is truthy. One that throws is not.
func (p *Page) Wait(expression string, arguments ...any) {
	p.t.Helper()
	expression = script(expression, arguments)
	p.until(expression, func(ctx context.Context) bool {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("(async () => !!await ("+expression+"))()", chromedp.EvalAwaitPromise))
		return err == nil && holds
	})
}

func (p *Page) until(what string, holds func(context.Context) bool) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, p.Patience)
	defer cancel()
	for !holds(ctx) {
		if ctx.Err() != nil {
			p.t.Fatalf("waited in vain for %s\nThe page says:\n%.2000s", what, Eval[string](p, "document.body.innerText"))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// WaitState waits until body[data-state] is the state: empty, loading, ready or error.
func (p *Page) WaitState(state string) {
	p.t.Helper()
	p.Wait("document.body.dataset.state === %s", state)
}

// WaitMark waits until the page has recorded a performance mark.
func (p *Page) WaitMark(name string) {
	p.t.Helper()
	p.Wait("performance.getEntriesByName(%s).length", name)
}

// WaitText waits until an element that matches a CSS selector shows the text.
func (p *Page) WaitText(selector, text string) {
	p.t.Helper()
	p.Wait("[...document.querySelectorAll(%s)].some(element => element.innerText.includes(%s))", selector, text)
}

// Text is what the first match of a CSS selector shows, once there is one.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return p.Texts(selector)[0]
}

// Texts is what each match of a CSS selector shows, once there is one.
func (p *Page) Texts(selector string) (texts []string) {
	p.t.Helper()
	all := script("[...document.querySelectorAll(%s)].map(element => element.innerText ?? element.textContent)", []any{selector})
	p.until(selector, func(ctx context.Context) bool {
		texts, _ = chromedp.Run(ctx, chromedp.Evaluate[[]string](all))
		return len(texts) > 0
	})
	return texts
}

// Count is the number of matches of a CSS selector now.
func (p *Page) Count(selector string) int {
	p.t.Helper()
	return Eval[int](p, "document.querySelectorAll(%s).length", selector)
}

// Go sets the URL's fragment, as following a link would.
func (p *Page) Go(fragment string) {
	p.t.Helper()
	p.Run("location.hash = %s", fragment)
}
