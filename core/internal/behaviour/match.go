package behaviour

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/progress"
)

// A matcher gives each op of A at most one mate in B. It starts from the pairs that it is surest of, and
// spreads along the edges. Each way of spreading looks at each pair once, so the work is linear.
type matcher struct {
	a, b  *side
	pairs [][2]int32
	done  [wayCount]int // how many pairs each way has looked at
}

type side struct {
	*program
	mate  []int32 // -1 for none
	first []int32 // where each term's uses start
	uses  []use
}

// A use is an operand of a term.
type use struct{ term, position int32 }

func newSide(p *program) *side {
	s := &side{program: p, mate: slices.Repeat([]int32{-1}, len(p.terms)), first: make([]int32, len(p.terms)+2)}
	for _, id := range p.order {
		for _, r := range p.terms[id].operands {
			s.first[r.term+2]++
		}
	}
	for i := 2; i < len(s.first); i++ {
		s.first[i] += s.first[i-1]
	}
	s.uses = make([]use, s.first[len(s.first)-1])
	for _, id := range p.order {
		for position, r := range p.terms[id].operands {
			s.uses[s.first[r.term+1]] = use{id, int32(position)}
			s.first[r.term+1]++
		}
	}
	return s
}

func (s *side) usesOf(id int32) []use { return s.uses[s.first[id]:s.first[id+1]] }

// isFree reports whether a term is an op without a mate. Leaves have none: they are compared at each use.
func (s *side) isFree(id int32) bool {
	return s.mate[id] < 0 && s.terms[id].stored == nil && !s.terms[id].isInput
}

func newMatcher(a, b *program) *matcher { return &matcher{a: newSide(a), b: newSide(b)} }

func (m *matcher) join(a, b int32) {
	m.a.mate[a], m.b.mate[b], m.pairs = b, a, append(m.pairs, [2]int32{a, b})
}

func (m *matcher) joinIfFree(a, b int32) {
	if m.a.isFree(a) && m.b.isFree(b) {
		m.join(a, b)
	}
}

func (m *matcher) run(ctx context.Context, outputs []output) error {
	for i, mate := range m.a.mates {
		if mate >= 0 {
			m.join(m.a.inputs[i], m.b.inputs[mate])
		}
	}
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(o output) bool { return o.refs[0] == noRef || o.refs[1] == noRef })
	atOutputs := func(fit func(a, b *term) bool) {
		for _, o := range outputs {
			if fit(m.a.at(o.refs[0]), m.b.at(o.refs[1])) {
				m.joinIfFree(o.refs[0].term, o.refs[1].term)
			}
		}
	}
	isEqual := func(a, b *term) bool { return a.deep == b.deep }
	atOutputs(isEqual)
	for i := 0; i < len(m.pairs); i++ {
		m.toOperands(m.pairs[i], isEqual)
	}
	if slices.ContainsFunc(m.a.order, m.a.isFree) && slices.ContainsFunc(m.b.order, m.b.isFree) {
		m.anchor()
	}
	meter := progress.Start(ctx, "Pairing the ops", 0)
	for _, step := range []func(){
		func() {},
		func() { atOutputs(haveOneOp) },
		func() { m.joinUnique(func(_ *side, t *term) (any, bool) { return t.deep, true }, true) },
		func() { m.joinUnique(func(s *side, t *term) (any, bool) { return s.nameKey(t, false), true }, false) },
		func() { atOutputs(m.takeMates) },
	} {
		step()
		if err := m.spread(meter); err != nil {
			return err
		}
	}
	return nil
}

// anchor pairs what can be told without its neighbours. Names count only for ops with weights, and numbered
// ones only after values. Weights may have been exchanged, so they count only where a layer came or went.
func (m *matcher) anchor() {
	m.joinUnique(func(s *side, t *term) (any, bool) {
		if !t.isWeighted {
			return nil, false
		}
		return s.nameKey(t, true), true
	}, false)
	m.joinUnique(func(_ *side, t *term) (any, bool) { return t.deep, t.isLive }, false)

	numbering, counts := map[string]uint64{}, map[string]int{} // both are 0 where the sides agree
	for i, s := range []*side{m.a, m.b} {
		for _, id := range s.order {
			if t := &s.terms[id]; t.isWeighted {
				numbering[s.nameKey(t, true)] += uint64(1-2*i) * mixText(1, s.nameKey(t, false))
				counts[t.op] += 1 - 2*i
			}
		}
	}
	m.joinUnique(func(s *side, t *term) (any, bool) {
		if !t.isWeighted {
			return nil, false
		}
		return s.nameKey(t, false), numbering[s.nameKey(t, true)] == 0
	}, false)
	m.joinUnique(func(s *side, t *term) (any, bool) {
		if !t.isWeighted || counts[t.op] == 0 {
			return nil, false
		}
		hash := t.local
		for _, r := range t.operands {
			if s.at(r).stored != nil {
				hash += s.at(r).deep
			}
		}
		return hash, true
	}, false)
}

