package layout

import (
	"cmp"
	"slices"
)

// A run is the stretch of a channel that one bundle follows sideways.
type run struct {
	start       int // the x at which its first wire arrives
	left, right int
	stems       [2][]int // the x of its upright pieces, to the row above and to the row below
	queued      bool
	track, y    int
}

func (r *run) reach(x, side int) {
	r.left, r.right = min(r.left, x), max(r.right, x)
	r.stems[side] = append(r.stems[side], x)
}

// precedence sorts runs so that those that go the same way nest without crossing.
func (r *run) precedence() (class, key int) {
	switch {
	case len(r.stems[down]) == 0:
		return 0, r.right - r.left
	case len(r.stems[up]) == 0:
		return 3, r.left - r.right
	case r.right-r.start >= r.start-r.left:
		return 1, -r.start
	}
	return 2, r.start
}

// assignTracks puts each run below all earlier ones that it overlaps, and counts the tracks.
func assignTracks(runs []*run) (tracks int) {
	if len(runs) < 2 {
		return len(runs)
	}
	const clearance = 8
	xs := make([]int, 0, 2*len(runs))
	for _, r := range runs {
		xs = append(xs, r.left, r.right+clearance)
	}
	slices.Sort(xs)
	depths := newSkyline(len(xs))
	for _, r := range stackingOrder(runs) {
		first, _ := slices.BinarySearch(xs, r.left)
		last, _ := slices.BinarySearch(xs, r.right+clearance)
		r.track = depths.stack(first, last+1)
		tracks = max(tracks, r.track+1)
	}
	return tracks
}

// stackingOrder sorts runs by precedence, but where one comes down at the x at which another
// goes on down, the first must lie above, or their upright pieces would merge.
func stackingOrder(runs []*run) []*run {
	slices.SortStableFunc(runs, func(a, b *run) int {
		classA, keyA := a.precedence()
		classB, keyB := b.precedence()
		return cmp.Or(classA-classB, keyA-keyB)
	})
	arriving := map[int]*run{}
	for _, r := range runs {
		for _, x := range r.stems[up] {
			arriving[x] = r
		}
	}
	var sorted, waiting []*run
	for _, first := range runs {
		if !first.queued {
			waiting, first.queued = append(waiting, first), true
		}
		for len(waiting) > 0 {
			r := waiting[len(waiting)-1]
			if len(r.stems[down]) == 0 {
				sorted, waiting = append(sorted, r), waiting[:len(waiting)-1]
				continue
			}
			above := arriving[r.stems[down][0]]
			r.stems[down] = r.stems[down][1:]
			if above != nil && !above.queued {
				waiting, above.queued = append(waiting, above), true
			}
		}
	}
	return sorted
}

// A skyline is a segment tree of heights that only grow.
type skyline struct {
	floor, peak []int // the height that all of a subtree has, and that any of it has
}

func newSkyline(width int) skyline { return skyline{make([]int, 2*width), make([]int, 2*width)} }

// stack lays a plank on the places from first up to end, and returns the height that it rests on.
func (s skyline) stack(first, end int) (height int) {
	first, end = first+len(s.floor)/2, end+len(s.floor)/2
	visit := func(covered, touched func(node int)) {
		for l, r := first, end; l < r; l, r = (l+1)/2, r/2 {
			if l%2 == 1 {
				covered(l)
			}
			if r%2 == 1 {
				covered(r - 1)
			}
		}
		for l, r := first, end-1; r > 0; l, r = l/2, r/2 {
			touched(l)
			touched(r)
		}
	}
	visit(func(n int) { height = max(height, s.peak[n]) }, func(n int) { height = max(height, s.floor[n]) })
	visit(func(n int) { s.floor[n], s.peak[n] = height+1, height+1 }, func(n int) { s.peak[n] = max(s.peak[n], height+1) })
	return height
}
