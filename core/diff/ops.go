package diff

import (
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// An Op says how many nodes have an op, in all graphs and functions of each model.
type Op struct {
	Name string
	A, B int

	isSaverOnly bool // the counts differ only in the functions that save and restore
}

type opCount struct{ all, inSaver int }

func compareOps(a, b *core.Model) []Op {
	inA, inB := countOps(a), countOps(b)
	var ops []Op
	for _, name := range unionOfKeys(inA, inB) {
		x, y := inA[name], inB[name]
		ops = append(ops, Op{name, x.all, y.all, x.all != y.all && x.all-x.inSaver == y.all-y.inSaver})
	}
	return ops
}

func countOps(model *core.Model) map[string]opCount {
	counts := map[string]opCount{}
	for _, metaGraph := range model.MetaGraphs {
		ofSaver := saverFunctions(metaGraph)
		for body := range metaGraph.Graph.Bodies() {
			for i := range body.Nodes {
				count := counts[body.Nodes[i].Op]
				if count.all++; ofSaver[body.Function] {
					count.inSaver++
				}
				counts[body.Nodes[i].Op] = count
			}
		}
	}
	return counts
}

// saverFunctions finds the functions that a TF2 saver's two nodes call.
func saverFunctions(metaGraph *savedmodel.MetaGraph) map[*graph.Function]bool {
	functions := map[*graph.Function]bool{}
	if metaGraph.Saver == nil {
		return functions
	}
	for _, name := range []string{metaGraph.Saver.SaveTensor, metaGraph.Saver.RestoreOp} {
		name, _, _ = strings.Cut(name, ":")
		if node := metaGraph.Graph.Node(name); node != nil {
			for _, call := range metaGraph.Graph.Calls(node) {
				if function := metaGraph.Graph.FunctionNamed(call.Function); function != nil {
					functions[function] = true
				}
			}
		}
	}
	return functions
}
