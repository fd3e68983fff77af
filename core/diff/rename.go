package diff

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/weights"
)

// maxScopes bounds the work on one key, whatever its depth.
const maxScopes = 32

// A renamer pairs the keys that only A has with those that only B has. Each of its steps puts
// keys into buckets, so that no key is ever compared with every other.
type renamer struct {
	left   []*candidate      // not yet paired, in natural order
	scopes map[string]string // from the start of a key in A to what it became
}

type candidate struct {
	*Tensor
	name string // the key without its attribute
	kind int    // numbers its dtype and shape
	side int    // 0 for A, 1 for B
}

// findRenames sets the Partner of each tensor that seems renamed.
func (d *Diff) findRenames(ctx context.Context) error {
	tensors, isSettled := d.tensors, d.renameThePaired()
	r := renamer{scopes: map[string]string{}}
	kinds := map[string]int{}
	for i := range tensors {
		t := &tensors[i]
		if t.inBoth() || t.isRead || t.source != nil || isSettled[t.either().weight] || d.isAcrossConversion || t.either().isNumbered() {
			continue
		}
		kind := t.either().String()
		if kinds[kind] == 0 {
			kinds[kind] = len(kinds) + 1
		}
		c := &candidate{Tensor: t, name: checkpoint.ShortKey(t.Key), kind: kinds[kind]}
		if t.B != nil {
			c.side = 1
		}
		r.left = append(r.left, c)
	}
	slices.SortFunc(r.left, func(a, b *candidate) int { return plain.CompareNaturally(a.name, b.name) })
	steps := []func(){r.pairSameBytes, r.pairByScope, r.pairSameEndings, r.pairByScope, r.pairSiblings, r.pairByScope}
	meter := progress.Start(ctx, "Looking for renames", int64(len(steps)))
	for _, step := range steps {
		step()
		r.left = unpaired(r.left)
		if err := meter.Add(1); err != nil {
			return err
		}
	}
	return nil
}

// renameThePaired joins the keys of weights whose place or name has paired them, and returns the weights that need no guess.
func (d *Diff) renameThePaired() map[*weights.Weight]bool {
	isSettled := map[*weights.Weight]bool{}
	for _, pair := range d.paired {
		if !pair.inBoth() || !pair.A.HasValues() || !pair.B.HasValues() {
			continue
		}
		isSettled[pair.A.weight], isSettled[pair.B.weight] = true, true
		if a, b := d.Tensor(pair.A.key), d.Tensor(pair.B.key); a != nil && b != nil && a.B == nil && b.A == nil && a.Partner == nil && b.Partner == nil {
			a.Partner, b.Partner = b, a
		}
	}
	return isSettled
}

// isNumbered reports whether the key is only a position in a list, which is no evidence of what it holds.
func (s *Spec) isNumbered() bool {
	short := checkpoint.ShortKey(s.key)
	last, _ := lastNames(short, 1)
	return strings.Trim(last, "0123456789") == "" && s.HasValues() && (s.name != short || s.weight.Variable != "")
}

func unpaired(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return c.Partner != nil })
}

func (r *renamer) pair(a, b *candidate) {
	a.Partner, b.Partner = b.Tensor, a.Tensor
	from, to := changedScopes(a.name, b.name)
	if _, isKnown := r.scopes[from]; !isKnown {
		r.scopes[from] = to
	}
}

// A bucket holds the candidates of each side that have something in common.
type bucket [2][]*candidate

// buckets keeps the order of the candidates, and leaves out the buckets that lack a side.
func buckets[K comparable](candidates []*candidate, keyOf func(*candidate) (K, bool)) []bucket {
	ids, idOf := map[K]int{}, make([]int, len(candidates))
	var sizes [][2]int
	for i, c := range candidates {
		key, ok := keyOf(c)
		if idOf[i] = -1; !ok {
			continue
		}
		id, found := ids[key]
		if !found {
			id, ids[key], sizes = len(sizes), len(sizes), append(sizes, [2]int{})
		}
		idOf[i] = id
		sizes[id][c.side]++
	}
	all, room := make([]bucket, len(sizes)), make([]*candidate, len(candidates))
	for id, size := range sizes {
		all[id], room = bucket{room[:0], room[size[0]:size[0]]}, room[size[0]+size[1]:]
	}
	for i, c := range candidates {
		if id := idOf[i]; id >= 0 {
			all[id][c.side] = append(all[id][c.side], c)
		}
	}
	return slices.DeleteFunc(all, func(b bucket) bool { return len(b[0]) == 0 || len(b[1]) == 0 })
}

