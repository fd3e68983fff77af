package infer

import (
	"math"

	"github.com/tfloupe/tfloupe/core/internal/inline"
)

const (
	endless       = math.MaxInt64
	unknownRounds = -1
)

// Rounds is how often a loop of a Sized table runs its body. That is known if its condition compares counters,
// which start at a constant and change by a constant, with fixed limits. A TF1 loop goes by its LoopCond.
func (t *Table) Rounds(node int32) (count int64, known bool) {
	l, test := counting{condition: t, body: t}, inline.Dangling
	if stored := t.flat.Nodes[node].Stored(); stored.Op != "LoopCond" {
		l.condition, l.body = t.Inside(node, stored.Attr("cond").Func().Name), t.Inside(node, stored.Attr("body").Func().Name)
		if l.condition == nil || l.body == nil || len(l.condition.flat.Roots) != 1 {
			return 0, false
		}
		test = l.condition.flat.Roots[0]
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.evaluate(node)
	if l.loop = t.callOf(node); l.isSpelledOut() {
		test = l.loop.input(0)
	}
	count = l.holdsFor(test, 0)
	return count, count != unknownRounds && count != endless
}

// A counting follows the counters of a loop. Each goes by the position of its argument, or in TF1 by the id of its Merge.
type counting struct {
	loop            call
	condition, body *Table
}

func (l counting) isSpelledOut() bool { return l.body == l.loop.table }

// counter gives a counter's first value, and the tensor of the body that is its next.
func (l counting) counter(counter int) (first []int64, next inline.Input) {
	switch {
	case counter < 0:
	case l.isSpelledOut():
		entering, next, _ := l.body.cycleAt(int32(counter))
		return l.body.value(entering, 0), next
	case counter < len(l.body.flat.Roots):
		return l.loop.partial(counter), l.body.flat.Roots[counter]
	}
	return nil, inline.Dangling
}

// behind skips the nodes that only hand a number on.
func (t *Table) behind(input inline.Input) inline.Input {
	for range maxSizedSteps {
		if input.Node < 0 {
			break
		}
		switch c := t.callOf(input.Node); {
		case t.flat.Nodes[input.Node].Role == inline.Passes:
			input = c.input(int(input.Output))
		case c.node.Op == "Squeeze" || c.node.Op == "Reshape" || c.node.Op == "Switch" || c.node.Op == "NextIteration":
			input = c.input(0)
		default:
			return input
		}
	}
	return inline.Dangling
}

// counterAt is the counter that a tensor of the condition or the body is, or -1.
func (l counting) counterAt(t *Table, input inline.Input) int {
	if input = t.behind(input); input.Node < 0 {
		return -1
	}
	if _, _, isCycle := t.cycleAt(input.Node); isCycle && l.isSpelledOut() {
		return int(input.Node)
	}
	if node := &t.flat.Nodes[input.Node]; node.Kind == inline.Parameter && !l.isSpelledOut() {
		return int(node.Index)
	}
	return -1
}

// holdsFor is the number of rounds for which a part of the condition is true, if it is false ever after.
func (l counting) holdsFor(input inline.Input, depth int) int64 {
	const maxDepth = 6
	if input = l.condition.behind(input); input.Node < 0 || depth > maxDepth {
		return unknownRounds
	}
	if value := l.condition.value(input, 0); len(value) == 1 && value[0] != unknown {
		return min(max(value[0], -value[0]), 1) * endless
	}
	c := l.condition.callOf(input.Node)
	switch c.node.Op {
	case "LogicalAnd", "LogicalOr":
		a, b := l.holdsFor(c.input(0), depth+1), l.holdsFor(c.input(1), depth+1)
		switch {
		case c.node.Op == "LogicalAnd" && (a == 0 || b == 0):
			return 0
		case c.node.Op == "LogicalAnd" || min(a, b) == unknownRounds:
			return min(a, b)
		}
		return max(a, b)
	case "Less", "LessEqual":
		return l.staysBelow(c, 0, 1, c.node.Op == "LessEqual")
	case "Greater", "GreaterEqual":
		return l.staysBelow(c, 1, 0, c.node.Op == "GreaterEqual")
	}
	return unknownRounds
}

// staysBelow is the number of rounds for which one input of a comparison is below the other.
func (l counting) staysBelow(c call, low, high int, orEqual bool) int64 {
	lowStart, lowStep, lowIsKnown := l.course(c, low)
	highStart, highStep, highIsKnown := l.course(c, high)
	gap, closing := highStart-lowStart, lowStep-highStep
	if orEqual {
		gap++
	}
	switch {
	case !lowIsKnown || !highIsKnown || closing < 0 && gap <= 0:
		return unknownRounds
	case gap <= 0:
		return 0
	case closing <= 0:
		return endless
	}
	return (gap + closing - 1) / closing
}

// course is the first value of an input of a comparison, and what each round adds to it.
func (l counting) course(c call, position int) (start, step int64, known bool) {
	if start, known = c.integer(position); known {
		return start, 0, isKnown(max(start, -start))
	}
	counter := l.counterAt(l.condition, c.input(position))
	first, next := l.counter(counter)
	if next = l.body.behind(next); len(first) != 1 || next.Node < 0 {
		return 0, 0, false
	}
	update := l.body.callOf(next.Node)
	switch op := update.node.Op; {
	case op != "Add" && op != "AddV2" && op != "Sub":
		known = false
	case l.counterAt(l.body, update.input(0)) == counter:
		if step, known = update.integer(1); op == "Sub" {
			step = -step
		}
	default:
		step, known = update.integer(0)
		known = known && op != "Sub" && l.counterAt(l.body, update.input(1)) == counter
	}
	return first[0], step, known && isSmall(first[0]) && isSmall(step)
}
