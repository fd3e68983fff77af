package diff

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A Group is several tensors with the same change: a renamed scope, or one slot of every variable.
type Group struct {
	Members []*Tensor // of a rename, as B has them

	from, to string // patterns of the keys in A and in B; "" for the side that lacks them
}

// groupTensors gathers the renames, and then the optimizer's state that only one side has, by
// pattern. A tensor that was renamed and reshaped too keeps its own line.
func groupTensors(tensors []Tensor) []*Group {
	var groups []*Group
	byPattern := map[[2]string]*Group{}
	for i := range tensors {
		t := &tensors[i]
		var from, to string
		switch a, b := t.Pair(); {
		case t.inBoth():
			continue
		case t.Partner != nil && t.B != nil && a.isLike(b):
			from, to = patterns(t.Partner.short, t.short)
		case t.Partner != nil || !t.isOptimizer():
			continue
		case t.A != nil:
			from = slotPattern(checkpoint.ShortKey(t.Key))
		default:
			to = slotPattern(checkpoint.ShortKey(t.Key))
		}
		group := byPattern[[2]string{from, to}]
		if group == nil {
			group = &Group{from: from, to: to}
			groups, byPattern[[2]string{from, to}] = append(groups, group), group
		}
		group.Members = append(group.Members, t)
	}
	groups = slices.DeleteFunc(groups, func(g *Group) bool { return len(g.Members) < 2 })
	for _, group := range groups {
		for _, t := range group.Members {
			if t.Group = group; t.Partner != nil {
				t.Partner.Group = group
			}
		}
	}
	return groups
}

func (g *Group) severity() Severity {
	worst := len(severityOrder) - 1
	for _, t := range g.Members {
		worst = min(worst, slices.Index(severityOrder, t.severity()))
	}
	return severityOrder[worst]
}

// name spells the keys with a star for the part that varies: "backbone/* → encoder/*".
func (g *Group) name() string {
	if g.from == "" || g.to == "" {
		return g.from + g.to
	}
	return g.from + " → " + g.to
}

// Line words what the group's members have in common.
func (g *Group) Line() Line {
	count := plain.Count(len(g.Members), "tensor")
	line := Line{Severity: g.severity(), Name: g.name(), A: count, B: count}
	switch {
	case g.from == "":
		line.Change, line.A, line.Detail = "Only in B", Absent, "A has no values for them"
	case g.to == "":
		line.Change, line.B, line.Detail = "Only in A", Absent, "Would not be read"
	default:
		line.Change, line.Detail = "Renamed", g.renameDetail()
	}
	return line
}

func (g *Group) renameDetail() string {
	var filled, compared, changed int
	for _, t := range g.Members {
		values, _ := t.Values()
		if t.effect() == restored {
			filled++
		}
		if values.IsDone && values.Problem == nil {
			compared++
		}
		if values.Count > 0 {
			changed++
		}
	}
	detail := "A guess from names and shapes"
	switch {
	case changed > 0:
		detail += "; " + plain.Number(changed) + " with other values"
	case compared == len(g.Members):
		detail = "The values are the same"
	}
	if filled == len(g.Members) {
		return "Restored all the same"
	}
	return detail
}
