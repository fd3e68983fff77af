package behaviour

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A judge compares each pair of one signature, and reports what has none.
type judge struct {
	*report
	*matcher
	signature string

	twins     map[[2]int32]bool // pairs beside the mates, where one side computes twice what the other does once
	partners  map[int32][]int32 // by the term in B
	isCovered [2][]bool         // it has a mate or a twin
	isResized []bool            // in B: a change at or before the term may have changed its shape

	spelledSizes []Change // which mostly follow from another change
	hasResizing  bool     // some other change may have changed a shape
}

func (j *judge) run(ctx context.Context, outputs []output) error {
	j.findTwins(outputs)
	j.isResized = make([]bool, len(j.b.terms))
	meter, groups := progress.Start(ctx, "Comparing the ops", 0), j.groupLoneOps()
	for _, id := range j.b.order {
		b := &j.b.terms[id]
		if b.stored != nil {
			continue
		}
		j.isResized[id] = !j.isCovered[1][id] || slices.ContainsFunc(b.operands, func(r ref) bool { return j.isResized[r.term] })
		for _, group := range groups[id] {
			j.add(&j.Changes, j.changeOfGroup(group))
		}
		if mate := j.b.mate[id]; mate >= 0 {
			j.compare(mate, id)
		}
		for _, twin := range j.partners[id] {
			j.compare(twin, id)
		}
		if err := meter.Tick(); err != nil {
			return err
		}
	}
	for _, group := range groups[noRef.term] {
		j.add(&j.Changes, j.changeOfGroup(group))
	}
	for _, o := range outputs {
		j.compareOutput(o)
	}
	j.addSpelledSizes()
	j.compareIdle()
	j.noteTheRest()
	return nil
}

func (j *judge) findTwins(outputs []output) {
	j.twins, j.partners = map[[2]int32]bool{}, map[int32][]int32{}
	for i, s := range []*side{j.a, j.b} {
		j.isCovered[i] = make([]bool, len(s.terms))
		for id, mate := range s.mate {
			j.isCovered[i][id] = mate >= 0
		}
	}
	pairs := slices.Clip(j.pairs)
	visit := func(x, y ref) {
		a, b, pair := j.a.at(x), j.b.at(y), [2]int32{x.term, y.term}
		if j.a.mate[x.term] == y.term || a.deep != b.deep || a.stored != nil || b.stored != nil || a.isRandom || j.twins[pair] {
			return
		}
		if len(pairs) > 4*(len(j.a.order)+len(j.b.order)) {
			j.doubt("A and B repeat the same ops in too many different ways to pair them.")
			return
		}
		j.twins[pair], j.partners[y.term], pairs = true, append(j.partners[y.term], x.term), append(pairs, pair)
		j.isCovered[0][x.term], j.isCovered[1][y.term] = true, true
	}
	for _, o := range outputs {
		if o.refs[0] != noRef && o.refs[1] != noRef {
			visit(o.refs[0], o.refs[1])
		}
	}
	for i := 0; i < len(pairs); i++ {
		j.eachOperand(pairs[i], visit)
	}
}

func (j *judge) site(b *term) Site {
	return Site{j.signature, j.b.scope(b), j.b.layer(b), []link.Place{b.place()}}
}

// isLone reports whether an operand is an op that only its side has, which is reported as such.
func (j *judge) isLone(side int, r ref) bool {
	return !j.isCovered[side][r.term] && j.side(side).at(r).stored == nil
}

func (j *judge) side(index int) *side { return [2]*side{j.a, j.b}[index] }

func (j *judge) agree(x, y ref) bool {
	return x.port == y.port && (j.a.mate[x.term] == y.term || j.twins[[2]int32{x.term, y.term}])
}

