package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/imports"
	"github.com/tfloupe/tfloupe/core/ops"
)

var firstLenient, _ = ops.ParseRelease("2.6") // the oldest that was seen to ignore an unknown attribute; 2.4 refuses it

// A Fit counts the findings that a release would add as the target.
type Fit struct {
	Release ops.Release
	Errors  int

	warnings int
}

// Fits judges each of ops.Releases. It is empty for a model without a graph.
func (c *Checker) Fits() []Fit { return slices.Clone(c.fits) }

func (c *Checker) fitReleases() (fits []Fit) {
	if len(c.model.MetaGraphs) == 0 {
		return nil
	}
	for _, release := range ops.Releases() {
		r := Report{Findings: c.findingsFor(release)}
		fits = append(fits, Fit{release, r.Count(Error), r.Count(Warning)})
	}
	return fits
}

// A trial compares a model's ops with those of one release.
type trial struct {
	target   ops.Release
	name     string // "TensorFlow 2.8"
	findings []Finding
}

func (c *Checker) targetFindings(target ops.Release) []Finding {
	if target == 0 {
		return c.refusedByAll()
	}
	return c.findingsFor(target)
}

func (c *Checker) findingsFor(target ops.Release) []Finding {
	t := trial{target: target, name: "TensorFlow " + target.String()}
	for op, used := range c.usage {
		t.tryOp(op, used)
	}
	for _, metaGraph := range c.model.MetaGraphs {
		if g, version := metaGraph.Graph, target.Producer(); g.MinConsumer > version || slices.Contains(g.BadConsumers, version) {
			t.add(VersionRefusedInTarget, "", fmt.Sprintf("The graph does not allow a reader of graph version %d, which %s is.", version, t.name),
				"Load it with the release that wrote it.", &tally{})
		}
	}
	t.tryModules(&c.compiled)
	return t.findings
}

func (t *trial) add(code Code, subject, problem, advice string, nodes *tally) {
	if nearest := t.target.Nearest(); nearest != t.target {
		problem += " That is judged by " + nearest.String() + ", the nearest older release whose ops are known."
	}
	finding := newFinding(code, subject, problem, advice).at(nodes)
	if code == AttrMissingInTarget && t.target >= firstLenient {
		finding.Severity = Warning
	}
	t.findings = append(t.findings, finding)
}

func (t *trial) tryOp(op string, used *opUsage) {
	def := t.target.Lookup(op)
	switch {
	case ops.Lookup(op) == nil:
		problem, advice := describeUnknown(op, used.producer)
		t.add(OpMissingInTarget, op, t.name+" alone has no such op. "+problem, advice, &used.tally)
	case def == nil:
		t.add(OpMissingInTarget, op, t.name+" has no such op.", t.remedy(op, func(*ops.Def) bool { return true }), &used.tally)
	case isRetired(def, used.producer):
		t.add(OpMissingInTarget, op, fmt.Sprintf("%s refuses this op in graphs from version %d on.", t.name, def.DeprecatedFrom),
			t.remedy(op, func(other *ops.Def) bool { return !isRetired(other, used.producer) }), &used.tally)
	default:
		for name, attr := range used.attrs {
			t.tryAttr(def, name, attr)
		}
		t.tryRequired(def, used)
	}
}

func isRetired(def *ops.Def, producer int) bool {
	return def.DeprecatedFrom > 0 && def.DeprecatedFrom <= producer
}

func (t *trial) tryAttr(def *ops.Def, name string, used *attrUsage) {
	subject, declared := def.Name+"."+name, def.Attr(name)
	if declared == nil {
		problem := t.name + " does not know this attribute, and refuses the node."
		if t.target >= firstLenient {
			problem = t.name + " does not know this attribute, and ignores it."
		}
		advice := t.remedy(def.Name, func(other *ops.Def) bool { return other.Attr(name) != nil })
		switch {
		case !used.departs:
			problem += " It holds only its default."
			advice = "Export again with default attributes stripped."
		case subject == "VarHandleOp.debug_name":
			problem += " It does not hold its default, but is only a label."
			if t.target >= firstLenient {
				advice = "Nothing needs to be done."
			}
		case used.def == nil:
			problem += " Its default is not known, so results may depend on it."
		default:
			problem += " It does not hold its default, so results may depend on it."
		}
		t.add(AttrMissingInTarget, subject, problem, advice, &used.tally)
		return
	}
	refused := used.refusedBy(declared)
	if len(refused) == 0 {
		return
	}
	var nodes tally
	for _, choice := range refused {
		nodes.merge(used.choices[choice])
	}
	accepts := func(other *ops.Def) bool {
		return other.Attr(name) != nil && len(used.refusedBy(other.Attr(name))) == 0
	}
	t.add(AttrRefusedInTarget, subject, t.name+" does not allow "+series(refused)+" here.", t.remedy(def.Name, accepts), &nodes)
}

// refusedBy lists the values in use that a declaration does not allow.
func (u *attrUsage) refusedBy(declared *ops.AttrDef) []string {
	if declared.Allowed == nil {
		return nil
	}
	allowed := imports.Choices(graph.AttrFromBytes(declared.Name, declared.Allowed))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u.choices)), func(choice string) bool { return slices.Contains(allowed, choice) })
}

// tryRequired finds the nodes that leave out an attribute for which the target has no default.
func (t *trial) tryRequired(def *ops.Def, used *opUsage) {
	for _, declared := range def.Attrs {
		if stored := used.attrs[declared.Name]; declared.Default != nil || stored != nil && stored.count == used.count {
			continue
		}
		var nodes tally
		for _, layout := range slices.Sorted(maps.Keys(used.layouts)) {
			if !slices.Contains(strings.Fields(layout), declared.Name) {
				nodes.merge(used.layouts[layout])
			}
		}
		optional := func(other *ops.Def) bool {
			attr := other.Attr(declared.Name)
			return attr == nil || attr.Default != nil
		}
		t.add(AttrRefusedInTarget, def.Name+"."+declared.Name, t.name+" has no default for this attribute, and nodes leave it out.",
			t.remedy(def.Name, optional), &nodes)
	}
}

// remedy names the release nearest to the target whose declaration of the op would do.
func (t *trial) remedy(op string, suits func(*ops.Def) bool) string {
	exportAgain := "export again from " + t.target.String() + "."
	var older ops.Release
	for _, release := range ops.Releases() {
		if def := release.Lookup(op); def == nil || !suits(def) {
			continue
		}
		if release > t.target {
			return "Load with " + release.String() + " or later, or " + exportAgain
		}
		older = release
	}
	if older != 0 {
		return "Load with " + older.String() + ", or " + exportAgain
	}
	return "No known release accepts it: " + exportAgain
}
