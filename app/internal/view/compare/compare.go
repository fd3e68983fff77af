// Package compare is the tab that compares the open model with a second one.
package compare

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

const listID = "differences"

// What the tab can show besides the differences.
const everything, onGraph = "everything", "graph"

func init() {
	view.AddTab(view.Tab{
		ID: "compare", Title: "Compare", Number: 8, HomeOf: []query.Kind{query.KindDifference},
		Keys:   []view.Key{{Keys: "↑ ↓", Does: "Row"}, {Keys: "N P", Does: "Next, previous"}, {Keys: "X", Does: "Swap sides"}, {Keys: "← →", Does: "Fold"}},
		Render: render, Status: func(p *view.Page) string { return view.Local[state](p).status },
	})
	view.Describe(query.KindDifference, heading)
	view.Add(view.PanelSections, 1, details)
}

type state struct {
	choice
	show   string // "" for the differences, or one of the others
	typed  string
	status string
	comparison
}

// A comparison is what is forgotten when another pair is compared.
type comparison struct {
	stage    query.DiffStage
	paused   bool
	toggled  map[string]bool
	revealed query.Ref // the last selection whose group was opened
	canvas   canvas
}

func render(p *view.Page) g.Node {
	s := view.Local[state](p)
	notice := s.follow(p)
	content := invitation(p, s, notice)
	if s.other != nil {
		content = s.render(p, notice)
	}
	return h.Div(h.Class("compare"), h.Data("slot", query.OtherSlot), content, fileInputs())
}

func (s *state) render(p *view.Page, notice g.Node) g.Node {
	if s.stage.Pairing != s.pairing {
		s.comparison = comparison{stage: query.DiffStage{Pairing: s.pairing}, toggled: map[string]bool{}}
		p.ScrollToTop(listID)
	}
	running := s.compareValues(p)
	found := view.Ask(p, query.Differences, query.DifferencesParams{
		DiffStage: s.stage, Everything: s.show == everything, Typed: s.typed, Toggled: s.toggled, Window: p.Window(listID), Selected: p.Selection(),
	})
	list := found.Value
	if !found.Ready || list.Pairing != s.pairing {
		s.status = ""
		return g.Group{s.toolbar(p), notice, h.Div(h.Class("compare-verdict"), view.Pending(p, found))}
	}
	isHidden := found.Fresh && list.Hidden != "" && s.revealed != p.Selection() && s.typed == ""
	if isHidden {
		s.toggled[list.Hidden] = true
		p.Refresh()
	}
	if found.Fresh {
		s.revealed = p.Selection()
	}
	if s.status = status(list); s.show == onGraph {
		return g.Group{s.toolbar(p), notice, verdict(list.Verdict, s.progress(p, list, running)), s.renderGraph(p)}
	}
	step := func(label, key string, ref query.Ref) g.Node {
		return p.Button(func() { p.Go(p.Route().Select(ref)) }, g.Attr("hidden"), g.If(ref.IsZero(), h.Disabled()), view.Shortcut(key), g.Text(label))
	}
	return g.Group{
		s.toolbar(p), notice, verdict(list.Verdict, s.progress(p, list, running)),
		view.RenderList(p, s.list(p), list.Rows, found.Fresh && !isHidden, s.row),
		step("Next difference", "n", list.Next), step("Previous difference", "p", list.Previous),
	}
}

// compareValues keeps the values being compared, and moves the stage on now and then.
func (s *state) compareValues(p *view.Page) progress.Update {
	const steps, pausedStep, lastStep = 20, -1, -2
	if s.paused {
		s.stage.Step = pausedStep
		return progress.Update{}
	}
	run := view.Ask(p, query.CompareValues, s.pairing)
	if run.Fresh {
		s.stage.Step = lastStep
	} else if run.Progress.Stage == diff.Stage {
		s.stage.Step = int(run.Progress.Done / (run.Progress.Total/steps + 1))
	}
	return run.Progress
}

func (s *state) progress(p *view.Page, list query.DifferenceList, running progress.Update) g.Node {
	switch {
	case list.Finished:
		return nil
	case s.paused:
		return h.Div(h.Class("progress"), view.Muted("Stopped after "+plain.Bytes(list.DoneBytes)+" of "+plain.Bytes(list.TotalBytes)+" of values"),
			p.Button(func() { s.paused, s.stage.Step = false, 0 }, g.Text("Resume")))
	case running.Stage == "":
		running = progress.Update{Stage: diff.Stage, Done: list.DoneBytes, Total: list.TotalBytes}
	}
	return p.Progress(running, func() { s.paused = true })
}

