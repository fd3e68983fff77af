package layout

import (
	"cmp"
	"math"
	"slices"
)

// The room between neighbours in a row.
const (
	boxGap   = 24
	mixedGap = 16
	trunkGap = 10
)

// place gives each item its x, so that the links that matter most are straight.
func (p *plan) place() error {
	springs := make([]spring, 0, 3*len(p.links)+3*len(p.items))
	lastLeft := slices.Repeat([]int{-1}, len(p.items))
	for _, row := range p.rows {
		for i := 1; i < len(row); i++ {
			if a, b := row[i-1], row[i]; lastLeft[b] != a {
				lastLeft[b] = a
				springs = append(springs, spring{tail: a, head: b, gap: p.items[a].right + p.gap(a, b) + p.items[b].left})
			}
		}
	}
	// An extra vertex to the left of both ends makes a link cost its width, whichever way it leans.
	for i, l := range p.links {
		extra := len(p.items) + i
		springs = append(springs, spring{extra, l.a, -l.aX, l.weight}, spring{extra, l.b, -l.bX, l.weight})
	}
	xs, err := relax(len(p.items)+len(p.links), springs, p.meter)
	if err != nil {
		return err
	}
	left, right := math.MaxInt, 0
	for i, it := range p.items {
		if !it.inGutter {
			left = min(left, xs[i]-it.left)
		}
	}
	for i := range p.items {
		if it := &p.items[i]; !it.inGutter {
			it.x = xs[i] - left
			right = max(right, it.x+it.right)
		}
	}
	p.placeGutter(right + mixedGap)
	return nil
}

func (p *plan) gap(a, b int) int {
	switch {
	case p.isBox(a) && p.isBox(b):
		return boxGap
	case p.isBox(a) || p.isBox(b):
		return mixedGap
	}
	return trunkGap
}

// placeGutter sets the gutter's trunks side by side from x on, the shortest innermost.
func (p *plan) placeGutter(x int) {
	var trunks []*item
	for i := range p.items {
		if p.items[i].inGutter {
			trunks = append(trunks, &p.items[i])
		}
	}
	slices.SortStableFunc(trunks, func(a, b *item) int { return cmp.Compare(a.bottom-a.top, b.bottom-b.top) })
	for i, trunk := range trunks {
		trunk.x = x + i*trunkGap
	}
}

// placeEntries chooses where each wire meets its box. The wire nearest to the middle comes
// straight down if it can, and the others keep their order on either side of it.
func (p *plan) placeEntries() {
	entering := newAdjacency(len(p.Boxes)+1, len(p.wires), func(w int) int { return p.wires[w].to.Box + 1 })
	var free []*wire
	for box := range p.Boxes {
		free = free[:0]
		for _, i := range entering.of(box + 1) {
			w := &p.wires[i]
			if w.entryX = p.items[box].x + p.offset(w.to); w.to.X == Anywhere {
				free = append(free, w)
			}
		}
		if len(free) > 0 {
			p.spreadEntries(box, free)
		}
	}
}

func (p *plan) spreadEntries(box int, wires []*wire) {
	const inset, widestPitch = 12, 40
	middle := p.items[box].x
	reach := max(p.items[box].left-inset, 0)
	origin := func(w *wire) int {
		switch {
		case w.bundle >= len(p.Nets):
			return middle
		case w.trunk != noTrunk:
			return p.items[w.trunk].x
		}
		return p.exitX(w)
	}
	slices.SortStableFunc(wires, func(a, b *wire) int { return cmp.Or(origin(a)-origin(b), a.bundle-b.bundle) })
	leaders := slices.CompactFunc(slices.Clone(wires), func(a, b *wire) bool { return a.bundle == b.bundle })
	distance := func(w *wire) int { return max(origin(w)-middle, middle-origin(w)) }
	nearest := slices.Index(leaders, slices.MinFunc(leaders, func(a, b *wire) int { return distance(a) - distance(b) }))
	onLeft, onRight := nearest, len(leaders)-1-nearest

	anchor := origin(leaders[nearest])
	if anchor-onLeft*inset < middle-reach || anchor+onRight*inset > middle+reach {
		anchor = middle + (onLeft-onRight)*min(widestPitch/2, reach/len(leaders))
	}
	leaders[nearest].entryX = anchor
	for _, side := range []struct{ sign, count int }{{-1, onLeft}, {1, onRight}} {
		edge, x := middle+side.sign*reach, anchor
		for i := 1; i <= side.count; i++ {
			w, remaining := leaders[nearest+side.sign*i], side.count-i
			if from := origin(w); (from-x)*side.sign >= trunkGap && (edge-from)*side.sign >= remaining*inset {
				x = from
			} else {
				x += side.sign * min(widestPitch, (edge-x)*side.sign/(remaining+1))
			}
			w.entryX = x
		}
	}
	for i := 1; i < len(wires); i++ {
		if wires[i].bundle == wires[i-1].bundle {
			wires[i].entryX = wires[i-1].entryX
		}
	}
}

// exitX is where a wire leaves its box.
func (p *plan) exitX(w *wire) int { return p.items[w.from.Box].x + p.offset(w.from) }
