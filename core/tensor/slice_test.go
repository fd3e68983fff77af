package tensor_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func counting(shape tensor.Shape) bundletest.Tensor {
	whole := bundletest.Tensor{Key: "w", DType: tensor.Int32, Shape: shape}
	count, _ := shape.Elements()
	for i := range count {
		whole.Data = binary.LittleEndian.AppendUint32(whole.Data, uint32(i))
	}
	return whole
}

func inMemory(whole bundletest.Tensor) tensor.Tensor {
	return tensor.Tensor{DType: whole.DType, Shape: whole.Shape, Data: bytes.NewReader(whole.Data)}
}

func take(t *testing.T, whole tensor.Tensor, text string) (tensor.Shape, string) {
	t.Helper()
	slice, err := tensor.ParseSlice(text, whole.Shape)
	if err != nil {
		t.Fatal(err)
	}
	view, err := whole.Slice(slice)
	if err != nil {
		t.Fatal(err)
	}
	return view.Shape, spell(t, view)
}

func spell(t *testing.T, whole tensor.Tensor) string {
	t.Helper()
	values, err := whole.Values(0, int(whole.Len()), 10)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, value := range values {
		words = append(words, value.String())
	}
	return strings.Join(words, " ")
}

// The expected values are those of numpy.arange(12).reshape(3, 4).
func TestSlicesMeanWhatTheyDoInNumPy(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "[3, 4] 0 1 2 3 4 5 6 7 8 9 10 11",
		"0:2,:":                  "[2, 4] 0 1 2 3 4 5 6 7",
		" [ -1 , ] ":             "[4] 8 9 10 11",
		"..., 1":                 "[3] 1 5 9",
		"1, ..., 2":              "[] 6",
		"::2, ::-3":              "[2, 2] 3 0 11 8",
		"-2:99, -99:1":           "[2, 1] 4 8",
		"2:1":                    "[0, 4] ",
		"99:0:-1, 3":             "[2] 11 7",
		"::9223372036854775807":  "[1, 4] 0 1 2 3",
		"::-9223372036854775808": "[1, 4] 8 9 10 11",
	} {
		if shape, values := take(t, inMemory(counting(tensor.Shape{3, 4})), text); shape.String()+" "+values != want {
			t.Errorf("%q gives %s %s, want %s", text, shape, values, want)
		}
	}
}

func TestBadSlicesSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		"3":        "index 3 is outside axis 0, whose size is 3",
		"0,-5":     "index -5 is outside axis 1",
		"0,0,0":    "more axes than the shape [3, 4]",
		"...,...":  `more than one "..."`,
		"::0":      "step of zero",
		"a":        `"a" is neither an index`,
		"1:2:3:4":  "is neither an index",
		",1":       "is neither an index",
		"0,0,x...": "is neither an index",
	} {
		if _, err := tensor.ParseSlice(text, tensor.Shape{3, 4}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	if _, err := inMemory(counting(tensor.Shape{3})).Slice(tensor.Slice{{Start: 1, Count: 2, Step: 2}}); err == nil {
		t.Error("a range past the end was accepted")
	}
}

func drawRange(t *rapid.T, size int64) tensor.Range {
	r := tensor.Range{Start: rapid.Int64Range(0, size-1).Draw(t, "start"), Step: rapid.SampledFrom([]int64{1, 1, 1, 2, 5, -1, -3}).Draw(t, "step")}
	most := (size-1-r.Start)/r.Step + 1
	if r.Step < 0 {
		most = r.Start/-r.Step + 1
	}
	r.Count = most - rapid.Int64Range(0, most-1).Draw(t, "fewer")
	r.Single = r.Count == 1 && rapid.Bool().Draw(t, "single")
	return r
}

func TestSlicesOfPartitionedTensorsMatchTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := tensor.Shape(rapid.SliceOfN(rapid.Int64Range(1, 6), 1, 4).Draw(t, "shape"))
		if len(shape) <= 2 && rapid.Bool().Draw(t, "rows too far apart to share a read") {
			shape[len(shape)-1] += 5000
		}
		whole := counting(shape)
		whole.Slices = bundletest.Partition(t, shape)
		c, _ := bundletest.New(whole)
		stored, err := c.Tensor("w")
		if err != nil {
			t.Fatal(err)
		}
		slice := make(tensor.Slice, len(shape))
		for axis, size := range shape {
			slice[axis] = drawRange(t, size)
		}
		parsed, err := tensor.ParseSlice(slice.Format(shape), shape)
		if err != nil {
			t.Fatal(err)
		}
		view, err := stored.Slice(parsed)
		if err != nil || !view.Shape.Equal(slice.Shape()) {
			t.Fatal(view.Shape, err)
		}
		want := whole.Cut(slice)
		from := rapid.IntRange(0, len(want)-1).Draw(t, "from")
		got := make([]byte, len(want)-from)
		if err := tensor.ReadFull(view.Data, got, int64(from)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want[from:], got); diff != "" {
			t.Fatal(diff)
		}
	})
}

// zeros stands in for a huge file, and counts what is read of it.
type zeros struct{ reads, bytes int }

func (z *zeros) ReadAt(data []byte, _ int64) (int, error) {
	z.reads, z.bytes = z.reads+1, z.bytes+len(data)
	clear(data)
	return len(data), nil
}

func TestASliceReadsLittleMoreThanItShows(t *testing.T) {
	for _, test := range []struct {
		shape tensor.Shape
		slice string
		want  zeros
	}{
		{tensor.Shape{1 << 20, 1 << 20}, "-5:, 100:112", zeros{5, 5 * 12 * 4}},
		{tensor.Shape{1 << 30, 4}, "-100:, 2", zeros{1, (99*4 + 1) * 4}},
	} {
		var source zeros
		take(t, tensor.Tensor{DType: tensor.Float32, Shape: test.shape, Data: &source}, test.slice)
		if source != test.want {
			t.Errorf("%s of %s took %+v, want %+v", test.slice, test.shape, source, test.want)
		}
	}
}

func TestSlicesOfStrings(t *testing.T) {
	packed := []byte("\x01\x02\x00\x01\x03\x01abbcddde")
	stored := io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed)))
	whole := tensor.Tensor{DType: tensor.String, Shape: tensor.Shape{2, 3}, Strings: tensor.PackedStrings(stored, 6, 0, io.ErrNoProgress)}
	if _, got := take(t, whole, "::-1, :2"); got != `"c" "ddd" "a" "bb"` {
		t.Error(got)
	}
}
