package layout

// Between two rows lies a channel, in which wires run sideways on tracks.
const (
	emptyChannel = 12 // the height of one with no tracks
	aboveTracks  = 6
	belowTracks  = 16 // room for a corner and an arrowhead
	trackPitch   = 8
	tracksHeight = 320 // beyond which tracks move closer together
)

// A turn is the sideways step of a wire in one channel.
type turn struct {
	run      *run // nil where the wire goes straight on
	from, to int
}

// route spaces the rows by the tracks between them, and draws the wires.
func (p *plan) route() *Drawing {
	p.placeEntries()
	channels, turns := p.gatherRuns()
	d := &Drawing{Boxes: make([]Point, len(p.Boxes)), Wires: make([][][]Point, len(p.Nets))}

	heights := make([]int, p.rowCount)
	for i, b := range p.Boxes {
		heights[p.items[i].top] = max(heights[p.items[i].top], b.Height+b.Footer)
	}
	tops := make([]int, p.rowCount)
	for row, runs := range channels {
		y := tops[row] + heights[row]
		tops[row+1] = y + emptyChannel
		if tracks := assignTracks(runs); tracks > 0 {
			pitch := max(min(trackPitch, tracksHeight/tracks), 2)
			for _, r := range runs {
				r.y = y + aboveTracks + r.track*pitch
			}
			tops[row+1] = y + aboveTracks + (tracks-1)*pitch + belowTracks
		}
	}
	d.Size.Y = tops[p.rowCount-1]
	for i, it := range p.items {
		d.Size.X = max(d.Size.X, it.x+it.right)
		if p.isBox(i) {
			d.Boxes[i] = Point{it.x - it.left, tops[it.top]}
		}
	}
	for i := range p.wires {
		w := &p.wires[i]
		d.Wires[w.net] = append(d.Wires[w.net], p.corners(d, w, turns[i]))
	}
	return d
}

// gatherRuns finds the turns of each wire, after its source and before its target,
// and joins those of one bundle in one channel into a run.
func (p *plan) gatherRuns() (channels [][]*run, turns [][2]turn) {
	channels, turns = make([][]*run, p.rowCount-1), make([][2]turn, len(p.wires))
	runs := map[[2]int]*run{}
	turnAt := func(w *wire, channel, from, to int, fromSide, toSide int) turn {
		if from == to {
			return turn{nil, from, to}
		}
		r := runs[[2]int{channel, w.bundle}]
		if r == nil {
			r = &run{start: from, left: from, right: from}
			runs[[2]int{channel, w.bundle}] = r
			channels[channel] = append(channels[channel], r)
		}
		r.reach(from, fromSide)
		r.reach(to, toSide)
		return turn{r, from, to}
	}
	for i := range p.wires {
		w := &p.wires[i]
		if w.trunk == noTrunk {
			turns[i][0] = turnAt(w, p.items[w.from.Box].top, p.exitX(w), w.entryX, up, down)
			continue
		}
		x, leaves, returns := p.items[w.trunk].x, down, up
		if w.upward {
			leaves, returns = up, down
		}
		turns[i] = [2]turn{{nil, x, x}, {nil, x, x}}
		if w.from.Box != Outside {
			turns[i][0] = turnAt(w, p.items[w.from.Box].top, p.exitX(w), x, up, leaves)
		}
		if w.to.Box != Outside {
			turns[i][1] = turnAt(w, p.items[w.to.Box].top-1, x, w.entryX, returns, down)
		}
	}
	return channels, turns
}

func (p *plan) corners(d *Drawing, w *wire, turns [2]turn) []Point {
	start, end := Point{turns[0].from, 0}, Point{turns[1].to, d.Size.Y}
	if w.from.Box != Outside {
		start.Y = d.Boxes[w.from.Box].Y + p.Boxes[w.from.Box].Height
	}
	if w.to.Box != Outside {
		end = Point{w.entryX, d.Boxes[w.to.Box].Y}
	}
	points := append(make([]Point, 0, 6), start)
	for _, t := range turns {
		if t.run != nil {
			points = append(points, Point{t.from, t.run.y}, Point{t.to, t.run.y})
		}
	}
	return append(points, end)
}
