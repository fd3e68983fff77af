package sweep_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// findings runs a sweep, and lists whatever is not intact, finite and unique.
func findings(t interface{ Fatal(...any) }, c *checkpoint.Checkpoint) []string {
	s := sweep.New(c)
	if err := s.Run(context.Background()); err != nil {
		t.Fatal(err)
	}
	return listFindings(s, c)
}

func listFindings(s *sweep.Sweep, c *checkpoint.Checkpoint) (found []string) {
	name := func(index int) string {
		return strings.TrimSuffix(c.Entries[index].Key, "/.ATTRIBUTES/VARIABLE_VALUE")
	}
	for i := range c.Entries {
		if result := s.Result(i); result.Verdict != sweep.Intact {
			found = append(found, fmt.Sprintf("%s: %s", name(i), result.Verdict))
		} else if result.NonFinite.Any() {
			found = append(found, fmt.Sprintf("%s: %+v", name(i), result.NonFinite))
		}
	}
	for _, group := range s.Duplicates() {
		var names []string
		for _, index := range group {
			names = append(names, name(index))
		}
		found = append(found, strings.Join(names, " = "))
	}
	return found
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func open(t *testing.T, path string) *checkpoint.Checkpoint {
	c, err := checkpoint.Open(t.Context(), bundletest.Fixtures(), strings.TrimSuffix(path, ".index"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func floats(key string, values ...float32) bundletest.Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return bundletest.Tensor{Key: key, DType: tensor.Float32, Shape: tensor.Shape{int64(len(values))}, Data: data}
}

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func TestEverythingThatTensorFlowWroteIsIntact(t *testing.T) {
	indexes, _ := fs.Glob(bundletest.Fixtures(), "corpus/generated/*/model/*.index")
	inSavedModels, _ := fs.Glob(bundletest.Fixtures(), "corpus/generated/*/model/variables/*.index")
	if indexes = append(indexes, inSavedModels...); len(indexes) < 40 {
		t.Fatal("too few fixtures:", indexes)
	}
	for _, path := range append(indexes, v1File) {
		c := open(t, path)
		s := sweep.New(c)
		if err := s.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		for i, entry := range c.Entries {
			if result := s.Result(i); result.Verdict != sweep.Intact && !strings.Contains(path, "missing_data_shard") {
				t.Errorf("%s: %s: %+v", path, entry.Key, result)
			}
		}
	}
}

const v1File = "corpus/generated/format_v1/model/model.ckpt"

func TestFixtures(t *testing.T) {
	for path, want := range map[string][]string{
		"trouble/generated/damaged_shards/flipped/ckpt.index": {"layer_3/kernel: checksum"},
		"trouble/generated/damaged_shards/gap/ckpt.index":     {"layer_1/kernel: no-shard", "layer_4/kernel: no-shard"},
		"corpus/generated/keras_mlp/model/variables/variables.index": {
			"_all_variables/0 = variables/0", "_all_variables/1 = variables/4", "_all_variables/2 = variables/1", "_all_variables/3 = variables/3",
		},
		"corpus/generated/non_finite/model/variables/variables.index": {"all_nan: {NaN:64 Inf:0 First:0}", "late: {NaN:1 Inf:2 First:2561}"},
	} {
		expect(t, findings(t, open(t, path)), want...)
	}
}

func TestAnyChangedByteIsFound(t *testing.T) {
	for _, path := range []string{"corpus/generated/dtypes/model/ckpt.index", "corpus/generated/dataset_iterator/model/ckpt-1.index", v1File} {
		c := open(t, path)
		shard := c.Shards[0]
		data, _ := io.ReadAll(io.NewSectionReader(shard.Data, 0, shard.Size))
		shard.Data = bytes.NewReader(data)
		for i := range c.Entries {
			part := c.Entries[i].Parts[0]
			for at := part.Offset; at < part.Offset+part.Size; at += 1 + (at-part.Offset)/16 {
				data[at] ^= 0x81
				if result, err := sweep.One(t.Context(), c, &c.Entries[i]); err != nil || result.Verdict != sweep.BadChecksum {
					t.Fatalf("%s: %s, changed at byte %d: %+v, %v", path, c.Entries[i].Key, at, result, err)
				}
				data[at] ^= 0x81
			}
		}
	}
}

func TestFaultsThatTheIndexShowsAreKnownAtOnce(t *testing.T) {
	overlapping := floats("overlap", 1, 2, 3, 4)
	overlapping.Slices = []tensor.Slice{{{Start: 0, Count: 2, Step: 1}}, {{Start: 1, Count: 2, Step: 1}}}
	misshapen := floats("misshapen", 1, 2)
	misshapen.Shape = tensor.Shape{3}
	c, _ := bundletest.New(floats("fine", 1), overlapping, misshapen, floats("cut", 1, 2))
	c.Shards[0].Size--
	expect(t, listFindings(sweep.New(c), c), "cut: truncated", "fine: ", "misshapen: unreadable", "overlap: slice-gap")
}

func TestDuplicatesAreTheSameInTypeShapeAndBytes(t *testing.T) {
	retyped, reshaped := floats("retyped", 1, 2), floats("reshaped", 1, 2)
	retyped.DType, reshaped.Shape = tensor.Int32, tensor.Shape{2, 1}
	// Adding the polynomial itself changes the bytes but not their CRC.
	collides := floats("collides", 1, 2)
	binary.LittleEndian.PutUint64(collides.Data, binary.LittleEndian.Uint64(collides.Data)^(crc32.Castagnoli<<1|1))
	c, _ := bundletest.New(floats("a", 1, 2), floats("b", 1, 2), retyped, reshaped, collides, floats("ones", 1, 1), floats("ones too", 1, 1))
	if c.Entry("a").Parts[0].CRC != c.Entry("collides").Parts[0].CRC {
		t.Fatal("the CRCs were meant to collide")
	}
	expect(t, findings(t, c), "a = b")
}

func TestLargeTensorsWithOneCRCAreToldApart(t *testing.T) {
	const size = 1 << 18 // large enough to be folded in WebAssembly
	values := make([]float32, size/4)
	values[0] = 1
	for _, at := range []int{8, size / 2, size - 8} {
		collides := floats("collides", values...)
		binary.LittleEndian.PutUint64(collides.Data[at:], crc32.Castagnoli<<1|1)
		c, _ := bundletest.New(floats("a", values...), floats("b", values...), collides)
		if c.Entry("a").Parts[0].CRC != c.Entry("collides").Parts[0].CRC {
			t.Fatal("the CRCs were meant to collide")
		}
		expect(t, findings(t, c), "a = b")
	}
}

func TestSlicesAreJudgedAsTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, at := make([]float32, 60), rapid.IntRange(0, 58).Draw(t, "at")
		values[at], values[59] = inf, nan
		whole := floats("", values...)
		whole.Shape = tensor.Shape{3, 4, 5}
		a, b := whole, whole
		a.Key, a.Slices, b.Key = "a", bundletest.Partition(t, whole.Shape), "b"
		if rapid.Bool().Draw(t, "both") {
			b.Slices = bundletest.Partition(t, whole.Shape)
		}
		c, _ := bundletest.New(a, b)
		counts := fmt.Sprintf("{NaN:1 Inf:1 First:%d}", at)
		if diff := cmp.Diff([]string{"a: " + counts, "b: " + counts, "a = b"}, findings(t, c)); diff != "" {
			t.Fatal(diff)
		}
	})
}

