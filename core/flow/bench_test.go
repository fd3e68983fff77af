package flow_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
)

var benchModel = flag.String("model", "../../test/fixtures/corpus/generated/keras_cnn/model", "the model to benchmark")

// BenchmarkComputation goes from an open model to the shapes of all its edges.
func BenchmarkComputation(b *testing.B) {
	path := *benchModel
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		model := must(core.Open(os.DirFS(filepath.Dir(path)), filepath.Base(path)))
		b.StartTimer()
		var g *flow.Graph
		if signatures := model.Main().PublicSignatures(); len(signatures) > 0 {
			g = ofSignature(model, signatures[0].Key)
		} else {
			g = ofOutputs(model, must(flow.GuessEnds(b.Context(), model.Main())).LikelyOutputs()...)
		}
		for i := range g.Nodes {
			for _, edge := range g.Nodes[i].Inputs {
				g.Carries(edge)
			}
		}
		_ = model.Close()
	}
}
