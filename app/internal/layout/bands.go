package layout

import (
	"math"
	"slices"
)

// An island is a set of boxes that no wire joins to the others, nor to Outside.
type island struct {
	boxes       []int
	top, height int // in ranks
	width       int // the most boxes in one rank
}

// stackIslands changes ranks so that many islands stand in bands below the rest, not all side by side.
func (p *plan) stackIslands(ranks []int) {
	const fewAbreast, rowsPerColumn = 6, 3 // a box is about three rows wide
	islands, bandTop := p.islands(ranks)
	width, area := 0, 0
	for _, is := range islands {
		width, area = width+is.width, area+is.width*is.height
	}
	if width <= fewAbreast {
		return
	}
	columns := max(fewAbreast, int(math.Sqrt(float64(area)/rowsPerColumn)))
	used, bandHeight := 0, 0
	for _, is := range islands {
		if used > 0 && used+is.width > columns {
			bandTop, used, bandHeight = bandTop+bandHeight, 0, 0
		}
		for _, box := range is.boxes {
			ranks[box] += bandTop - is.top
		}
		used, bandHeight = used+is.width, max(bandHeight, is.height)
	}
}

// islands lists them with the tallest first, and gives the first rank below all other boxes.
func (p *plan) islands(ranks []int) (islands []island, below int) {
	outside := len(p.Boxes)
	vertexOf := func(arc int) int {
		box := [2]int{p.wires[arc/2].from.Box, p.wires[arc/2].to.Box}[arc%2]
		if box == Outside {
			return outside
		}
		return box
	}
	touching, seen := newAdjacency(outside+1, 2*len(p.wires), vertexOf), make([]bool, outside+1)
	flood := func(start int) []int {
		reached := []int{start}
		seen[start] = true
		for i := 0; i < len(reached); i++ {
			for _, arc := range touching.of(reached[i]) {
				if other := vertexOf(int(arc ^ 1)); !seen[other] {
					seen[other], reached = true, append(reached, other)
				}
			}
		}
		return reached
	}
	for _, box := range flood(outside)[1:] {
		below = max(below, ranks[box]+1)
	}
	for box := range p.Boxes {
		if !seen[box] {
			islands = append(islands, measureIsland(flood(box), ranks))
		}
	}
	slices.SortStableFunc(islands, func(a, b island) int { return b.height - a.height })
	return islands, below
}

func measureIsland(boxes, ranks []int) island {
	is := island{boxes: boxes}
	slices.SortFunc(boxes, func(a, b int) int { return ranks[a] - ranks[b] })
	is.top = ranks[boxes[0]]
	is.height = ranks[boxes[len(boxes)-1]] - is.top + 1
	for first, i := 0, 0; i < len(boxes); i++ {
		if ranks[boxes[i]] != ranks[boxes[first]] {
			first = i
		}
		is.width = max(is.width, i-first+1)
	}
	return is
}
