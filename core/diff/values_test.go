package diff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/textproto"
)

func bytesTensor(key string, data []byte, shape ...int64) bundletest.Tensor {
	return bundletest.Tensor{Key: key, DType: tensor.Uint8, Shape: shape, Data: data}
}

func TestValuesAndMapsWhateverTheLayout(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var inA, inB []bundletest.Tensor
		for i := range rapid.IntRange(1, 5).Draw(r, "tensors") {
			shape := tensor.Shape(rapid.SliceOfN(rapid.Int64Range(1, 6), 1, 3).Draw(r, "shape"))
			count, _ := shape.Elements()
			for _, list := range []*[]bundletest.Tensor{&inA, &inB} {
				stored := bytesTensor(fmt.Sprint("t", i), rapid.SliceOfN(rapid.ByteRange(0, 3), int(count), int(count)).Draw(r, "data"), shape...)
				if rapid.Bool().Draw(r, "sliced") {
					stored.Slices = bundletest.Partition(r, shape)
				}
				*list = append(*list, stored)
			}
		}
		d := compare(t, modelOf(inA...), modelOf(rapid.Permutation(inB).Draw(r, "order")...))
		for i, a := range inA {
			changed := d.Tensor(a.Key)
			mapped, err := changed.Map(t.Context(), 3, 4)
			if err != nil {
				r.Fatal(err)
			}
			var want tensor.Difference
			wantMap := Map{mapped.Rows, mapped.Columns, mapped.CellRows, mapped.CellColumns, make([]tensor.Difference, len(mapped.Cells)), nil}
			across := a.Shape[len(a.Shape)-1]
			for at := range int64(len(a.Data)) {
				if gap := max(a.Data[at], inB[i].Data[at]) - min(a.Data[at], inB[i].Data[at]); gap > 0 {
					one := tensor.Difference{Count: 1, MaxAbs: float64(gap)}
					want.Add(one, at)
					wantMap.Cells[at/across/mapped.CellRows*int64(mapped.Columns)+at%across/mapped.CellColumns].Add(one, at)
					wantMap.First = append(wantMap.First, at)[:min(len(wantMap.First)+1, maxFirst)]
				}
			}
			if got, _ := changed.Values(); got != (Values{Difference: want, IsDone: true}) {
				r.Fatalf("%s: got %+v, want %+v", a.Key, got, want)
			}
			if diff := cmp.Diff(&wantMap, mapped); diff != "" || mapped.Rows > 3 || mapped.Columns > 4 {
				r.Fatalf("%s: %d×%d (-want +got)\n%s", a.Key, mapped.Rows, mapped.Columns, diff)
			}
		}
	})
}

func TestRunResumes(t *testing.T) {
	const size = 64*batchSize + 7
	before, after := make([]byte, size), make([]byte, size)
	after[3], after[2*batchSize], after[size-1] = 1, 9, 2
	d, _ := New(t.Context(), modelOf(bytesTensor("w", before, size)), modelOf(bytesTensor("w", after, size)))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := d.Run(progress.Observe(ctx, func(update progress.Update) {
		if update.Done > 0 {
			cancel()
		}
	}))
	if line := d.Tensor("w").Line(); !errors.Is(err, context.Canceled) || line.Severity != Pending {
		t.Fatalf("after Cancel: %v, %+v", err, line)
	}
	if err := d.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	got, _ := d.Tensor("w").Values()
	if done, total, finished := d.Progress(); got.Difference != (tensor.Difference{Count: 3, MaxAbs: 9, MaxAt: 2 * batchSize}) || done != size || total != size || !finished {
		t.Errorf("got %+v after %d of %d bytes", got, done, total)
	}
}

type watchedReader struct {
	io.ReaderAt
	reads   atomic.Int64
	badByte int64
}

func (w *watchedReader) ReadAt(data []byte, offset int64) (int, error) {
	if w.reads.Add(1); offset <= w.badByte && w.badByte < offset+int64(len(data)) {
		return 0, errors.New("the disk failed")
	}
	return w.ReaderAt.ReadAt(data, offset)
}

func watch(model *core.Model, badByte int64) *watchedReader {
	shard := model.Checkpoint.Shards[0]
	watched := &watchedReader{ReaderAt: shard.Data, badByte: badByte}
	shard.Data = watched
	return watched
}

func TestSmallTensorsShareReads(t *testing.T) {
	var tensors []bundletest.Tensor
	for i := range 1000 {
		tensors = append(tensors, bytesTensor(fmt.Sprint(i), []byte{1, 2}, 2))
	}
	a := modelOf(tensors...)
	slices.Reverse(tensors)
	b := modelOf(tensors...)
	inA, inB := watch(a, -1), watch(b, -1)
	if compare(t, a, b); inA.reads.Load() != 2 || inB.reads.Load() != 1 {
		t.Errorf("%d and %d reads, want one each, and one more for the checksums of A", inA.reads.Load(), inB.reads.Load())
	}
}

func TestAFailedReadStaysWithItsTensor(t *testing.T) {
	b := modelOfKeys("bad:2", "good:2=1")
	watch(b, 0)
	got := compare(t, modelOfKeys("bad:2", "good:2"), b).Summary().Tensors
	if !slices.Equal(got.Unreadable, []Unreadable{{"bad", "the disk failed"}}) || len(got.Changed) != 1 || got.Changed[0].Key != "good" {
		t.Errorf("got %+v", got)
	}
}

func textModel(t *testing.T, name, text string) *core.Model {
	t.Helper()
	model, err := core.Opener{ConvertText: textproto.Convert}.Open(t.Context(), fstest.MapFS{name: {Data: []byte(text)}}, name)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestConstantsAreNotExpanded(t *testing.T) {
	frozen := func(numbers, texts string) *core.Model {
		const node = `node { name: %q op: "Const" attr { key: "value" value { tensor { %s tensor_shape { dim { size: 1000000000000 } } } } } }`
		return textModel(t, "graph.pbtxt", fmt.Sprintf(node+node, "n", "dtype: DT_FLOAT "+numbers, "s", "dtype: DT_STRING "+texts))
	}
	d := compare(t, frozen("float_val: [1, 2]", `string_val: ["a", "b"]`), frozen("float_val: [1, 2, 2, 5]", `string_val: ["c", "b"]`))
	want := []Change{{Key: "n", Name: "n", Count: 1e12 - 3, MaxAbs: new(3.0)}, {Key: "s", Name: "s", Count: 1}}
	if diff := cmp.Diff(want, d.Summary().Constants.Changed); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if _, err := d.Constant("n").Map(t.Context(), 4, 4); err == nil {
		t.Error("a trillion values were mapped")
	}
}