// stringTensor lays out strings as TensorFlow does. Their CRC is not that of those bytes.
func stringTensor(key string, order binary.AppendByteOrder, texts ...string) (stored bundletest.Tensor, crc uint32) {
	stored = bundletest.Tensor{Key: key, DType: tensor.String, Shape: tensor.Shape{int64(len(texts))}}
	var summed []byte
	for _, text := range texts {
		stored.Data, summed = binary.AppendUvarint(stored.Data, uint64(len(text))), order.AppendUint32(summed, uint32(len(text)))
	}
	rest := append(order.AppendUint32(nil, table.Mask(crc32.Checksum(summed, table.Castagnoli))), strings.Join(texts, "")...)
	stored.Data = append(stored.Data, rest...)
	return stored, table.Mask(crc32.Checksum(append(summed, rest...), table.Castagnoli))
}

func TestBigEndian(t *testing.T) {
	numbers := floats("numbers", 0, 0, 0)
	numbers.Data, _ = binary.Append(nil, binary.BigEndian, []float32{math.Float32frombits(0x0000c07f), nan, 1})
	texts, crc := stringTensor("texts", binary.BigEndian, "ab", "", "xxx")
	c, _ := bundletest.New(numbers, texts)
	c.BigEndian, c.Entry("texts").Parts[0].CRC = true, crc
	expect(t, findings(t, c), "numbers: {NaN:1 Inf:0 First:1}")
}

