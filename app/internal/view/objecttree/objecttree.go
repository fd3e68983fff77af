// Package objecttree is the Objects tab, and the details of an object.
package objecttree

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

const listID = "objects"

func init() {
	view.AddTab(view.Tab{
		ID: "objects", Title: "Objects", Number: 6, Applies: func(p *view.Page) bool { return p.Model.HasObjects }, HomeOf: []query.Kind{query.KindObject},
		Keys:   []view.Key{{Keys: "↑ ↓", Does: "Object"}, {Keys: "← →", Does: "Fold"}, {Keys: "Enter", Does: "Follow"}, {Keys: "C", Does: "Copy path"}},
		Render: render, Status: func(p *view.Page) string { return view.Local[state](p).status },
		Filter: func(p *view.Page, typed string) {
			s := view.Local[state](p)
			s.wanted, s.revealed = query.ObjectFilter{Text: typed}, p.Target()
		},
	})
	view.Describe(query.KindObject, heading)
	view.Add(view.PanelSections, 2, details)
}

type state struct {
	wanted, shown query.ObjectFilter
	folds         query.Folds
	unfiltered    query.Folds // to come back to when the filter is cleared
	revealed      view.Target // the last selection that the tree opened for
	status        string
}

func (s *state) setOpen(place int, isOpen bool) {
	if s.folds.Except == nil {
		s.folds.Except = map[int]bool{}
	}
	s.folds.Except[place] = isOpen
}

func (s *state) applyFilter(p *view.Page) {
	if s.wanted == s.shown {
		return
	}
	if s.shown == (query.ObjectFilter{}) {
		s.unfiltered = s.folds
	}
	if s.shown, s.folds = s.wanted, (query.Folds{}); s.shown == (query.ObjectFilter{}) {
		s.folds, s.revealed = s.unfiltered, view.Target{}
	}
	p.ScrollToTop(listID)
}

// reveal brings a new selection into the tree, and reports whether it needs to ask again.
func (s *state) reveal(p *view.Page, list query.ObjectList) bool {
	if s.revealed == p.Target() {
		return false
	}
	isFilteredOut := list.Selected < 0 && len(list.Closed) == 0 && p.Selection().Kind == query.KindObject && s.shown != (query.ObjectFilter{})
	if isFilteredOut {
		s.wanted = query.ObjectFilter{}
		return true
	}
	for _, place := range list.Closed {
		s.setOpen(place, true)
	}
	s.revealed = p.Target()
	return len(list.Closed) > 0
}

func render(p *view.Page) g.Node {
	s := view.Local[state](p)
	s.applyFilter(p)
	found := view.Ask(p, query.Objects, query.ObjectsParams{Filter: s.shown, Folds: s.folds, Window: p.Window(listID), Selected: p.Selection()})
	list, isFresh := found.Value, found.Fresh
	switch {
	case !found.Ready:
		return view.Pending(p, found)
	case list.Objects == 0:
		return view.Empty("This model has no object graph",
			"Only TensorFlow 2 SavedModels, and checkpoints of tf.train.Checkpoint, record the Python objects that they were saved from.")
	case isFresh && s.reveal(p, list):
		isFresh = false
		p.Refresh()
	}
	if s.status = plain.Count(list.Objects, "object"); list.Matches != list.Objects {
		s.status = plain.Number(list.Matches) + " of " + s.status
	}
	columns := []view.Column{{Title: "Path"}, {Title: "Kind", Class: "wide-only"}, {Title: "Value"}}
	tree := view.List{ID: listID, Label: "Objects", Tree: true, Columns: columns, Nothing: "No object matches.", Enter: func(ref query.Ref) { follow(p, ref) }}
	return g.Group{
		s.toolbar(p, list, view.Pending(p, found)),
		view.RenderList(p, tree, list.Rows, isFresh, func(object query.ObjectRow) view.Row { return s.row(p, object) }),
	}
}

// follow leads from a repeat to its first place, and from there to the object's values or code.
func follow(p *view.Page, ref query.Ref) {
	if ref.In != "" {
		p.Go(p.To(query.ObjectRef(ref.Object())))
		return
	}
	switch facts := view.Local[described](p); {
	case facts.Ref != ref:
	case facts.Keys.Total > 0 && !facts.Keys.Items[0].Ref.IsZero():
		p.Go(p.To(facts.Keys.Items[0].Ref))
	case facts.Traces.Total > 0 && !facts.Traces.Items[0].Function.Ref.IsZero():
		p.Go(p.To(facts.Traces.Items[0].Function.Ref))
	case !facts.Node.Ref.IsZero():
		p.Go(p.To(facts.Node.Ref))
	}
}

func (s *state) toolbar(p *view.Page, list query.ObjectList, pending g.Node) g.Node {
	groups := []view.Choice{{Label: "All"}}
	for _, group := range query.ObjectGroups {
		if count := list.Groups[group]; count > 0 {
			groups = append(groups, view.Choice{Value: group, Label: group + " (" + plain.Number(count) + ")"})
		}
	}
	return view.Toolbar(
		p.Filter("Filter paths, kinds and names", &s.wanted.Text, listID),
		p.Select("Kind", s.wanted.Group, groups, func(group string) { s.wanted.Group = group }), view.Spacer(), pending,
		p.Button(func() { s.folds = query.Folds{All: true} }, g.Text("Expand all")),
		p.Button(func() { s.folds = query.Folds{None: true} }, g.Text("Collapse all")))
}

func (s *state) row(p *view.Page, object query.ObjectRow) view.Row {
	value := g.Group{g.If(object.Value != "", h.Span(h.Class("name"), view.Text(object.Value))), h.Span(h.Class("object-aside"), view.Text(object.Aside))}
	if object.IsOwnName {
		value[1] = h.Span(h.Class("object-aside"), view.Found(object.Aside, s.shown.Text))
	}
	if !object.First.Ref.IsZero() {
		value = g.Group{view.Muted("same as"), h.A(p.To(object.First.Ref).Href(), h.TabIndex("-1"), view.Name(object.First.Name))}
	}
	row := view.Row{Ref: object.Ref, Depth: object.Depth, Expanded: object.IsOpen, Cells: []g.Node{
		view.Found(object.Name, s.shown.Text), h.Span(h.Class("object-kind"), view.Text(object.Kind)), value,
	}}
	if object.CanOpen {
		row.Toggle = func() { s.setOpen(object.Place, !object.IsOpen) }
	}
	return row
}
