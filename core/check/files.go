package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

func (c *Checker) checkFiles() {
	isRead, isMissing := map[string]bool{}, map[*fault.Error]bool{}
	if store := c.weights.Store; store != nil {
		for _, shard := range store.Shards { // the model lists only the first hundred problems
			if shard.Problem != nil && shard.Problem.Kind == fault.Missing {
				c.add(shardMissing(path.Base(shard.Problem.File)))
			} else if shard.Problem != nil {
				c.addProblem(shard.Problem)
			}
			isRead[shard.Name] = shard.Data != nil && (c.model.Checkpoint == nil || c.model.Checkpoint.Version == 2)
			isMissing[shard.Problem] = shard.Problem != nil
		}
	}
	for _, problem := range c.model.Problems {
		if !isMissing[problem] && (!isRead[problem.File] || problem.Kind != fault.Truncated) { // the sweep names each tensor that is cut off
			c.addProblem(problem)
		}
	}
	if c.lacksVariables() {
		c.add(newFinding(VariablesMissing, "", "The graph has variables, but there is no variables/variables.index.",
			"Copy the whole model folder, with its variables folder."))
	}
}

func shardMissing(name string) Finding {
	return newFinding(ShardMissing, name, "This data shard is not there.", "Copy it beside the model's other files, under exactly this name.")
}

func (c *Checker) addProblem(problem *fault.Error) {
	switch name := path.Base(problem.File); problem.Kind {
	case fault.Missing:
		c.add(faultFinding(FileMissing, name, problem))
	case fault.LFSPointer:
		c.add(faultFinding(LFSPointer, name, problem))
	case fault.Misnamed:
		c.add(faultFinding(Misnamed, name, problem))
	default:
		c.add(faultFinding(Damaged, name, problem))
	}
}

func (c *Checker) checkAssets(index int, metaGraph *savedmodel.MetaGraph) {
	for _, asset := range metaGraph.Assets {
		var holder tally
		if name, _ := graph.SplitTensorName(asset.Tensor); metaGraph.Graph.Node(name) != nil {
			holder.add(Site{MetaGraph: index, Node: name})
		}
		file, isThere := c.model.Asset(asset.Filename)
		switch name := path.Base(asset.Filename); {
		case isOutside(asset.Filename):
			c.add(newFinding(AssetOutside, asset.Filename, "This asset's name leads out of the model's folder.",
				"See that the file is one that the model should read, or export again with it inside.").at(&holder))
		case !isThere:
			c.add(newFinding(AssetMissing, name, "The graph declares this asset, but it is not in assets/.",
				"Copy the whole model folder, with its assets.").at(&holder))
		default:
			if head, _, err := c.model.AssetText(asset.Filename, len(files.PointerStart)); err != nil {
				c.addProblem(fault.From(file.Path, err))
			} else if head == files.PointerStart {
				c.add(newFinding(LFSPointer, name, "This asset is a Git LFS pointer, not the real file.",
					"Fetch it in the repository. Run: git lfs install && git lfs pull").at(&holder))
			}
		}
	}
}

func faultFinding(code Code, subject string, problem *fault.Error) Finding {
	advice := cmp.Or(problem.Advice, "Copy, download or export it again.")
	if problem.Command != "" {
		advice += " Run: " + problem.Command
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
