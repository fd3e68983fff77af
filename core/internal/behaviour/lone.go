package behaviour

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/internal/prose"
)

// A group is the ops of one layer that only A has, and those that only B has.
type group struct {
	terms [2][]int32
	scope string // in B, if that has the layer
	layer string
	at    int32 // the term of B at which it is reported, or -1
}

// groupLoneOps returns the groups by the term at which they are reported. All of a new layer is one, whatever scopes it has.
func (j *judge) groupLoneOps() map[int32][]*group {
	var groups []*group
	byLayer := map[string]*group{}
	for _, i := range []int{1, 0} {
		s := j.side(i)
		lone := slices.DeleteFunc(slices.Clone(s.order), func(id int32) bool { return !j.isLone(i, ref{term: id}) })
		if len(lone) == 0 {
			continue
		}
		kept := j.keptScopes(i)
		for _, id := range lone {
			scope := s.scope(&s.terms[id])
			for end := len(s.root()); end < len(scope); end++ {
				if scope[end] == '/' && kept[scope[:end]] == nil {
					scope = scope[:end]
				}
			}
			layer := strings.TrimPrefix(scope, s.root())
			if mate := kept[scope]; i == 0 && mate != nil && mate.isOwn {
				scope, layer = j.b.scope(mate.term), j.b.layer(mate.term)
			}
			if byLayer[layer] == nil {
				byLayer[layer] = &group{scope: scope, layer: layer, at: -1}
				groups = append(groups, byLayer[layer])
			}
			byLayer[layer].terms[i] = append(byLayer[layer].terms[i], id)
		}
		if i == 0 {
			j.placeRemoved(lone, groups)
		}
	}
	found := map[int32][]*group{}
	for _, g := range j.joinRenumbered(j.joinInnerScopes(groups, byLayer)) {
		if len(g.terms[1]) > 0 {
			g.at = g.terms[1][0]
		}
		found[g.at] = append(found[g.at], g)
	}
	return found
}

// joinInnerScopes moves ops such as those of "softmax/concat" to the changed layer around them, unless they have weights.
func (j *judge) joinInnerScopes(groups []*group, byLayer map[string]*group) []*group {
	return slices.DeleteFunc(groups, func(g *group) bool {
		var outermost *group
		for end := strings.LastIndexByte(g.layer, '/'); end > 0; end = strings.LastIndexByte(g.layer[:end], '/') {
			outermost = cmp.Or(byLayer[g.layer[:end]], outermost)
		}
		for side, ids := range g.terms {
			if outermost == nil || slices.ContainsFunc(ids, func(id int32) bool { return j.side(side).terms[id].isWeighted }) {
				return false
			}
		}
		for side, ids := range g.terms {
			outermost.terms[side] = append(outermost.terms[side], ids...)
		}
		return true
	})
}

// joinRenumbered makes one group of a layer that has none of its ops left, and another number.
func (j *judge) joinRenumbered(groups []*group) []*group {
	added := map[int32]*group{}
	for _, g := range groups {
		for i := 0; len(g.terms[0]) == 0 && i < len(g.terms[1]); i++ {
			added[g.terms[1][i]] = g
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool {
		for i := 0; len(g.terms[1]) == 0 && g.at >= 0 && i < len(j.b.terms[g.at].operands); i++ {
			if other := added[j.b.terms[g.at].operands[i].term]; other != nil && stem(other.layer) == stem(g.layer) {
				other.terms[0] = append(other.terms[0], g.terms[0]...)
				return true
			}
		}
		return false
	})
}

// A keptScope has an op that both sides have: in itself if isOwn, and otherwise below it.
type keptScope struct {
	term  *term // in B
	isOwn bool
}

func (j *judge) keptScopes(i int) map[string]*keptScope {
	s, kept := j.side(i), map[string]*keptScope{}
	for _, id := range s.order {
		if s.mate[id] < 0 {
			continue
		}
		scope, inB := s.scope(&s.terms[id]), &j.b.terms[[2]int32{s.mate[id], id}[i]]
		if kept[scope] == nil || !kept[scope].isOwn {
			kept[scope] = &keptScope{inB, true}
		}
		for end := strings.LastIndexByte(scope, '/'); end > 0 && kept[scope[:end]] == nil; end = strings.LastIndexByte(scope[:end], '/') {
			kept[scope[:end]] = &keptScope{inB, false}
		}
	}
	return kept
}

// placeRemoved finds the op of B that comes after each group of A, or else before it.
func (j *judge) placeRemoved(lone []int32, groups []*group) {
	next := map[int32]int32{} // 1 + the term in B
	for _, id := range slices.Backward(lone) {
		for _, u := range j.a.usesOf(id) {
			next[id] = cmp.Or(next[id], j.a.mate[u.term]+1, next[u.term])
		}
	}
	for _, id := range lone {
		for _, r := range j.a.terms[id].operands {
			next[id] = cmp.Or(next[id], j.a.mate[r.term]+1, next[r.term])
		}
	}
	isNeeded := make([]bool, len(j.b.terms))
	for _, id := range j.b.order {
		isNeeded[id] = true
	}
	for _, g := range groups {
		if removed := g.terms[0]; len(removed) > 0 {
			if at := next[removed[len(removed)-1]] - 1; at >= 0 && isNeeded[at] {
				g.at = at
			}
		}
	}
}

func (j *judge) changeOfGroup(g *group) Change {
	c := Change{Site: Site{Signature: j.signature, Scope: g.scope, Layer: g.layer}}
	from, to := j.a.opsOf(g.terms[0]), j.b.opsOf(g.terms[1])
	const few, many = 3, 40
	c.A, c.B = prose.Series(from, few), prose.Series(to, few)
	verb := " was "
	if c.OpCount = len(from) + len(to); c.OpCount > 1 {
		verb = " were "
	}
	switch {
	case len(from) == 0:
		c.Kind, c.Detail = Added, prose.Series(to, many)+verb+"added"
	case len(to) == 0:
		c.Kind, c.Detail = Removed, prose.Series(from, many)+verb+"removed"
	default:
		c.Kind, c.Detail = Replaced, prose.Series(from, many)+" became "+prose.Series(to, many)
	}
	for _, id := range g.terms[1] {
		c.Nodes = append(c.Nodes, j.b.terms[id].place())
	}
	if len(c.Nodes) == 0 && g.at >= 0 {
		c.Nodes = []link.Place{j.b.terms[g.at].place()}
	}
	return c
}

// opsOf names each op once. Those that draw random numbers come first, since they say most.
func (s *side) opsOf(ids []int32) (names []string) {
	isNamed := map[string]bool{}
	for _, isRandom := range []bool{true, false} {
		for _, id := range ids {
			if op := s.terms[id].shownOp(); !isNamed[op] && strings.Contains(op, "Random") == isRandom {
				names, isNamed[op] = append(names, op), true
			}
		}
	}
	return names
}