func (j *judge) compare(idA, idB int32) {
	a, b := &j.a.terms[idA], &j.b.terms[idB]
	mayResize := a.op != b.op
	if a.op != b.op {
		j.add(&j.Changes, Change{Site: j.site(b), Kind: Replaced, A: a.shownOp(), B: b.shownOp(), Detail: a.shownOp() + " became " + b.shownOp()})
	} else if !slices.Equal(a.settings, b.settings) && (b.op != "EnsureShape" || !j.isResized[idB]) {
		mayResize = j.compareSettings(a, b)
	}
	var rewired []ref // in B
	unvisited := j.countOperands(0, a, mayResize) + j.countOperands(1, b, mayResize)
	isExplained := mayResize
	j.eachOperandOf(a, b, func(x, y ref) {
		for side, r := range [2]ref{x, y} {
			if !j.needsNoPlace(side, r, isExplained) {
				unvisited--
			}
		}
		switch from, to := j.a.at(x).stored, j.b.at(y).stored; {
		case from != nil && to != nil:
			mayResize = j.compareLeaves(from, to, idB) || mayResize
		case j.isLone(0, x) || j.isLone(1, y):
			mayResize = true
		case !j.agree(x, y):
			rewired = append(rewired, y)
		}
	})
	if a.op == b.op && (len(rewired) > 0 || unvisited > 0) {
		j.add(&j.Changes, j.changeOfInputs(a, b, rewired))
	}
	j.hasResizing = j.hasResizing || mayResize && !b.isPlatforms
	j.isResized[idB] = j.isResized[idB] || mayResize || len(rewired) > 0 || len(a.operands) != len(b.operands)
}

// needsNoPlace reports whether another change explains an operand that the other side lacks: its own, or a setting such as use_bias.
func (j *judge) needsNoPlace(side int, r ref, hasOtherSetting bool) bool {
	s := j.side(side).at(r).stored
	return j.isLone(side, r) || hasOtherSetting && s != nil && s.isWeight()
}

func (j *judge) countOperands(side int, t *term, hasOtherSetting bool) (count int) {
	for _, r := range t.operands {
		if !j.needsNoPlace(side, r, hasOtherSetting) {
			count++
		}
	}
	return count
}

func (j *judge) changeOfInputs(a, b *term, rewired []ref) Change {
	withWeights := j.models[1].family != Layers || len(j.a.computed(a))-len(a.operands) != len(j.b.computed(b))-len(b.operands)
	c := Change{Site: j.site(b), Kind: Inputs, Subject: b.shownOp(), A: j.a.sources(a, withWeights), B: j.b.sources(b, withWeights)}
	if c.Detail = c.Subject + " took " + c.A + ", and now takes " + c.B; (c.A == c.B || b.op == "While") && len(rewired) > 0 {
		c.Detail = c.Subject + " takes another result of " + j.b.source(rewired[0], b)
	}
	return c
}

// sources names the layers that a term's operands come from.
func (s *side) sources(t *term, withWeights bool) string {
	const few = 8
	var names []string
	for _, r := range t.operands {
		if r.port == afterPort {
			names = append(names, "the write in "+s.source(r, t))
		} else if withWeights || s.at(r).stored == nil {
			names = append(names, s.source(r, t))
		}
	}
	return cmp.Or(prose.Series(names, few), "nothing")
}

func (s *side) source(r ref, user *term) string {
	t := s.at(r)
	if t.stored != nil && (t.stored.isVariable || !t.stored.isTensor()) {
		return t.stored.Name
	} else if t.stored != nil {
		return "a constant"
	}
	name := s.layer(t)
	if user != nil && name == s.layer(user) {
		name = strings.TrimPrefix(t.name(), s.root())
	}
	if r.port > 0 {
		name += ":" + plain.Number(int(r.port))
	}
	return name
}

