package ops

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops/internal/registry"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func TestEmbeddedReleases(t *testing.T) {
	var names []string
	for _, r := range Releases() {
		names = append(names, r.String())
	}
	want := "1.14 2.4 2.6 2.7 2.8 2.9 2.10 2.11 2.12 2.13 2.14 2.15 2.16 2.17 2.18 2.19"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("releases are %s, want %s", got, want)
	}
}

func TestEveryDefinitionDecodes(t *testing.T) {
	lists := table.Unpack()
	for _, list := range lists {
		for name, stored := range list.Ops {
			var err error
			def := DecodeDef(wire.FromBytes(name, stored).Read(&err))
			if err != nil {
				t.Fatalf("%v: %v", list.Release, err)
			}
			for _, arg := range slices.Concat(def.Inputs, def.Outputs) {
				for _, attr := range []string{arg.TypeAttr, arg.NumberAttr, arg.TypeListAttr} {
					if attr != "" && def.Attr(attr) == nil {
						t.Errorf("%v: %s.%s needs the undeclared attribute %s", list.Release, name, arg.Name, attr)
					}
				}
			}
		}
	}
	slices.Reverse(lists)
	if !bytes.Equal(registry.Pack(lists), table) {
		t.Error("packing the unpacked table gives another table")
	}
}

func TestLookupNamesArguments(t *testing.T) {
	def := Lookup("TopKV2")
	wantOutputs := []Arg{{Name: "values", TypeAttr: "T"}, {Name: "indices", TypeAttr: "index_type"}}
	if diff := cmp.Diff(wantOutputs, def.Outputs); diff != "" {
		t.Error(diff)
	}
	if sorted := def.Attr("sorted"); sorted.Type != "bool" || !bytes.Equal(sorted.Default, []byte{0x28, 1}) {
		t.Errorf("sorted is %+v, want a bool that defaults to true", sorted)
	}
	if old := release(2, 8).Lookup("TopKV2"); old.Outputs[1].DType != tensor.Int32 || old.Attr("index_type") != nil {
		t.Errorf("in 2.8 the indices are always int32, got %+v", old)
	}
	if Lookup("NoOp") == nil || Lookup("SentencepieceOp") != nil || Lookup("") != nil {
		t.Error("NoOp is known, and custom and empty names are not")
	}
	if from := Lookup("TopK").DeprecatedFrom; from != 7 {
		t.Errorf("TopK is deprecated from %d, want 7", from)
	}
}

func TestOpsComeAndGo(t *testing.T) {
	for _, c := range []struct {
		op      string
		release Release
		has     bool
	}{
		{"DisableCopyOnRead", release(2, 8), false},
		{"DisableCopyOnRead", release(2, 19), true},
		{"DisableCopyOnRead", release(2, 30), true},
		{"StatelessCase", release(2, 3), false}, // judged by 1.14
		{"StatelessCase", release(2, 4), true},
		{"Rpc", release(1, 14), true},
		{"Rpc", release(2, 19), false},
		{"MatMul", release(1, 13), false},
	} {
		if has := c.release.Lookup(c.op) != nil; has != c.has {
			t.Errorf("%v has %s: %v, want %v", c.release, c.op, has, c.has)
		}
	}
	if Lookup("Rpc") == nil {
		t.Error("an op that was removed is still known")
	}
}

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]string{
		"2.8": "2.8 2.8", "v2.10.0-rc1": "2.10 2.10", "1.15": "1.15 1.14", "2.5.3": "2.5 2.4", "2.40": "2.40 2.19",
	} {
		r, err := ParseRelease(text)
		if got := r.String() + " " + r.Nearest().String(); err != nil || got != want {
			t.Errorf("%q and its nearest are %s (%v), want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "not a", "2": "not a", "newest": "not a", "2.-1": "not a", "1.5": "too old", "1.16": "there is no",
	} {
		if _, err := ParseRelease(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", text, err, want)
		}
	}
}

func TestProducers(t *testing.T) {
	for producer, want := range map[int]string{
		0: "", 21: "1.0", 38: "1.14", 119: "2.0", 134: "1.15", 175: "2.1", 987: "2.8", 1569: "2.14", 2129: "2.19", 9999: "",
	} {
		if got := ForProducer(producer).String(); got != want {
			t.Errorf("producer %d is release %q, want %q", producer, got, want)
		}
	}
	for r, want := range map[Release]int{release(1, 15): 134, release(2, 4): 561, release(2, 17): 1882, release(2, 18): 1994} {
		if got := r.Producer(); got != want {
			t.Errorf("%v writes producer %d, want %d", r, got, want)
		}
	}
}

func TestExplanationsNameRealOps(t *testing.T) {
	if len(explanations()) < 150 {
		t.Errorf("only %d ops are explained", len(explanations()))
	}
	for op, sentence := range explanations() {
		if Lookup(op) == nil && !strings.HasPrefix(op, "stablehlo.") || !strings.HasSuffix(sentence, ".") {
			t.Errorf("%s is unknown, or its explanation %q is not a sentence", op, sentence)
		}
	}
}

func TestCategories(t *testing.T) {
	for op, want := range map[string]Category{
		"Conv2D": Linear, "BatchMatMulV2": Linear, "ReluGrad": Activation, "FusedBatchNormV3": Normalization,
		"QuantizedMaxPool": Reduction, "AddV2": Arithmetic, "StatelessWhile": Control, "ParseExampleV2": Input,
		"Reshape": Other, "Addons>Conv2D": Other,
	} {
		if got := CategoryOf(op); got != want {
			t.Errorf("%s is %v, want %v", op, got, want)
		}
	}
}

func TestPackages(t *testing.T) {
	for op, want := range map[string]string{
		"SentencepieceOp": "tensorflow-text", "SimpleMLCreateModelResource": "tensorflow-decision-forests",
		"Addons>Resampler": "tensorflow-addons", "IO>DecodeWebP": "tensorflow-io", "TRTEngineOp": "TensorRT",
	} {
		if got := Package(op); !strings.Contains(got, want) {
			t.Errorf("%s comes from %q, want %s", op, got, want)
		}
	}
	if got := Package("MatMul"); got != "" {
		t.Errorf("MatMul comes from %q", got)
	}
}