func status(list query.DifferenceList) string {
	switch {
	case !list.Finished:
		return "Not all values are compared yet"
	case list.TotalBytes == 0: // or they were paired across conversion, which counts no bytes
		return ""
	}
	return plain.Bytes(list.TotalBytes) + " of values compared"
}

func (s *state) toolbar(p *view.Page) g.Node {
	names, other := s.names(p), s.otherSide()
	sides := [2]g.Node{sideLabel(1-other, names[1-other], "The open model"), s.otherPicker(p, names[other])}
	if s.pairing.Swapped {
		sides[0], sides[1] = sides[1], sides[0]
	}
	views := []view.Choice{{Label: "Differences"}, {Value: everything, Label: "Everything"}}
	if len([2]*query.Summary{s.other, p.Model}[1-other].MetaGraphs) > 0 {
		views = append(views, view.Choice{Value: onGraph, Label: "On the graph"})
	} else if s.show == onGraph {
		s.show = ""
		p.Refresh()
	}
	return view.Toolbar(
		sides[0], p.IconButton("swap", "Swap sides", func() { s.pairing.Swapped = !s.pairing.Swapped }, view.Shortcut("x")), sides[1],
		view.Menu(g.Text("Replace "+letters[other]), chooserButtons()), view.Spacer(),
		g.Iff(s.show != onGraph, func() g.Node { return p.Filter("Filter names", &s.typed, listID) }),
		p.Segments("Show", s.show, views, func(value string) { s.show = value }),
		p.Button(func() { view.Save(p, names[0]+"-"+names[1]+".diff.json", 0, query.DiffJSON, s.pairing) }, view.Icon("download"), g.Text("Download diff")),
	)
}

func verdict(v diff.Verdict, progress g.Node) g.Node {
	icon := map[diff.Severity]string{diff.Same: "ok", diff.Pending: "info"}[v.Severity]
	if icon == "" {
		icon = string(v.Severity)
	}
	return h.Div(h.Class("compare-verdict"),
		h.P(h.Class("verdict"), h.Role("status"), view.Icon(icon), view.Text(v.Headline)), h.P(h.Class("muted"), view.Text(v.Detail)), progress)
}

func (s *state) list(p *view.Page) view.List {
	names := s.names(p)
	return view.List{
		ID: listID, Label: "Differences", Tree: true, Nothing: "Nothing matches.",
		Columns: []view.Column{
			{Title: "Name"}, {Title: "Change"}, {Title: "A · " + plain.Text(names[0]), Class: "wide-only", Fit: "a"},
			{Title: "B · " + plain.Text(names[1]), Class: "wide-only", Fit: "b"}, {Title: "Detail", Class: "wide-only muted"},
		},
	}
}

func (s *state) row(line query.DifferenceRow) view.Row {
	row := view.Row{Ref: line.Ref, Depth: line.Depth, Expanded: line.Expanded}
	if line.Fold != "" {
		row.Toggle = func() { s.toggled[line.Fold] = !s.toggled[line.Fold] }
	}
	if line.Depth == 0 {
		row.Cells = []g.Node{h.Span(h.Class("compare-section"), h.Strong(g.Text(line.Name)), view.Muted(line.Detail))}
		return row
	}
	row.Cells = []g.Node{
		view.Found(line.Name, s.typed), change(line.Line), side(line.A, line.B, line.Severity), side(line.B, line.A, line.Severity),
		h.Span(h.Class("compare-detail"), h.Title(plain.Text(line.Detail)), view.Text(line.Detail)),
	}
	return row
}

func change(line diff.Line) g.Node {
	hasIcon := line.Severity != diff.Same && line.Severity != diff.Pending
	return h.Span(h.Class("compare-change is-"+string(line.Severity)), g.If(hasIcon, view.Icon(string(line.Severity))), view.Text(line.Change))
}

// side lights the dtype and the sizes that the other side does not share.
func side(text, other string, severity diff.Severity) g.Node {
	const longestShape = 48
	switch {
	case !strings.Contains(text, "[") || len(text) > longestShape:
		return h.Span(h.Class("compare-value"), g.If(text == diff.Absent || severity == diff.Same, g.Attr("data-muted")), h.Title(plain.Text(text)), view.Text(text))
	case severity == diff.Same:
		return view.ExactAs(text, view.Muted(text))
	}
	words, others := strings.SplitAfter(text, " "), strings.SplitAfter(other, " ")
	var parts g.Group
	for i, word := range words {
		core := strings.Trim(word, "[](), ")
		if len(words) != len(others) || core == "" || core == strings.Trim(others[i], "[](), ") {
			parts = append(parts, g.Text(word))
			continue
		}
		before, after, _ := strings.Cut(word, core)
		parts = append(parts, g.Text(before), h.Mark(g.Text(core)), g.Text(after))
	}
	return view.ExactAs(text, parts)
}
