package main

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A console is what a command runs with. Writing to it writes to standard output.
type console struct {
	ctx    context.Context // ends on an interrupt; long work on it shows a progress bar on a terminal
	out    *bufio.Writer
	colour bool
	models []*core.Model
	opened map[string]fs.FileInfo // their files on disk, as they were then

	mutex      sync.Mutex
	quietUntil time.Time // quick work shows no bar
	bar        *progressbar.ProgressBar
	stage      string
}

const barDelay = 300 * time.Millisecond

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func newConsole(ctx context.Context, out *bufio.Writer) *console {
	c := &console{ctx: ctx, opened: map[string]fs.FileInfo{}, out: out, colour: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "", quietUntil: time.Now().Add(barDelay)}
	if isTerminal(os.Stderr) {
		c.ctx = progress.Observe(ctx, c.showProgress)
	}
	return c
}

func (c *console) showProgress(update progress.Update) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Now().Before(c.quietUntil) {
		return
	}
	if c.bar == nil || c.stage != update.Stage {
		c.clearBar()
		total := update.Total
		if total == 0 {
			total = -1 // a spinner
		}
		c.stage, c.bar = update.Stage, progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(update.Stage),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish())
	}
	_ = c.bar.Set64(update.Done) // a bar that cannot be drawn is no reason to stop
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

// hideProgress makes room for other text on the terminal.
func (c *console) hideProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clearBar()
	c.quietUntil = time.Now().Add(barDelay)
}

var outputIsTerminal = sync.OnceValue(func() bool { return isTerminal(os.Stdout) })

func (c *console) Write(data []byte) (int, error) {
	if !outputIsTerminal() {
		return c.out.Write(data)
	}
	c.hideProgress()
	return os.Stdout.Write(data)
}

// printf writes to standard output. Pass a model's text through plain.Text first.
// A failed write is reported when the console closes.
func (c *console) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

// printJSON writes an answer to standard output.
func (c *console) printJSON(answer any) error { return plain.WriteJSON(c, answer) }

// note writes a line to standard error.
func (c *console) note(message string) {
	c.hideProgress()
	fmt.Fprintln(os.Stderr, "tfloupe:", plain.Text(message))
}

// A style is an SGR parameter.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// paint makes text safe for a terminal, and colours it if standard output is one.
func (c *console) paint(s style, text string) string {
	if !c.colour {
		return plain.Text(text)
	}
	return "\x1b[" + string(s) + "m" + plain.Text(text) + "\x1b[0m"
}

func (c *console) close() error {
	c.hideProgress()
	for _, model := range c.models {
		_ = model.Close() // it was only read
	}
	return c.out.Flush()
}

func printField(c *console, label, text string) {
	c.printf("%s %s\n", c.paint(faint, fmt.Sprintf("%-9s", label)), plain.Text(text))
}
