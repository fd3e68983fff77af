// Package checkpoint is the Checkpoint tab, and what the Overview says of the model's size.
package checkpoint

import (
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/datacheck"
	"github.com/tfloupe/tfloupe/app/internal/view/values"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

const (
	tabID  = "checkpoint"
	listID = "keys"
)

func init() {
	view.AddTab(view.Tab{
		ID: tabID, Title: "Checkpoint", Number: 5, HomeOf: []query.Kind{query.KindKey},
		Keys:     []view.Key{{Keys: "↑ ↓", Does: "Key"}, {Keys: "← →", Does: "Fold"}, {Keys: "Enter", Does: "Values"}, {Keys: "C", Does: "Copy key"}},
		TitleFor: func(p *view.Page) string { return p.Model.About.Store },
		Render:   render, Status: status,
		Filter: func(p *view.Page, typed string) { view.Local[state](p).filter = query.KeyFilter{Text: typed} },
	})
}

type state struct {
	filter           query.KeyFilter
	byName, asStored bool // in an export
	order            query.Order
	folds            map[query.Ref]bool

	listed   query.KeyFilter // as of the last render
	revealed view.Target
}

func isFlat(p *view.Page) bool { return p.Preference("keys") == "flat" }

// ask also starts a new filter at its top, and opens the groups around a new selection.
func ask(p *view.Page) view.Result[query.KeyList] {
	s := view.Local[state](p)
	if s.filter != s.listed || s.folds == nil {
		s.listed, s.folds, s.revealed = s.filter, map[query.Ref]bool{}, view.Target{}
		p.ScrollToTop(listID)
	}
	keys := view.Ask(p, query.Keys, query.KeysParams{
		Filter: s.filter, Order: s.order, Flat: isFlat(p), Folds: s.folds,
		Window: p.Window(listID), Selected: p.Selection(), Swept: datacheck.Of(p).Version(),
	})
	if keys.Fresh && s.revealed != p.Target() {
		s.revealed = p.Target()
		for _, group := range keys.Value.Around {
			s.folds[group] = true
		}
		if len(keys.Value.Around) > 0 {
			p.Refresh()
		}
	}
	return keys
}

func render(p *view.Page) g.Node {
	if showsDrift(p) {
		return renderDrift(p)
	}
	s, keys := view.Local[state](p), ask(p)
	sizes := view.Ask(p, query.SizeByRole, query.None{}).Value
	isEmpty := keys.Fresh && keys.Value.Tensors == 0 && s.filter.Text == ""
	if isEmpty && !p.Model.HasKeys {
		return view.Empty("This model has no "+strings.ToLower(p.Model.About.Store), whereWeightsAre(p, sizes))
	}
	if isEmpty && p.Model.Keys == 0 && len(p.Model.Problems) == 0 {
		return view.Empty("This model lists no tensors", "Weights that are compiled into a custom op cannot be read.")
	}
	list := h.Div(h.Class("keys-pending"), view.Pending(p, keys))
	if keys.Ready {
		list = renderList(p, keys)
	}
	return g.Group{toolbar(p, sizes, keys.Value), notice(p, sizes), list, values.Area(p)}
}

func whereWeightsAre(p *view.Page, sizes query.Sizes) string {
	if sizes.InConstants {
		return "Its weights are frozen into the graph."
	}
	return p.Model.About.NoWeights
}

func notice(p *view.Page, sizes query.Sizes) g.Node {
	var text string
	pointer := slices.IndexFunc(p.Model.Problems, func(problem *fault.Error) bool {
		return problem.Kind == fault.LFSPointer && slices.Contains(p.Model.MissingShards, path.Base(problem.File))
	})
	switch missing := p.Model.MissingShards; {
	case pointer >= 0:
		text = p.Model.Problems[pointer].Error()
	case !p.Model.HasKeys:
		text = "There is no checkpoint, so these are the graph’s constants. " + whereWeightsAre(p, sizes)
	case len(missing) == 1:
		text = "The index lists the keys; add " + missing[0] + " to see all their values."
	case len(missing) > 1:
		text = "The index lists the keys; add " + missing[0] + " and " + plain.Count(len(missing)-1, "more data file") + " to see all their values."
	default:
		return roleStrip(p, sizes)
	}
	return g.Group{h.P(h.Class("note keys-note"), view.Icon("info"), h.Span(view.Text(text))), roleStrip(p, sizes)}
}

func toolbar(p *view.Page, sizes query.Sizes, list query.KeyList) g.Node {
	s, layout, label := view.Local[state](p), "tree", "Filter constants"
	if isFlat(p) {
		layout = "flat"
	}
	if p.Model.HasKeys {
		label = "Filter keys and names"
	}
	roles := []view.Choice{{Label: "All"}}
	for _, share := range sizes.Shares {
		if share.Tensors > 0 {
			roles = append(roles, view.Choice{Value: string(share.Role), Label: share.Role.Title()})
		}
	}
	return view.Toolbar(
		spanChoice(p),
		p.Filter(label, &s.filter.Text, listID),
		p.Segments("Layout", layout, []view.Choice{{Value: "tree", Label: "Tree"}, {Value: "flat", Label: "Flat"}}, func(layout string) {
			p.SetPreference("keys", layout)
			p.ScrollToTop(listID)
		}),
		g.Iff(p.Model.HasKeys, func() g.Node {
			return p.Select("Role", string(s.filter.Role), roles, func(role string) { s.filter.Role = weights.Role(role) })
		}),
		view.Spacer(),
		g.Iff(sizes.Prefix != "", func() g.Node {
			return h.Span(h.Class("keys-prefix wide-only"), view.Muted("Prefix"), p.Copyable("the prefix", shortPrefix(sizes.Prefix, p.Model.Format)))
		}),
		g.If(list.Tensors > 0, exportMenu(p, s.filter, list)))
}

// shortPrefix is the prefix within the model's folder.
func shortPrefix(prefix string, format core.Format) string {
	if format == core.SavedModel && strings.HasSuffix(prefix, "variables/variables") {
		return "variables/variables"
	}
	return path.Base(prefix)
}

func status(p *view.Page) string {
	keys, noun := ask(p), "constant"
	if !keys.Ready {
		return ""
	}
	if p.Model.HasKeys {
		noun = "key"
	}
	count := plain.Count(keys.Value.Tensors, noun)
	switch {
	case !p.Model.HasKeys:
	case keys.Value.Tensors < p.Model.Keys:
		count = plain.Number(keys.Value.Tensors) + " of " + plain.Count(p.Model.Keys, noun)
	case keys.Value.Tensors > p.Model.Keys: // with the weights of a StableHLO module
		count = plain.Count(keys.Value.Tensors, "tensor")
	case p.Model.HasChecksums || p.Model.Shards > 1:
		count += " in " + plain.Count(p.Model.Shards, "shard")
	}
	return count + ", " + plain.Bytes(keys.Value.Bytes)
}
