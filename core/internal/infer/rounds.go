package infer

import (
	"math"

	"github.com/tfloupe/tfloupe/core/internal/inline"
)

const (
	endless       = math.MaxInt64
	unknownRounds = -1
)

// Rounds is how often a loop of a Sized table runs its body. That is known if its condition
// compares counters, which start at a constant and change by a constant, with fixed limits.
func (t *Table) Rounds(node int32) (count int64, known bool) {
	stored := t.flat.Nodes[node].Stored()
	condition, body := t.Inside(node, stored.Attr("cond").Func().Name), t.Inside(node, stored.Attr("body").Func().Name)
	if condition == nil || body == nil || len(condition.flat.Roots) != 1 {
		return 0, false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	l := counting{t.callOf(node), condition, body}
	count = l.holdsFor(condition.flat.Roots[0], 0)
	return count, count != unknownRounds && count != endless
}

type counting struct {
	loop            call
	condition, body *Table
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
		case c.node.Op == "Squeeze" || c.node.Op == "Reshape":
			input = c.input(0)
		default:
			return input
		}
	}
	return inline.Dangling
}

// argumentAt is the position of the function's argument that a tensor is, or -1.
func (t *Table) argumentAt(input inline.Input) int {
	if input = t.behind(input); input.Node >= 0 && t.flat.Nodes[input.Node].Kind == inline.Parameter {
		return int(t.flat.Nodes[input.Node].Index)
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
	counter := l.condition.argumentAt(c.input(position))
	if start, known = l.loop.integer(counter); !known || counter >= len(l.body.flat.Roots) {
		return 0, 0, false
	}
	next := l.body.behind(l.body.flat.Roots[counter])
	if next.Node < 0 {
		return 0, 0, false
	}
	update := l.body.callOf(next.Node)
	switch op := update.node.Op; {
	case op != "Add" && op != "AddV2" && op != "Sub":
		known = false
	case l.body.argumentAt(update.input(0)) == counter:
		if step, known = update.integer(1); op == "Sub" {
			step = -step
		}
	default:
		step, known = update.integer(0)
		known = known && op != "Sub" && l.body.argumentAt(update.input(1)) == counter
	}
	return start, step, known && isSmall(start) && isSmall(step)
}
