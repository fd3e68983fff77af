package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
)

func (c *Checker) checkSavedModel() {
	if c.model.Format != core.SavedModel {
		return
	}
	var tagSets []string
	var callable, served bool
	for index, metaGraph := range c.model.MetaGraphs {
		c.checkAssets(index, metaGraph)
		tagSets = append(tagSets, quote(strings.Join(metaGraph.Tags, ",")))
		served = served || slices.Contains(metaGraph.Tags, "serve")
		for _, signature := range metaGraph.PublicSignatures() {
			callable = true
			if misordered := signature.Misordered(); len(misordered) > 0 {
				last := misordered[len(misordered)-1]
				_, output := graph.SplitTensorName(last.Tensor)
				c.add(newFinding(OutputOrder, signature.Key,
					fmt.Sprintf("Outputs are not wired in the order of their numbers: %s is tensor :%d.", last.Key, output), "Read them by key."))
			}
		}
	}
	if !callable {
		advice := "Export again with signatures=, to serve it or to call it from outside Python."
		if main := c.model.Main(); main != nil && main.Objects == nil {
			advice = "Export again with a signature_def_map, or feed and fetch tensors by name."
		}
		c.add(newFinding(NoSignature, "", "The model has no signature to call.", advice))
	}
	if !served {
		c.add(newFinding(NoServeTag, "", "No meta graph is tagged serve, only "+series(tagSets)+".",
			"Give the loader those tags, or export again with serve."))
	}
}
