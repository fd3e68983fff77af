package check

import (
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
)

func (c *Checker) checkFiles() {
	isShard := map[string]bool{}
	if source := c.model.Checkpoint; source != nil {
		for _, shard := range source.Shards {
			isShard[shard.Name] = true
		}
	}
	for _, problem := range c.model.Problems {
		if problem.Kind == fault.Missing && isShard[problem.File] {
			c.add(newFinding(ShardMissing, path.Base(problem.File), "The index names this data shard, but it is not there.",
				"Copy it beside the index, under exactly this name."))
		} else {
			c.addProblem(problem)
		}
	}
	if c.lacksVariables() {
		c.add(newFinding(VariablesMissing, "", "The graph has variables, but there is no variables/variables.index.",
			"Copy the whole model folder, with its variables folder."))
	}
}

func (c *Checker) addProblem(problem *fault.Error) {
	code := Damaged
	switch problem.Kind {
	case fault.LFSPointer:
		code = LFSPointer
	case fault.Misnamed:
		code = Misnamed
	}
	c.add(faultFinding(code, path.Base(problem.File), problem))
}

func faultFinding(code Code, subject string, problem *fault.Error) Finding {
	advice := problem.Advice
	if problem.Command != "" {
		advice = strings.TrimSpace(advice + " Run: " + problem.Command)
	}
	return newFinding(code, subject, strings.TrimSpace(path.Base(problem.File)+" "+problem.Problem+". "+problem.Detail), advice)
}

func (c *Checker) lacksVariables() bool {
	indexIsThere := slices.ContainsFunc(c.model.Problems, func(problem *fault.Error) bool {
		return problem.Kind != fault.Missing && strings.HasSuffix(problem.File, ".index")
	})
	if c.model.Format != core.SavedModel || c.model.Checkpoint != nil || indexIsThere {
		return false
	}
	if c.usage["VarHandleOp"] == nil && c.usage["VariableV2"] == nil && c.usage["Variable"] == nil {
		return false
	}
	// A TF1 graph whose variables are all local has no saver, and sets them in its init op.
	for _, metaGraph := range c.model.MetaGraphs {
		if names := metaGraph.CollectionNames(); metaGraph.Saver != nil || slices.Contains(names, "variables") || !slices.Contains(names, "local_variables") {
			return true
		}
	}
	return false
}