func (s *side) nameKey(t *term, withoutNumbers bool) string {
	parts := strings.Split(strings.TrimPrefix(t.name(), s.root()), "/")
	for i := 0; i < len(parts) && withoutNumbers; i++ {
		parts[i] = stem(parts[i])
	}
	return strings.Join(parts, "/") + " " + t.op
}

// joinUnique pairs the free ops whose trait no other has, or with inOrder those that as many have on each side.
func (m *matcher) joinUnique(traitOf func(*side, *term) (any, bool), inOrder bool) {
	var groups [][2][]int32
	places := map[any]int{}
	for i, s := range []*side{m.a, m.b} {
		for _, id := range s.order {
			if !s.isFree(id) {
				continue
			}
			trait, ok := traitOf(s, &s.terms[id])
			if !ok {
				continue
			}
			at, found := places[trait]
			if !found {
				at, places[trait], groups = len(groups), len(groups), append(groups, [2][]int32{})
			}
			groups[at][i] = append(groups[at][i], id)
		}
	}
	for _, group := range groups {
		for i := 0; len(group[0]) == len(group[1]) && i < len(group[0]) && (inOrder || len(group[0]) == 1); i++ {
			m.join(group[0][i], group[1][i])
		}
	}
}

func haveOneOp(a, b *term) bool { return a.op == b.op }

// A way leads from a pair to more. The surest comes first: a layer starts with its weights, so users come before operands.
type way int

const (
	usersAlike way = iota
	operandsAlike
	usersOfOneOp
	operandsOfOneOp
	operandsReplaced
	operandsFurtherUp
	wayCount
)

