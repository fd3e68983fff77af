package check

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/imports"
	"github.com/tfloupe/tfloupe/core/ops"
)

// usage sums up the nodes by op, so that judging a release costs nothing for each node.
type usage map[string]*opUsage

type opUsage struct {
	tally
	producer int // the highest among the graphs that use it
	attrs    map[string]*attrUsage
	layouts  map[string]*tally // by the names of the attributes that a node stores, each followed by a space
}

type attrUsage struct {
	tally
	departs bool              // from the default, on some node
	choices map[string]*tally // the values of an attribute that some release restricts; nil for others
	def     *ops.AttrDef      // as the writer declared it; nil if unknown
}

func (u usage) add(g *graph.Graph, op string, attrs []graph.Attr, site Site) {
	used := u[op]
	if used == nil {
		used = &opUsage{attrs: map[string]*attrUsage{}, layouts: map[string]*tally{}}
		u[op] = used
	}
	used.add(site)
	used.producer = max(used.producer, g.Producer)
	layout := make([]byte, 0, 128)
	for _, attr := range attrs {
		if strings.HasPrefix(attr.Name, "_") { // these are in no op's declaration
			continue
		}
		if used.attrs[attr.Name] == nil {
			used.attrs[attr.Name] = newAttrUsage(g, op, attr.Name)
		}
		used.attrs[attr.Name].note(attr, site)
		layout = append(append(layout, attr.Name...), ' ')
	}
	alike := used.layouts[string(layout)]
	if alike == nil {
		alike = entry(used.layouts, string(layout))
	}
	alike.add(site)
}

func newAttrUsage(g *graph.Graph, op, name string) *attrUsage {
	used := &attrUsage{}
	if def := g.Def(op); def != nil {
		used.def = def.Attr(name)
	}
	if ops.Lookup(op) == nil {
		return used
	}
	for _, release := range ops.Releases() {
		if def := release.Lookup(op); def != nil && def.Attr(name) != nil && def.Attr(name).Allowed != nil {
			used.choices = map[string]*tally{}
			break
		}
	}
	return used
}

func (u *attrUsage) note(attr graph.Attr, site Site) {
	u.add(site)
	u.departs = u.departs || !isDefault(attr, u.def)
	if u.choices != nil {
		for _, choice := range slices.Compact(imports.Choices(attr)) {
			entry(u.choices, choice).add(site)
		}
	}
}

func isDefault(attr graph.Attr, def *ops.AttrDef) bool {
	if def == nil || def.Default == nil || attr.Stored().Size() != int64(len(def.Default)) {
		return false
	}
	stored, err := attr.Stored().Bytes()
	return err == nil && bytes.Equal(stored, def.Default)
}

func (c *Checker) reportOps() {
	for op, used := range c.usage {
		if ops.Lookup(op) == nil {
			problem, advice := describeUnknown(op, used.producer)
			c.add(newFinding(UnknownOp, op, problem, advice).at(&used.tally))
		}
	}
}

func describeUnknown(op string, producer int) (problem, advice string) {
	if name := ops.Package(op); name != "" {
		return "This op comes from " + name + ".", "Import that package, or use a server built with it, before loading the model."
	}
	releases := ops.Releases()
	oldest, newest := releases[0], releases[len(releases)-1]
	problem = "No known release from " + oldest.String() + " to " + newest.String() + " has this op."
	switch {
	case producer > newest.Producer():
		return problem, "A newer one wrote the model: load it with that release, and with the op's library if it is a custom op."
	case producer > 0 && producer <= oldest.Producer():
		return problem, "It may be from tf.contrib or a custom library: load that first, in the release that wrote the model."
	}
	return problem, "Load the library that defines it, with tf.load_op_library, before loading the model."
}
