package graph

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func openJAX(t *testing.T, path string) page {
	return page{viewtest.Open(t, "stablehlo/corpus/generated/"+path).Visit("#tab=graph"), t}
}

func TestAModuleIsDrawnAsItsLayers(t *testing.T) {
	want := []string{
		"ids|input", "Embed_0|gather|[20, 8]", "LayerNorm_0|Normalization|2×[8]", "generate.py line 46|compare",
		"MultiHeadDotProductAttention_0|28 nodes|288 parameters", "add|", "Dense_1|dot_general|[8, 16] [16]", "gelu|tanh",
		"Dense_0|dot_general|[16, 8] [8]", "add|add_1", "output_0|output",
	}
	if diff := cmp.Diff(want, openJAX(t, "flax_attention/model").words()); diff != "" {
		t.Error(diff)
	}
}

func TestKerasOnJAXIsDrawnWithoutItsPlumbing(t *testing.T) {
	want := []string{
		"image|input", "features|convolution|[3, 3, 1, 4] [4]", "norm|Normalization|4×[4]", "global_average_pooling2d|reduce",
		"scores|dot_general|[4, 3] [3]", "output_0|output",
	}
	if diff := cmp.Diff(want, openJAX(t, "keras_export/model").words()); diff != "" {
		t.Error(diff)
	}
}

func TestAnOpOfAModuleLeadsToItsWeightsAndItsSignature(t *testing.T) {
	p := open(t, "xla_call_module/model")
	p.stage().OnClick(p.box("dot||kernel [3, 4]"), picture.None, false)
	p.Expect("panel", "Multiplies two tensors", "serving_default", "kernel", "float32 [3, 4]", "XlaCallModule@main")
}

func TestARegionOpensAsABody(t *testing.T) {
	p := openJAX(t, "encodings/graph.pb")
	p.Visit("#tab=graph&outputs=v0.9.0/XlaCallModule")
	p.stage().OnClick(p.box("body ›"), picture.None, false)
	p.click("panel", "Open body")
	p.box("dot_general||constant_4 [4, 4]")
}

func TestAModuleThatIsNotReadSaysWhy(t *testing.T) {
	p := openJAX(t, "encodings/graph.pb")
	p.Visit("#tab=graph&outputs=text/XlaCallModule")
	p.stage().OnClick(p.box("StableHLO program"), picture.None, false)
	p.Expect("panel", "Call version", "Its ops are not drawn, since the module is MLIR text")
}
