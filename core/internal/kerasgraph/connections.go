package kerasgraph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// CheckConnections finds the references that lead nowhere, or in a circle.
func CheckConnections(model *kerasconfig.Layer, nodes map[*kerasconfig.Layer]weights.Node) (outcome format.Outcome) {
	const danglingInput, cycle = "dangling-input", "cycle"
	isReported := map[[2]string]bool{}
	for _, inner := range append(slices.Collect(model.All()), model) {
		if inner.Graph == nil {
			continue
		}
		for _, problem := range inner.Graph.Problems {
			finding := format.Finding{
				Code: danglingInput, Subject: cmp.Or(problem.Layer.Path, problem.Layer.Name),
				Problem: fmt.Sprintf("Refers to a call of %q that the config does not have.", problem.Target),
				Advice:  "The config was probably edited by hand. Correct it, or save the model again.",
			}
			if problem.IsCycle {
				finding.Code, finding.Problem = cycle, fmt.Sprintf("Takes the output of %q, which depends on its own.", problem.Target)
			}
			if node, isDrawn := nodes[problem.Layer]; isDrawn {
				finding.Nodes = []weights.Node{node}
			}
			if key := [2]string{finding.Code, finding.Subject}; !isReported[key] {
				isReported[key], outcome.Findings = true, append(outcome.Findings, finding)
			}
		}
	}
	outcome.Checks = []format.Check{{Name: "Connections between layers", Extent: plain.Count(LayerCount(model), "layer"), Codes: []string{danglingInput, cycle}}}
	return outcome
}
