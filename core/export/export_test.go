package export_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

func itemsOf(c *checkpoint.Checkpoint) (items []export.Item) {
	for i := range c.Entries {
		items = append(items, export.ItemOf(c, &c.Entries[i]))
	}
	return items
}

func fixture(t *testing.T, prefix string) []export.Item {
	c, err := checkpoint.Open(t.Context(), bundletest.Fixtures(), "corpus/generated/"+prefix)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return itemsOf(c)
}

type array struct {
	Header string
	Data   []byte
}

// readNPZ evens out what NumPy leaves open: the header's padding, and which NaN a float32 is.
func readNPZ(t *testing.T, data []byte) map[string]array {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	arrays := map[string]array{}
	for _, file := range archive.File {
		member, _ := file.Open()
		npy, err := io.ReadAll(member)
		start := 10 + int(binary.LittleEndian.Uint16(npy[8:]))
		if err != nil || start%64 != 0 || npy[start-1] != '\n' {
			t.Fatalf("%s has a bad header; %v", file.Name, err)
		}
		a := array{string(npy[:8]) + strings.TrimSpace(string(npy[10:start])), npy[start:]}
		for at := 0; at < len(a.Data) && strings.Contains(a.Header, "<f4"); at += 4 {
			if math.IsNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(a.Data[at:])))) {
				copy(a.Data[at:], "NaN!")
			}
		}
		arrays[file.Name] = a
	}
	return arrays
}

