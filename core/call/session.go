package call

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// sessionFeeds lists each tensor once, as a session demands. It adds the assets that the signature
// reads, since a loader gives their paths only to the nodes that it runs itself.
func (p *plan) sessionFeeds() []feed {
	feeds := slices.Clone(p.feeds)
	if len(p.meta.Assets) > 0 && p.model.Format == core.SavedModel {
		for _, asset := range p.meta.Assets {
			if node := p.meta.Graph.Resolve(asset.Tensor).Node; node >= 0 && p.reach.Of(graph.NodeAt{Body: &p.meta.Graph.Body, Index: node}) == graph.Needed {
				named := end{key: asset.Filename, op: p.meta.Graph.Nodes[node].Name, dtype: tensor.String}
				feeds = append(feeds, feed{end: named, Input: Input{asset: path.Join(p.path, "assets", asset.Filename)}, size: tensor.Shape{}})
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(feeds, func(f feed) bool {
		repeated := seen[f.tensor()]
		seen[f.tensor()] = true
		return repeated
	})
}

// splitFetches sets apart the outputs that are inputs too, which the C API refuses to fetch.
// It gives the line to print for each of those.
func (p *plan) splitFetches() (fetched []end, echoed []string) {
	sizes := map[string]tensor.Shape{}
	for _, f := range p.feeds {
		sizes[f.tensor()] = f.size
	}
	for _, fetch := range p.fetches {
		if size, isFed := sizes[fetch.tensor()]; isFed {
			echoed = append(echoed, fetch.label()+" "+size.String())
		} else {
			fetched = append(fetched, fetch)
		}
	}
	return fetched, echoed
}

const (
	echoRemark   = "an input, handed back"
	pinnedRemark = "Some nodes ask for a device that this machine may lack"
)

func (p *plan) isPinned() bool {
	isElsewhere := func(node graph.Node) bool {
		return node.Device != "" && (!strings.Contains(strings.ToUpper(node.Device), "CPU") || strings.Contains(node.Device, "job:"))
	}
	for body := range p.meta.Graph.Bodies() {
		if slices.ContainsFunc(body.Nodes, isElsewhere) {
			return true
		}
	}
	return false
}

// needBinary refuses a text GraphDef for the interfaces that read only binary ones.
func (p *plan) needBinary() error {
	if p.model.Format == core.GraphDef && p.model.IsText {
		return fmt.Errorf("%s is a text graph, which only the Python program can load; \"tfloupe prune --out\" writes a binary one", p.model.Name)
	}
	return nil
}

// reachOf is what some outputs need, as far back as the inputs or an input pipeline.
func reachOf(ctx context.Context, g *graph.Graph, inputs, outputs []savedmodel.Port) (*graph.Reach, error) {
	run := (&savedmodel.Signature{Inputs: inputs, Outputs: outputs}).Run()
	run.StopsAt = func(at graph.NodeAt) bool { return inline.DeliversData(at.Node().Op) }
	return g.Reach(ctx, run)
}
