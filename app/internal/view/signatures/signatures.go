// Package signatures is the tab that says how to call the model, and the details of a signature or port.
package signatures

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

const tabID = "signatures"

func init() {
	view.AddTab(view.Tab{
		ID: tabID, Title: "Signatures", Number: 2, Applies: view.HasGraph, HomeOf: []query.Kind{query.KindSignature, query.KindInput, query.KindOutput},
		Keys:   []view.Key{{Keys: "↑ ↓", Does: "Port"}, {Keys: "C", Does: "Copy name"}, {Keys: "Enter", Does: "Show in graph"}},
		Render: render,
	})
}

type state struct {
	meta      int
	signature string // stays when the selection goes elsewhere
	typed     string
	filter    string // as last shown
	path      string
	output    string // of a graph without signatures; "" for the likely ones
}

func render(p *view.Page) g.Node {
	meta, s := p.Meta(), view.Local[state](p)
	if meta == nil {
		return view.NoGraph(p)
	}
	if s.meta != p.MetaIndex() {
		*s = state{meta: p.MetaIndex(), path: s.path}
	}
	keys := slices.Concat(meta.Signatures, view.Ask(p, query.InternalSignatures, query.None{}).Value)
	key := s.signature
	if selected, ok := p.Selection().Signature(); ok && slices.Contains(keys, selected) {
		key = selected
	} else if !slices.Contains(keys, key) && len(meta.Signatures) > 0 {
		key = meta.Signatures[0]
	}
	if key != s.signature {
		s.signature, s.typed = key, ""
		p.ScrollToTop(portsID)
	}
	switch {
	case slices.Contains(keys, key):
		return declared(p, s, keys)
	case meta.HasObjects:
		return view.Empty("The model has no signature", "Only Python can call it, through the functions in the Objects tab. "+
			"For TensorFlow Serving or another language, save it again with tf.saved_model.save(model, path, signatures=…).")
	}
	return guessed(p, s)
}

func declared(p *view.Page, s *state, keys []string) g.Node {
	result := view.Ask(p, query.Signature, s.signature)
	facts := result.Value
	toolbar := view.Toolbar(picker(p, s.signature, keys), view.Spacer(), view.Pending(p, result),
		g.If(facts.Method != "", h.Span(h.Class("method"), view.Muted("Method"), view.Name(facts.Method))))
	sections := g.Group{ports(p, s, facts)}
	if facts.Key == s.signature {
		for i, key := range facts.Examples {
			sections = append(sections, features(p, "features-"+strconv.Itoa(i), query.Ref{Kind: query.KindInput, Name: key, In: facts.Key}))
		}
	}
	if !isInternal(s.signature) {
		sections = append(sections, callingCode(p, s, nil))
	}
	return g.Group{toolbar, view.Reading(sections)}
}

func isInternal(key string) bool { return (&savedmodel.Signature{Key: key}).IsInternal() }

func picker(p *view.Page, current string, keys []string) g.Node {
	const maxButtons = 4
	choose := func(key string) { p.Go(p.Route().Select(query.SignatureRef(key))) }
	if len(keys) > maxButtons {
		choices := make([]view.Choice, len(keys))
		for i, key := range keys {
			if choices[i] = (view.Choice{Value: key, Label: key}); isInternal(key) {
				choices[i].Label += " (internal)"
			}
		}
		return g.Group{p.Select("Signature", current, choices, choose), view.Muted(plain.Count(len(keys), "signature"))}
	}
	return h.Div(h.Class("segments"), h.Role("group"), h.Aria("label", "Signature"), g.Map(keys, func(key string) g.Node {
		return p.Button(func() { choose(key) }, view.Flag("pressed", key == current), view.Name(key), g.If(isInternal(key), view.Tag("internal")))
	}))
}

// table is a List that is as tall as its rows, up to a limit past which it scrolls.
func table[R any](p *view.Page, class string, list view.List, rows query.Rows[R], fresh bool, row func(R) view.Row) g.Node {
	return h.Div(h.Class("short-list "+class), view.Style("--rows:"+strconv.Itoa(rows.Total)), view.RenderList(p, list, rows, fresh, row))
}

// copyable is a cell of a List, whose buttons are no tab stops: the details panel has the same.
func copyable(p *view.Page, label, name, typed string) g.Node {
	if name == "" {
		return nil
	}
	return g.Group{view.Found(name, typed), p.CopyButton(label, name, h.TabIndex("-1"))}
}

func note(icon string, content ...g.Node) g.Node {
	return h.P(h.Class("note"), view.Icon(icon), h.Span(content...))
}

func showInGraph(p *view.Page) func(query.Ref) {
	return func(query.Ref) { p.Go(p.Route().Tab("graph")) }
}