// testdata/check_numpy.py recorded what TensorFlow reads, as NumPy writes it.
func TestArraysAreThoseOfTensorFlowAndNumPy(t *testing.T) {
	for name, prefix := range map[string]string{"dtypes": "ckpt", "dtypes_narrow": "ckpt", "partitioned": "model.ckpt", "format_v1": "model.ckpt"} {
		recorded, err := os.ReadFile("testdata/" + name + ".npz")
		if err != nil {
			t.Fatal(err)
		}
		var written bytes.Buffer
		if _, err := export.NPZ(t.Context(), &written, fixture(t, name+"/model/"+prefix)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(readNPZ(t, recorded), readNPZ(t, written.Bytes())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTheUserIsToldWhatChanged(t *testing.T) {
	items := append(fixture(t, "dtypes/model/ckpt"), export.Item{Name: "iterator", DType: tensor.Variant})
	notes, err := export.NPZ(t.Context(), io.Discard, items)
	want := "[bfloat16 is written as float32, which holds every value: bfloat16 " +
		"variant tensors are left out, since the format has no such type: iterator NumPy hides the zero bytes that end a string: string]"
	if got := fmt.Sprint(notes); err != nil || got != want {
		t.Error(got, err)
	}
	if _, err := export.SafeTensors(t.Context(), io.Discard, items[len(items)-1:]); !errors.Is(err, export.ErrNothing) {
		t.Error(err)
	}
}

func named(names ...string) []export.Item {
	var tensors []bundletest.Tensor
	for _, name := range names {
		tensors = append(tensors, bundletest.Tensor{Key: name, DType: tensor.Uint8, Shape: tensor.Shape{}, Data: []byte{7}})
	}
	c, _ := bundletest.New(tensors...)
	return itemsOf(c)
}

func TestMembersStayInsideTheirFolder(t *testing.T) {
	var written bytes.Buffer
	if _, err := export.NPZ(t.Context(), &written, named("../up", "%2E%2E/up", "/root", "C:/x", `a\b`, "nul\x00\xff", "dense/kernel:0", "a..b/日本")); err != nil {
		t.Fatal(err)
	}
	want := []string{"%2E%2E/up.npy", "%2E%2E/up_.npy", "%2Froot.npy", "C%3A/x.npy", "a%5Cb.npy", "a..b/日本.npy", "dense/kernel:0.npy", "nul%00%FF.npy"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(readNPZ(t, written.Bytes())))); diff != "" {
		t.Error(diff)
	}
}

func TestSafeTensors(t *testing.T) {
	c, _ := bundletest.New(
		bundletest.Tensor{Key: "__metadata__", DType: tensor.Int4, Shape: tensor.Shape{1}, Data: []byte{0x0e}},
		bundletest.Tensor{Key: "brain", DType: tensor.Bfloat16, Shape: tensor.Shape{}, Data: []byte{0x80, 0x3f}},
		bundletest.Tensor{Key: "complex", DType: tensor.Complex64, Shape: tensor.Shape{1}, Data: []byte("realimag")},
		bundletest.Tensor{Key: "fnuz", DType: tensor.Float8E4M3FNUZ, Shape: tensor.Shape{1}, Data: []byte{0x40}},
		bundletest.Tensor{Key: "text", DType: tensor.String, Shape: tensor.Shape{}},
	)
	var written bytes.Buffer
	notes, err := export.SafeTensors(t.Context(), &written, itemsOf(c))
	if err != nil || len(notes) != 5 {
		t.Fatal(notes, err)
	}
	headerSize := binary.LittleEndian.Uint64(written.Next(8))
	var header map[string]any
	if err := json.Unmarshal(written.Next(int(headerSize)), &header); err != nil || headerSize%8 != 0 {
		t.Fatal(headerSize, err)
	}
	want := "map[%5F_metadata__:map[data_offsets:[14 15] dtype:I8 shape:[1]] brain:map[data_offsets:[12 14] dtype:BF16 shape:[]] " +
		"complex:map[data_offsets:[0 8] dtype:F32 shape:[1 2]] fnuz:map[data_offsets:[8 12] dtype:F32 shape:[1]]]"
	if got := fmt.Sprint(header); got != want {
		t.Error(got)
	}
	if got := written.String(); got != "realimag\x00\x00\x80\x3f\x80\x3f\xfe" {
		t.Errorf("%q", got)
	}
}

func TestCellsCannotBecomeFormulas(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", "  =a": "'  =a", "\t=a": `\t=a`, "a\r=b": `a\r=b`,
		"a;=b": "a;'=b", `a,"=b`: `a,"=b`, "layer-1/w": "layer-1/w",
	} {
		var written bytes.Buffer
		key := &weights.Weight{Entry: &checkpoint.Entry{Key: name, DType: tensor.Int8, Shape: tensor.Shape{2, 3}, Size: 6}, Variable: name, Role: weights.Weights}
		if err := export.Table(t.Context(), &written, []*weights.Weight{key}); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&written).ReadAll()
		if err != nil || !slices.Equal(rows[1], []string{want, want, "int8", "[2, 3]", "6", "6", "weights", "", ""}) {
			t.Errorf("%q gives %q, %v", name, rows, err)
		}
	}
}

func TestMembersHaveTheirSizesBeforeTheirData(t *testing.T) {
	for _, count := range []int64{3, 20 << 20} {
		values := tensor.Tensor{DType: tensor.Uint8, Shape: tensor.Shape{count}, Data: bytes.NewReader(bytes.Repeat([]byte{7}, int(count)))}
		var file bytes.Buffer
		if _, err := export.NPZ(t.Context(), &file, []export.Item{{Name: "w", DType: values.DType, Shape: values.Shape, Open: func() (tensor.Tensor, error) { return values, nil }}}); err != nil {
			t.Fatal(err)
		}
		local, le := file.Bytes(), binary.LittleEndian
		const hasDescriptor, dataStart = 8, 30 + len("w.npy")
		size := int(le.Uint32(local[22:]))
		if le.Uint16(local[6:])&hasDescriptor != 0 || size != 128+int(count) || le.Uint32(local[14:]) != crc32.ChecksumIEEE(local[dataStart:][:size]) {
			t.Errorf("%d values: the local header is % x", count, local[:30])
		}
	}
}