// compareSettings reports whether it found a change that counts.
func (j *judge) compareSettings(a, b *term) (differs bool) {
	var names []string
	for _, s := range slices.Concat(a.settings, b.settings) {
		names = append(names, s.name)
	}
	slices.Sort(names)
	otherObject := "\n" // the prefix of the settings of a wrapped layer whose class changed
	for _, name := range slices.Compact(names) {
		from, isInA := a.setting(name)
		to, isInB := b.setting(name)
		if from.text == to.text && isInA == isInB || from.text+to.text == unset && isInA != isInB || strings.HasPrefix(name, otherObject) ||
			name == operandNames && len(a.operands) != len(b.operands) {
			continue
		}
		otherObject = name + "."
		c := changeOf(Attribute, strings.Trim(name, "()"), j.models[0].shown(a, name), j.models[1].shown(b, name))
		c.Site, c.isOfScale = j.site(b), j.models[0].family == Lite && strings.HasSuffix(name, " scale)")
		isOfOneRelease := isInA == isInB || j.models[0].family != Layers || strings.HasPrefix(name, "(")
		switch {
		case from.isForTraining || to.isForTraining:
			if isOfOneRelease {
				j.add(&j.Training, c)
			}
		case a.op == xla.Op && name == "module":
			j.doubt("The StableHLO modules in " + c.Layer + " are not the same bytes, and A or B has one whose ops tfloupe cannot read.")
		case name == xla.UnreadAttr:
			j.doubt("The StableHLO modules are not the same bytes, and tfloupe cannot read all of their " + b.op + ".")
		case spellsSizes(b, name):
			j.spelledSizes = append(j.spelledSizes, c)
		case !isOfOneRelease:
			if !isUsualDefault(name, from.text+to.text) {
				j.doubt("Only one side stores the setting " + name + " of " + b.op + ", so another release of Keras wrote it.")
			}
		default:
			j.add(&j.Changes, c)
			differs = true
		}
	}
	return differs
}

// isUsualDefault reports whether a setting that a release of Keras added leaves a layer as it was.
func isUsualDefault(name, text string) bool {
	name = name[strings.LastIndexByte(name, '.')+1:]
	return text == "False" || name == "groups" && text == "1" || name == "dtype" && text == "float32"
}

// shown is a setting's value, or else its default.
func (m *model) shown(t *term, name string) string {
	if s, found := t.setting(name); found {
		return s.text
	}
	if t.node != nil && m.family != Layers {
		if attr := t.body.Graph().AttrOf(t.node, name); attr.Present {
			return spell(t.body.Graph(), attr)
		}
	}
	return "none"
}

// whereTheyDiffer cuts two long texts down to the place where they part.
func whereTheyDiffer(a, b string) (string, string) {
	const lead, short = 24, 80
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if start := same - lead; start > 0 && max(len(a), len(b)) > short {
		a, b = "…"+strings.ToValidUTF8(a[start:], ""), "…"+strings.ToValidUTF8(b[start:], "")
	}
	return clip(a), clip(b)
}

func (j *judge) compareOutput(o output) {
	x, y := o.refs[0], o.refs[1]
	c := Change{Site: Site{Signature: j.signature, Scope: o.key, Layer: o.key}, Subject: "the output"}
	if y != noRef {
		c.Nodes, c.B = []link.Place{j.b.at(y).place()}, j.b.source(y, nil)
	}
	if x != noRef {
		c.A = j.a.source(x, nil)
	}
	switch {
	case x != noRef && j.isLone(0, x) || y != noRef && j.isLone(1, y):
		return
	case x == noRef:
		c.Kind, c.B, c.Detail = Added, "an output", "the output "+o.key+" was added"
	case y == noRef:
		c.Kind, c.A, c.Detail = Removed, "an output", "the output "+o.key+" was removed"
	case j.a.at(x).stored != nil && j.b.at(y).stored != nil:
		j.compareLeaves(j.a.at(x).stored, j.b.at(y).stored, y.term)
		return
	case j.agree(x, y):
		return
	default:
		c.Kind, c.Detail = Inputs, "the output "+o.key+" took "+c.A+", and now takes "+c.B
	}
	j.add(&j.Changes, c)
}

// noteTheRest collects what each side cannot show, and the weights that may turn out to have no pair.
func (j *judge) noteTheRest() {
	for i, s := range []*side{j.a, j.b} {
		for _, id := range s.order {
			t := &s.terms[id]
			if t.doubt != "" {
				j.cannotCompare(i, t.doubt)
			}
			if t.stored == nil || !t.stored.isWeight() || j.isPaired[t.stored] {
				continue
			}
			user := t
			if uses := s.usesOf(id); len(uses) > 0 {
				user = &s.terms[uses[0].term]
			}
			if i == 0 {
				j.lone = append(j.lone, Pair{Site{j.signature, s.scope(user), s.layer(user), nil}, t.stored, nil, true})
			} else {
				j.lone = append(j.lone, Pair{j.site(user), nil, t.stored, true})
			}
		}
	}
}
