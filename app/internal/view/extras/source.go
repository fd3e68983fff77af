package extras

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

type sourceState struct{ whole bool }

// source shows the author's own line that made the selected node, and on request every call.
func source(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindNode {
		return nil
	}
	state, stack := view.Local[sourceState](p), view.Ask(p, query.SourceOf, p.Selection())
	frames := stack.Value
	if stack.Err != nil {
		return view.Section("Source", nil, view.Failure(stack.Err))
	}
	if len(frames) == 0 {
		return nil
	}
	label := "One line"
	if !state.whole {
		own := max(0, slices.IndexFunc(frames, isOwn))
		frames, label = frames[own:own+1], "All "+plain.Count(len(frames), "call")
	}
	return view.Section("Source", g.If(len(stack.Value) > 1, p.Button(func() { state.whole = !state.whole }, h.Class("link"), g.Text(label))),
		h.Ol(h.Class("frames"), g.Map(frames, func(frame savedmodel.Frame) g.Node {
			return h.Li(p.Copyable("the place", frame.File+":"+strconv.Itoa(frame.Line)),
				g.If(frame.Function != "", view.Muted("in "+frame.Function)), g.If(frame.Code != "", h.Div(view.Mono(frame.Code))))
		})))
}

func isOwn(frame savedmodel.Frame) bool {
	file := "/" + strings.ReplaceAll(frame.File, `\`, "/")
	return !slices.ContainsFunc([]string{"-packages/", "/tensorflow/python/", "/keras/src/"}, func(library string) bool { return strings.Contains(file, library) })
}
