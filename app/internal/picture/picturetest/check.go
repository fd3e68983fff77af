// Package picturetest checks what must hold for every picture.
package picturetest

import (
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/picture"
)

// Check returns an error if boxes overlap, a box sticks out of its scope,
// or an edge misses its ends or crosses a box that holds neither of them.
func Check(p *picture.Picture) error {
	around := func(box int) (scopes []int) {
		for box = p.Boxes[box].Parent; box != picture.None; box = p.Boxes[box].Parent {
			scopes = append(scopes, box)
		}
		return scopes
	}
	for i, b := range p.Boxes {
		room := p.Bounds()
		if b.Parent != picture.None {
			room = p.Boxes[b.Parent].Rect
		}
		if !room.Contains(b.Rect) {
			return fmt.Errorf("%q sticks out of its scope", b.Name)
		}
		for _, other := range p.Boxes[:i] {
			if other.Parent == b.Parent && other.Overlaps(b.Rect) {
				return fmt.Errorf("%q overlaps %q", b.Name, other.Name)
			}
		}
	}
	for _, e := range p.Edges {
		from, to, n := p.Boxes[e.From], p.Boxes[e.To], len(e.Points)
		bottom := picture.Rect{X: from.X, Y: from.Y + from.Height, Width: from.Width}
		top := picture.Rect{X: to.X, Y: to.Y, Width: to.Width}
		if !bottom.Contains(picture.Rect{X: e.Points[0], Y: e.Points[1]}) || !top.Contains(picture.Rect{X: e.Points[n-2], Y: e.Points[n-1]}) {
			return fmt.Errorf("the edge from %q to %q misses an end", from.Name, to.Name)
		}
		related := append(around(e.From), around(e.To)...)
		for piece := range e.Pieces {
			if piece.Width > 0 && piece.Height > 0 {
				return fmt.Errorf("the edge from %q to %q slants", from.Name, to.Name)
			}
			for i, b := range p.Boxes {
				if piece.Overlaps(b.Rect) && !slices.Contains(related, i) {
					return fmt.Errorf("the edge from %q to %q crosses %q", from.Name, to.Name, b.Name)
				}
			}
		}
	}
	return nil
}