func (b bucket) isOnePair() bool { return len(b[0]) == 1 && len(b[1]) == 1 }

// pairSameBytes pairs the weights whose checksum no other candidate has.
// Scalars and optimizer state are too often equal by chance.
func (r *renamer) pairSameBytes() {
	pairs := slices.DeleteFunc(buckets(r.left, func(c *candidate) (uint64, bool) {
		spec := c.either()
		if !spec.isPlain() || !spec.weight.HasChecksum() || len(spec.Shape) == 0 || c.isOptimizer() {
			return 0, false
		}
		return uint64(c.kind)<<32 | uint64(spec.weight.Parts[0].CRC), true
	}), func(b bucket) bool { return !b.isOnePair() })
	// Among very many keys, a few checksums agree by chance too.
	const margin = 20
	if chance := math.Pow(float64(len(r.left))/2, 2) / (1 << 32); float64(len(pairs)) > margin*chance {
		for _, same := range pairs {
			r.pair(same[0][0], same[1][0])
		}
	}
}

// pairSameEndings pairs keys of one dtype and shape that end in the same names, the longest
// endings first. Several pair in their order, as the layers that Keras numbered anew do.
func (r *renamer) pairSameEndings() {
	type ending struct {
		kind  int
		names string
	}
	var all []bucket
	open := r.left
	for depth := 1; depth <= maxScopes && len(open) > 0; depth++ {
		level := buckets(open, func(c *candidate) (ending, bool) {
			names, ok := lastNames(c.name, depth)
			return ending{c.kind, names}, ok
		})
		all, open = append(all, level...), make([]*candidate, 0, len(open))
		for _, same := range level {
			if !same.isOnePair() {
				open = append(append(open, same[0]...), same[1]...)
			}
		}
	}
	for _, same := range slices.Backward(all) {
		if a, b := unpaired(same[0]), unpaired(same[1]); len(a) == len(b) {
			for i := range a {
				r.pair(a[i], b[i])
			}
		}
	}
}

// pairByScope carries the changes of scope that were found over to the rest of each scope,
// whatever their shapes.
func (r *renamer) pairByScope() {
	if len(r.scopes) == 0 {
		return
	}
	added := map[string]*candidate{}
	for _, c := range r.left {
		if c.B != nil {
			added[c.name] = c
		}
	}
	for _, c := range r.left {
		scope := c.name
		for tries := 0; c.A != nil && c.Partner == nil && scope != "" && tries < maxScopes; tries++ {
			scope = scopeOf(scope)
			if to, found := r.scopes[scope]; found {
				name := strings.TrimPrefix(to+"/"+strings.TrimPrefix(c.name[len(scope):], "/"), "/")
				if other := added[name]; other != nil && other.Partner == nil {
					c.Partner, other.Partner = other.Tensor, c.Tensor
				}
			}
		}
	}
}

// pairSiblings pairs a weight with the only one of its dtype and shape that is new in its scope.
// At the top, where unrelated models meet too, one name must hold the other.
func (r *renamer) pairSiblings() {
	type place struct {
		kind  int
		scope string
	}
	for _, same := range buckets(r.left, func(c *candidate) (place, bool) {
		scope := scopeOf(c.name)
		if to, found := r.scopes[scope]; found && c.A != nil {
			scope = to
		}
		return place{c.kind, scope}, !c.isOptimizer()
	}) {
		a, b := same[0][0], same[1][0]
		isRelated := strings.Contains(b.name, "/") || strings.Contains(a.name, b.name) || strings.Contains(b.name, a.name)
		if same.isOnePair() && isRelated {
			r.pair(a, b)
		}
	}
}