func TestLargeTensorsSurviveBeingCancelledAtEveryStep(t *testing.T) {
	values := make([]float32, 900_000)
	values[300_001], values[899_999] = nan, -inf
	words := append(slices.Repeat([]string{"word"}, 3000), strings.Repeat("long", 300_000))
	texts, crc := stringTensor("texts", binary.LittleEndian, words...)
	twin := texts
	twin.Key = "twin"
	c, data := bundletest.New(floats("changed", values...), floats("a", values...), texts, floats("b", values...), twin)
	c.Entry("texts").Parts[0].CRC, c.Entry("twin").Parts[0].CRC = crc, crc
	data[2_000_000] = 1

	s, runs := sweep.New(c), 0
	for finished := false; !finished; _, _, finished = s.Progress() {
		runs++
		ctx, cancel := context.WithCancel(t.Context())
		stepsLeft := runs + 1
		err := s.Run(progress.Observe(ctx, func(progress.Update) {
			if stepsLeft--; stepsLeft == 0 {
				cancel()
			}
		}))
		if cancel(); err != nil && (!errors.Is(err, context.Canceled) || s.Duplicates() != nil) {
			t.Fatal(err, s.Duplicates())
		}
	}
	if done, total, _ := s.Progress(); runs < 3 || done != total || total != int64(len(data)) {
		t.Errorf("%d runs checked %d of %d bytes", runs, done, total)
	}
	expect(t, listFindings(s, c), "a: {NaN:1 Inf:1 First:300001}", "b: {NaN:1 Inf:1 First:300001}", "changed: checksum", "a = b", "texts = twin")
}

type watchedFile struct {
	io.ReaderAt
	reads   atomic.Int64
	failure error
}

func (f *watchedFile) ReadAt(data []byte, offset int64) (int, error) {
	if f.reads.Add(1); f.failure != nil {
		return 0, f.failure
	}
	return f.ReaderAt.ReadAt(data, offset)
}

func TestSmallTensorsShareARead(t *testing.T) {
	var tensors []bundletest.Tensor
	for i := range 5000 {
		tensors = append(tensors, floats(fmt.Sprint(i), float32(i), -1))
	}
	c, _ := bundletest.New(tensors...)
	file := &watchedFile{ReaderAt: c.Shards[0].Data}
	c.Shards[0].Data = file
	if expect(t, findings(t, c)); file.reads.Load() != 1 {
		t.Errorf("it took %d reads", file.reads.Load())
	}
}

func TestAFailedReadIsNoPass(t *testing.T) {
	c, _ := bundletest.New(floats("w", 1, 2))
	c.Shards[0].Data = &watchedFile{failure: errors.New("the disk is gone")}
	result, err := sweep.One(t.Context(), c, c.Entry("w"))
	if err != nil || result.Verdict != sweep.Unreadable || result.Problem.Error() != "ckpt.data-00000-of-00001 cannot be read: the disk is gone." {
		t.Error(result, err)
	}
}
