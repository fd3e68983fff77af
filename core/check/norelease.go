package check

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/ops"
)

// refusedByAll gives, if no known release accepts the model, the errors of the newest one that has the fewest.
// Custom ops do not count, nor do those of a StableHLO module, which JAX writes for later releases, nor does
// what a release that is not known may accept.
func (c *Checker) refusedByAll() []Finding {
	releases, producer := ops.Releases(), 0
	for _, metaGraph := range c.model.MetaGraphs {
		producer = max(producer, metaGraph.Graph.Producer)
	}
	// A node that fits no release already has its own finding.
	onlyVersions := producer > releases[len(releases)-1].Producer() || slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Code == BadNode })
	var fewest []Finding
	refusals := map[[2]string]int{}
	for _, release := range slices.Backward(releases) {
		errors := slices.DeleteFunc(c.findingsFor(release), func(f Finding) bool {
			isCustom := f.Code == OpMissingInTarget && ops.Lookup(f.Subject) == nil
			return f.Severity != Error || isCustom || f.Subject == xlaModule || onlyVersions && f.Code != VersionRefusedInTarget
		})
		if errors = arrange(errors); len(errors) == 0 {
			return nil
		}
		for _, f := range errors {
			refusals[[2]string{string(f.Code), f.Subject}]++
		}
		if fewest == nil || len(errors) < len(fewest) {
			fewest = errors
		}
	}
	if !slices.ContainsFunc(releases, func(release ops.Release) bool { return release.Producer() == producer }) {
		// A release between the known ones may have what no known one has together.
		fewest = slices.DeleteFunc(fewest, func(f Finding) bool { return refusals[[2]string{string(f.Code), f.Subject}] < len(releases) })
	}
	return fewest
}
