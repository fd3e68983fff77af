package tflite_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/internal/format"
	ft "github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

func fixture(name string) string { return "lite/corpus/generated/" + name + "/model.tflite" }

func isTFLite(name string) bool {
	return !strings.Contains(name, "tfjs") && !strings.Contains(name, "web.zip") && !strings.HasPrefix(name, "convert")
}

func TestReports(t *testing.T) {
	ft.RunReports(t, "lite/corpus", 22, isTFLite, func(t *testing.T, _ string, model *core.Model) {
		// Every operator is drawn, also one that only writes a variable, but not one that only widens a weight.
		metaGraph := model.MetaGraphs[0]
		for _, signature := range metaGraph.Signatures {
			drawn := computation(t, model, signature)
			for _, node := range drawn.Nodes {
				if len(node.Missing) > 0 || node.Op == "DENSIFY" || node.Op == "(call)" {
					t.Errorf("%s is drawn as %s, and lacks %q", node.Name, node.Op, node.Missing)
				}
			}
		}
	})
}

func TestTroubleCases(t *testing.T) { ft.RunTrouble(t, "lite/trouble", 20, isTFLite) }

func computation(t *testing.T, model *core.Model, signature *savedmodel.Signature) *flow.Graph {
	variables := ft.Must(format.Of(model).Variables(t.Context(), model.MetaGraphs[0]))
	return ft.Must(flow.Between(t.Context(), variables, flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)))
}