func (m *matcher) spread(meter *progress.Meter) error {
	for w := way(0); w < wayCount; {
		if m.done[w] == len(m.pairs) {
			w++
			continue
		}
		pair, before := m.pairs[m.done[w]], len(m.pairs)
		switch m.done[w]++; w {
		case usersAlike, usersOfOneOp:
			m.toUsers(pair, w == usersAlike)
		case operandsAlike:
			m.toOperands(pair, func(a, b *term) bool { return a.local == b.local })
		case operandsOfOneOp:
			m.toOperands(pair, haveOneOp)
		case operandsReplaced:
			m.toOperands(pair, m.takeMates)
		case operandsFurtherUp:
			m.eachOperand(pair, m.lookFurtherUp)
		}
		if len(m.pairs) > before {
			w = 0
		}
		if err := meter.Tick(); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) toOperands(pair [2]int32, fit func(a, b *term) bool) {
	m.eachOperand(pair, func(x, y ref) {
		if m.a.isFree(x.term) && m.b.isFree(y.term) && fit(m.a.at(x), m.b.at(y)) {
			m.join(x.term, y.term)
		}
	})
}

// eachOperand visits the operands that lie in one place. Of lists of two lengths, those are the ends that agree.
func (m *matcher) eachOperand(pair [2]int32, visit func(x, y ref)) {
	m.eachOperandOf(&m.a.terms[pair[0]], &m.b.terms[pair[1]], visit)
}

func (m *matcher) eachOperandOf(a, b *term, visit func(x, y ref)) {
	x, y := a.operands, b.operands
	if a.commutes && b.commutes && len(x) == 2 && len(y) == 2 && m.areSwapped(x, y) {
		visit(x[0], y[1])
		visit(x[1], y[0])
		return
	}
	for ; len(x) > 0 && len(y) > 0 && (len(x) == len(y) || m.similarity(x[0], y[0]) > 0); x, y = x[1:], y[1:] {
		visit(x[0], y[0])
	}
	for ; len(x) > 0 && len(y) > 0 && m.similarity(x[len(x)-1], y[len(y)-1]) > 0; x, y = x[:len(x)-1], y[:len(y)-1] {
		visit(x[len(x)-1], y[len(y)-1])
	}
}

// areSwapped breaks a tie by which operand has the longer way behind it.
func (m *matcher) areSwapped(x, y []ref) bool {
	if straight, crossed := m.similarity(x[0], y[0])+m.similarity(x[1], y[1]), m.similarity(x[0], y[1])+m.similarity(x[1], y[0]); straight != crossed {
		return crossed > straight
	}
	return cmp.Compare(m.a.at(x[0]).height, m.a.at(x[1]).height)*cmp.Compare(m.b.at(y[0]).height, m.b.at(y[1]).height) < 0
}

// similarity scores how likely two operands are the same one. It is not positive if nothing says so.
func (m *matcher) similarity(x, y ref) (score int) {
	a, b := m.a.at(x), m.b.at(y)
	switch isSamePort := x.port == y.port; {
	case m.a.mate[x.term] == y.term && isSamePort:
		score = 16
	case m.a.mate[x.term] >= 0 || m.b.mate[y.term] >= 0:
		score = -8
	}
	for i, agrees := range [...]bool{a.op == b.op || a.stored != nil && b.stored != nil, a.local == b.local, a.form == b.form} {
		if agrees {
			score += 1 << i
		}
	}
	if a.deep == b.deep && x.port == y.port {
		score += 32
	}
	return score
}

// toUsers pairs the ops that use a pair in one way, if just one does so on each side.
func (m *matcher) toUsers(pair [2]int32, mustBeAlike bool) {
	type trait struct {
		op             string
		local          uint64
		position, port int32
	}
	isFreeIn := func(s *side) func(use) bool { return func(u use) bool { return s.isFree(u.term) } }
	if !slices.ContainsFunc(m.a.usesOf(pair[0]), isFreeIn(m.a)) || !slices.ContainsFunc(m.b.usesOf(pair[1]), isFreeIn(m.b)) {
		return
	}
	const several = -1
	traitOf := func(s *side, u use) trait {
		t := &s.terms[u.term]
		found := trait{t.op, 0, u.position, t.operands[u.position].port}
		if mustBeAlike {
			found.local = t.local
		}
		if t.commutes {
			found.position = 0
		}
		return found
	}
	users := map[trait][2]int32{} // 1 + the term
	for i, s := range []*side{m.a, m.b} {
		for _, u := range s.usesOf(pair[i]) {
			if key := traitOf(s, u); s.isFree(u.term) {
				found := users[key]
				if found[i] == 0 || found[i] == u.term+1 {
					found[i] = u.term + 1
				} else {
					found[i] = several
				}
				users[key] = found
			}
		}
	}
	for _, u := range m.a.usesOf(pair[0]) {
		if found := users[traitOf(m.a, u)]; found[0] > 0 && found[1] > 0 && !m.disagree(found[0]-1, found[1]-1) {
			m.joinIfFree(found[0]-1, found[1]-1)
		}
	}
}

// disagree reports whether two ops take, in one place, results that are known to be different ones.
func (m *matcher) disagree(a, b int32) (found bool) {
	const manyOperands = 16 // would be looked at from each of them
	if len(m.a.terms[a].operands) > manyOperands {
		return true
	}
	m.eachOperand([2]int32{a, b}, func(x, y ref) {
		found = found || m.a.mate[x.term] != y.term && (m.a.mate[x.term] >= 0 || m.b.mate[y.term] >= 0)
	})
	return found
}

// takeMates reports whether two ops take the same results.
func (m *matcher) takeMates(a, b *term) bool {
	x, y := m.a.computed(a), m.b.computed(b)
	isMate := func(x, y int32) bool { return m.a.mate[x] == y }
	if len(x) == 2 && len(y) == 2 && isMate(x[0], y[1]) && isMate(x[1], y[0]) {
		return true
	}
	return len(x) > 0 && slices.EqualFunc(x, y, isMate)
}

// computed lists the operands that are no leaves.
func (s *side) computed(t *term) (operands []int32) {
	for _, r := range t.operands {
		if s.at(r).stored == nil {
			operands = append(operands, r.term)
		}
	}
	return operands
}

// lookFurtherUp gets past a few ops that only one side has, to the nearest two that are alike.
func (m *matcher) lookFurtherUp(x, y ref) {
	a, b := m.a.chain(x.term), m.b.chain(y.term)
	for distance := 1; distance < len(a)+len(b)-1; distance++ {
		for i := max(0, distance-len(b)+1); i <= min(distance, len(a)-1); i++ {
			if m.a.terms[a[i]].local == m.b.terms[b[distance-i]].local {
				m.join(a[i], b[distance-i])
				return
			}
		}
	}
}

// chain follows the main operand of free ops for a few steps.
func (s *side) chain(id int32) (chain []int32) {
	const maxSteps = 8
	for len(chain) < maxSteps && s.isFree(id) {
		chain = append(chain, id)
		operands := s.terms[id].operands
		main := slices.IndexFunc(operands, func(r ref) bool { return s.at(r).isLive })
		if main < 0 {
			break
		}
		id = operands[main].term
	}
	return chain
}
