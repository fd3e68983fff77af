package query

import (
	"context"
	"errors"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/scene"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/weights"
)

// scopeOfB lets the questions about a graph be asked of B.
func (s *Scope) scopeOfB(ctx context.Context, pairing Pairing) (*Scope, error) {
	b, err := Latest(s.Whole(), "scope of B", pairing, func() (*Scope, error) {
		if pairing.Swapped {
			return s.session.Scope(s.Files, -1), nil
		}
		other, err := s.other(ctx, pairing.Other)
		if err != nil {
			return nil, err
		}
		return (&Session{model: other}).Scope(s.Files, -1), nil
	})
	if err == nil && b.Meta == nil {
		err = errors.New("there is nothing to draw, since B has no graph")
	}
	return b, err
}

// A placedChange is a difference that lies somewhere in the graph of B.
type placedChange struct {
	diff.Place
	ref  Ref
	line diff.Line
}

func (s *Scope) placedChanges(ctx context.Context, stage DiffStage) ([]placedChange, error) {
	return Latest(s.Whole(), "placed changes", stage, func() (changes []placedChange, _ error) {
		d, err := s.diff(ctx, stage.Pairing)
		if err != nil {
			return nil, err
		}
		for _, section := range d.Sections(false) {
			for _, entry := range section.Entries {
				if place := d.PlaceOf(entry); len(place.Nodes) > 0 {
					changes = append(changes, placedChange{place, entryRef(entry), entry.Line()})
				}
			}
		}
		return changes, nil
	})
}

func linkPlace(node weights.Node) link.Place {
	return link.Place{Function: node.Function, Node: node.Name}
}

// A ChangeSpot is where a difference is drawn, and its place in the walk through all of them.
type ChangeSpot struct {
	Spot
	Ref, Previous, Next Ref
	Number, Count       int // the Number is 0 for anything that is not drawn
}

// LocateChange looks into bodies too. For anything but a difference, its Source is the outermost graph of the first one.
var LocateChange = Define("locate change", func(ctx context.Context, s *Scope, params DifferenceParams) (ChangeSpot, error) {
	b, err := s.scopeOfB(ctx, params.Pairing)
	if err != nil {
		return ChangeSpot{}, err
	}
	changes, err := s.placedChanges(ctx, params.DiffStage)
	found := ChangeSpot{Spot: Spot{ID: picture.None}, Ref: params.Ref, Count: len(changes)}
	if signatures := b.Meta.PublicSignatures(); len(signatures) > 0 {
		found.Source.Signature = signatures[0].Key
	}
	if err != nil || len(changes) == 0 {
		return found, err
	}
	at := slices.IndexFunc(changes, func(c placedChange) bool { return c.ref == params.Ref })
	found.Number, found.Next, found.Previous = at+1, changes[(at+1)%len(changes)].ref, changes[(max(at, 0)+len(changes)-1)%len(changes)].ref
	if key := changes[max(at, 0)].Signature; b.Meta.Signature(key) != nil {
		found.Source.Signature = key
	}
	if at < 0 {
		return found, nil
	}
	place := linkPlace(changes[at].Nodes[0])
	if found.Source, _, err = b.bodyWith(ctx, found.Source, place); err != nil {
		return found, err
	}
	dg, err := b.diagram(ctx, found.Source)
	if err == nil {
		found.Spot, _ = dg.find(NodeRef(place.Function, place.Node))
	}
	return found, err
})

// DrawChangesParams asks for the picture of B with its differences marked.
type DrawChangesParams struct {
	DiffStage
	Source GraphSource
	Open   []int // nil for the scopes that start open
	Reveal []int // to open besides
}

// A ChangeDrawing is a picture, and the difference behind each box that is marked.
type ChangeDrawing struct {
	Picture *picture.Picture
	Open    []int
	Refs    map[int]Ref // by ID
	Crumbs  []Crumb
}

// DrawChanges marks a change inside a loop or a branch on the node that runs it.
var DrawChanges = Define("draw changes", func(ctx context.Context, s *Scope, params DrawChangesParams) (d ChangeDrawing, _ error) {
	b, err := s.scopeOfB(ctx, params.Pairing)
	if err != nil {
		return d, err
	}
	changes, err := s.placedChanges(ctx, params.DiffStage)
	if err != nil {
		return d, err
	}
	dg, err := b.diagram(ctx, params.Source)
	if err != nil {
		return d, err
	}
	if d.Crumbs, d.Open = dg.crumbs, params.Open; d.Open == nil {
		d.Open = dg.scene.FirstOpen()
	}
	for _, id := range params.Reveal {
		if !slices.Contains(d.Open, id) {
			d.Open = append(d.Open, id)
		}
	}
	marks, refs, err := dg.mark(ctx, changes)
	if err != nil {
		return d, err
	}
	if d.Picture, err = dg.scene.Draw(ctx, scene.View{Open: d.Open, Marks: marks}); err != nil {
		return d, err
	}
	d.Refs = map[int]Ref{}
	for _, box := range d.Picture.Boxes {
		if ref, isMarked := refs[box.ID]; isMarked {
			d.Refs[box.ID] = ref
		}
	}
	return d, nil
})

// mark keeps the first change of each node, which is the weightiest.
func (dg *diagram) mark(ctx context.Context, changes []placedChange) (map[int]scene.Mark, map[int]Ref, error) {
	marks, refs, callers := map[int]scene.Mark{}, map[int]Ref{}, map[string]int{}
	for _, c := range changes {
		for _, node := range c.Nodes {
			mark := scene.Mark{Change: picture.Changed, Text: c.line.Change}
			spot, isDrawn := dg.flow.Find(linkPlace(node))
			if _, isKnown := callers[node.Function]; !isDrawn && !isKnown {
				location, err := dg.flow.Locate(ctx, linkPlace(node))
				if callers[node.Function] = picture.None; err != nil {
					return nil, nil, err
				} else if location != nil && len(location.Steps) > 0 {
					callers[node.Function] = location.Steps[0].Node
				}
			}
			switch {
			case !isDrawn:
				spot.Node, mark.Text = callers[node.Function], "Changed inside"
			case c.Change == "added":
				mark = scene.Mark{Change: picture.Added, Text: "Added"}
			case c.Change == "removed":
				mark = scene.Mark{Change: picture.Removed, Text: "Removed before this: " + picture.Shorten(c.line.Name, 32)}
			}
			if _, isMarked := marks[spot.Node]; !isMarked && spot.Node != picture.None {
				marks[spot.Node], refs[spot.Node] = mark, c.ref
			}
		}
	}
	return marks, refs, nil
}