// outline lists the ops that are drawn, each with the types of its weights.
func outline(g *flow.Graph) string {
	var parts []string
	for _, node := range g.Nodes {
		part := node.Op
		for _, chip := range node.Chips {
			if chip.Variable != nil {
				part += ":" + chip.Variable.DType.String()
			}
		}
		if node.Kind == flow.Op {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

func TestWhatIsDrawn(t *testing.T) {
	for name, want := range map[string]string{
		"float16":            "CONV_2D:float16:float16",
		"sparse":             "FULLY_CONNECTED:float32",
		"resource_variables": "ASSIGN_VARIABLE",
		"hash_table":         "CALL_ONCE",
		"two_signatures":     "FULLY_CONNECTED:float32",
	} {
		model := ft.Open(t, fixture(name))
		if got := outline(computation(t, model, model.MetaGraphs[0].Signatures[0])); !strings.Contains(got, want) || strings.Contains(got, "DEQUANTIZE") {
			t.Errorf("%s: drew %s, want %s", name, got, want)
		}
	}
}

func TestLoopOpensWithItsWeights(t *testing.T) {
	model := ft.Open(t, fixture("lstm_while"))
	g := computation(t, model, model.MetaGraphs[0].Signatures[0])
	loop := slices.IndexFunc(g.Nodes, func(node flow.Node) bool { return node.Op == "WHILE" })
	bodies := g.Bodies(loop)
	if len(bodies) != 2 || bodies[0].Attr != "body" || bodies[1].Attr != "cond" {
		t.Fatalf("bodies: %v", bodies)
	}
	if got := outline(ft.Must(g.Open(t.Context(), loop, bodies[0]))); !strings.Contains(got, "FULLY_CONNECTED:float32") {
		t.Errorf("drew %s", got)
	}
}

func TestOverview(t *testing.T) {
	for name, wanted := range map[string][]string{
		"float_cnn":       {"Scheme: None", "Ops: Builtins only"},
		"float16":         {"Scheme: float16 weights"},
		"dynamic_range":   {"Scheme: Dynamic range: int8 weights", " of float32"},
		"full_int8":       {"Scheme: Full integer: int8 weights, int8 activations", "Falls back to float: Nowhere", "stored = round(real / 0.0", "real = 0.00390625 × (stored + 128)"},
		"int16x8":         {"int8 weights, int16 activations", "before it was quantized"},
		"flex_ops":        {"Needs Flex for: AsString and Erf"},
		"custom_op":       {"Needs custom code for: Svd"},
		"metadata_labels": {"Name: Three shapes", "Files: labels.txt"},
	} {
		var text strings.Builder
		for _, section := range ft.Open(t, fixture(name)).About.Sections {
			for _, fact := range section.Facts {
				text.WriteString(fact.Label + ": " + fact.Text + "\n")
			}
		}
		for _, want := range wanted {
			if !strings.Contains(text.String(), want) {
				t.Errorf("%s lacks %q:\n%s", name, want, &text)
			}
		}
	}
}

func TestSharedBytesCountOnce(t *testing.T) {
	for _, name := range []string{"two_signatures", "lstm_while", "buffers_outside"} {
		var total int64
		for _, share := range ft.Must(ft.Open(t, fixture(name)).Weights(t.Context())).Shares {
			total += share.Bytes
		}
		if size := len(ft.Read(fixture(name))); total != int64(size) {
			t.Errorf("%s: the shares add up to %d of %d bytes", name, total, size)
		}
	}
}

// farFile is a model whose buffers were moved past 4 GiB, with zeros before them.
type farFile struct {
	fs.FileInfo
	*io.SectionReader
}

func (f farFile) Open(name string) (fs.File, error) {
	if name != "m.tflite" {
		return nil, fs.ErrNotExist
	}
	return f, nil
}

func (f farFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f farFile) Size() int64                { return f.SectionReader.Size() }
func (farFile) Close() error                 { return nil }

type mirrored []byte

const far = 5 << 30

func (m mirrored) ReadAt(data []byte, offset int64) (int, error) {
	clear(data)
	copy(data, m[min(offset%far, int64(len(m))):])
	return len(data), nil
}

func TestBuffersPastFourGiB(t *testing.T) {
	data := ft.Read(fixture("buffers_outside"))
	near := ft.OpenBytes(t, "m.tflite", data)
	moved := slices.Clone(data)
	for _, w := range ft.Must(near.Weights(t.Context())).All {
		if part := w.Parts[0]; !w.IsShared {
			stored := binary.LittleEndian.AppendUint64(nil, uint64(part.Offset))
			moved = bytes.Replace(moved, stored, binary.LittleEndian.AppendUint64(nil, uint64(part.Offset+far)), 1)
		}
	}
	info := ft.Must(fs.Stat(ft.Fixtures(), fixture("buffers_outside")))
	model := ft.OpenIn(t, farFile{info, io.NewSectionReader(mirrored(moved), 0, far+int64(len(moved)))}, "m.tflite")
	if !slices.ContainsFunc(ft.Must(model.Weights(t.Context())).All, func(w weights.Weight) bool { return w.Parts[0].Offset > far }) {
		t.Error("no buffer was moved")
	}
	ft.ExpectWithin(t, "", ft.Report(t, model)["checkpoint"], ft.Report(t, near)["checkpoint"])
}

// A file of a few kilobytes can say that each of many subgraphs has the same many tensors.
func TestTablesThatRepeatAreRefused(t *testing.T) {
	const count = 3000
	var data []byte
	add := func(numbers ...uint32) {
		for _, number := range numbers {
			data = binary.LittleEndian.AppendUint32(data, number)
		}
	}
	repeated := func() { // a vector whose items all lead to what follows it
		add(count)
		for i := range uint32(count) {
			add(4 * (count - i))
		}
	}
	table := func(vtable int) { add(uint32(len(data) - vtable)) }
	add(32, binary.LittleEndian.Uint32([]byte("TFL3")))
	add(10|8<<16, 0, 4) // at 8, the vtable of the model: only field 2
	add(6|8<<16, 4)     // at 20, that of a subgraph: only field 0
	add(4 | 4<<16)      // at 28, that of a tensor: no field
	table(8)
	add(4)
	repeated()
	table(20)
	add(4)
	repeated()
	table(28)
	_, err := core.Open(fstest.MapFS{"m.tflite": {Data: data}}, "m.tflite")
	if problem, _ := errors.AsType[*fault.Error](err); problem == nil || problem.Kind != fault.TooLarge {
		t.Errorf("got %v", err)
	}
}

var varied = []string{"sparse", "int4", "dtypes", "hash_table", "lstm_while", "flex_ops", "custom_op", "metadata_labels", "buffers_outside", "two_signatures"}

func TestDamageGivesAnErrorOrAPartialModel(t *testing.T) {
	random, tries := rand.New(rand.NewPCG(1, 2)), 100
	if runtime.GOARCH == "wasm" {
		tries = 5
	}
	for _, name := range varied {
		for range tries {
			data := ft.Read(fixture(name))
			data[random.IntN(len(data))] ^= byte(1 + random.IntN(255))
			ft.Exercise(t, fstest.MapFS{"m.tflite": {Data: data}}, "m.tflite")
		}
	}
}

func FuzzModel(f *testing.F) {
	for _, name := range varied {
		f.Add(ft.Read(fixture(name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { ft.Exercise(t, fstest.MapFS{"m.tflite": {Data: data}}, "m.tflite") })
}

func TestTheZeroStateOfAnRNNIsNoWeight(t *testing.T) {
	var count int64
	for _, w := range ft.Must(ft.Open(t, fixture("lstm_while")).Weights(t.Context())).All {
		if elements, _ := w.Shape.Elements(); w.Role == weights.Weights {
			count += elements
		}
	}
	if count != 138 { // as Keras counts an LSTM of 4 units on 3 features, and a Dense of 2
		t.Errorf("%d parameters", count)
	}
}
