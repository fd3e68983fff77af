package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"github.com/tfloupe/tfloupe/test/harness"
)

//go:embed stopwatch.js
var stopwatch string

// rest lets the page finish one thing before the next is timed.
const rest = 300 * time.Millisecond

// measure opens a model in a new tab, and uses it as a person would.
func measure(t harness.T, address, model string, isEarly bool) figures {
	p := harness.NewPage(t)
	defer p.Close()
	p.Patience = 5 * time.Minute
	harness.Call(p, css.Disable, cdp.Empty{}) // it would report every change of style to the driver
	p.Visit(address)
	p.Run(stopwatch)
	result := figures{}
	if !isEarly {
		p.WaitMark("tfloupe:boot")
		p.Wait("navigator.serviceWorker.controller")
		p.Settle(rest)
		result[boot] = harness.Eval[float64](p, `performance.getEntriesByName("tfloupe:boot")[0].startTime`)
		result.noteMemory(p, idleMemory, "VmRSS:")
		p.Run("stopwatch.longestTask = 0")
	}

	tab := mainTab(model)
	p.Run("void (window.timing = stopwatch.opening(%s))", tab)
	p.Choose(model)
	times := harness.Eval[[2]float64](p, "timing")
	result[firstView], result[graphShown] = times[0], times[1]
	p.Wait(`!document.querySelector("#data-check") || document.querySelector("#data-check > svg, #data-check > .data-check")`) // no sweep runs
	p.Settle(rest)

	if tab == "Graph" && walkToScope(p) {
		result[openScope] = timed(p, "keydown", `stopwatch.mark("tfloupe:graph")`, func() { p.Press("Enter") })
	}
	if tab == "Graph" {
		p.Settle(rest)
		result[panDrops] = harness.Eval[float64](p, "stopwatch.pan()")
	}
	result[firstSearch] = timeSearch(p, "kernel")
	result[nextSearch] = timeSearch(p, "_1")
	result[scrollDrops] = scrollLongList(p, tab)

	// A small checkpoint has been swept unasked, too quickly for a rate.
	var dataMB float64
	if p.Count("#data-check button") > 0 {
		dataMB = harness.Eval[float64](p, "stopwatch.shards().reduce((sum, {size}) => sum + size, 0) / 1e6")
		const finished = `stopwatch.painted(() => document.querySelector("#data-check > svg"))`
		result[sweepRate] = 1000 * dataMB / timed(p, "click", finished, func() { p.ClickOn("#data-check button") })
	}
	result[longestTask] = harness.Eval[float64](p, "stopwatch.longestTask")
	result.noteMemory(p, peakMemory, "VmHWM:")
	if dataMB > 0 {
		result[bareRate] = 1000 * dataMB / harness.Eval[float64](p, "stopwatch.bareRead()")
	}
	return result
}

// mainTab is the one that shows the graph, or else the tensors.
func mainTab(model string) string {
	has := func(pattern string) bool {
		matches, _ := filepath.Glob(filepath.Join(model, pattern)) // the patterns are well formed
		return len(matches) > 0
	}
	switch {
	case has("*.weights.h5"):
		return "Weights"
	case (has("*.pb") || has("*.keras") || has("*.h5") || has("*.tflite")) && !strings.HasPrefix(filepath.Base(model), "keys"):
		return "Graph"
	}
	return "Checkpoint"
}

// reopen gives the page's memory after each of twenty openings of a model, without the browser's garbage.
func reopen(t harness.T, address, model string) (megabytes []float64) {
	p := harness.NewPage(t)
	defer p.Close()
	p.Visit(address + "#tab=graph")
	for range 20 {
		p.Run(`performance.clearMarks("tfloupe:graph")`)
		p.Choose(model)
		p.WaitMark("tfloupe:graph")
		p.Settle(rest)
		harness.Call(p, heapprofiler.CollectGarbage, cdp.Empty{})
		p.Settle(rest)
		now := figures{}
		now.noteMemory(p, idleMemory, "VmRSS:")
		megabytes = append(megabytes, now[idleMemory])
	}
	return megabytes
}

// timed is the milliseconds from the event that act causes to the time that a promise gives.
func timed(p *harness.Page, event, promise string, act func()) float64 {
	p.Settle(rest)
	p.Run("void (window.timing = stopwatch.after(%s, () => "+promise+"))", event)
	act()
	return harness.Eval[float64](p, "timing")
}

// walkToScope moves the graph's cursor down to a closed scope, if there is one near the top.
func walkToScope(p *harness.Page) bool {
	p.Run(`document.getElementById("stage").focus()`)
	for range 8 {
		p.Press("ArrowDown")
		p.Settle(rest / 3)
		if strings.HasPrefix(p.Text("#stage-voice"), "Closed scope") {
			return true
		}
	}
	return false
}

// scrollLongList scrolls the nodes of a model that has shown its graph, and otherwise its keys, flat.
func scrollLongList(p *harness.Page, shown string) (dropped float64) {
	p.Press("Escape")
	if shown == "Graph" {
		p.Click("tab", "Nodes")
	} else {
		p.ClickText("Flat")
	}
	p.Wait(`document.querySelector(".list-rows [role=row]") && !document.querySelector("[data-waiting]")`)
	p.Settle(rest)
	return harness.Eval[float64](p, "stopwatch.scroll()")
}

func timeSearch(p *harness.Page, text string) float64 {
	p.Run(`document.getElementById("search").focus(); document.getElementById("search").select()`)
	p.Press("Backspace")
	const answered = `stopwatch.painted(() => document.querySelector(".hits [role=option]") || document.querySelector(".hits")?.textContent.includes("Nothing"))`
	return timed(p, "input", answered, func() { harness.Call(p, input.InsertText, input.InsertTextParams{Text: text}) })
}

// noteMemory reads a line of the status of the page's process, which holds its workers too, and is
// the largest renderer. Only Linux has such a status.
func (f figures) noteMemory(p *harness.Page, c column, label string) {
	running, _ := chromedp.CallBrowser(p.Context, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, process := range running.ProcessInfo {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.ID))
		_, line, _ := strings.Cut(string(status), label)
		var kibibytes float64
		if _, err := fmt.Sscan(line, &kibibytes); err == nil && process.Type == "renderer" {
			f[c] = max(f[c], kibibytes*1024/1e6)
		}
	}
}
