package harness

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Log gets the console messages that are no errors, if it is set.
var Log io.Writer

// Resize sets the size of the window's contents.
func (p *Page) Resize(width, height int) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(int64(width), int64(height)))
}

// Dark makes the system's theme dark.
func (p *Page) Dark() {
	p.t.Helper()
	Call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	})
}

// Settle waits until the markup has stayed the same for a moment. A test should wait for what it
// expects instead; this is for pictures.
func (p *Page) Settle(moment time.Duration) {
	p.t.Helper()
	last, since := "", time.Now()
	p.until("the page to settle", func(ctx context.Context) bool {
		if markup, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.outerHTML")); markup != last {
			last, since = markup, time.Now()
		}
		return time.Since(since) > moment
	})
}

// Screenshot writes what the window shows as a PNG file.
func (p *Page) Screenshot(file string) {
	p.t.Helper()
	must(p.t, os.WriteFile(file, run(p, chromedp.CaptureScreenshot()), 0o644))
}
