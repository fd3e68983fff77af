package checkpoint_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/table/tabletest"
	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	uint8Type, int16Type, stringType = 4, 5, 7
	onlyShard                        = "c.data-00000-of-00001"
)

var oneShard = pb.Int(1, 1)

func entry(dtype, offset, size int64, shape ...int64) string {
	return pb.Int(1, dtype) + pb.Shape(2, shape...) + pb.Int(4, offset) + pb.Int(5, size)
}

func mustOpen(t *testing.T, prefix string, files map[string][]byte) *checkpoint.Checkpoint {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: data}
	}
	c, err := checkpoint.Open(t.Context(), fsys, prefix)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func bundle(t *testing.T, data string, pairs ...string) *checkpoint.Checkpoint {
	t.Helper()
	return mustOpen(t, "c", map[string][]byte{"c.index": tabletest.File(tabletest.Entries(pairs...)), onlyShard: []byte(data)})
}

// expect compares a key's values from first on, or else the error, with want.
func expect(t *testing.T, c *checkpoint.Checkpoint, key string, first int64, want string) {
	t.Helper()
	stored, err := c.Tensor(key)
	var values []tensor.Value
	if err == nil {
		values, err = stored.Values(first, 100, 100)
	}
	if err != nil && !strings.Contains(err.Error(), want) || err == nil && fmt.Sprint(values) != want {
		t.Errorf("%s from %d: got %v, %v; want %s", key, first, values, err, want)
	}
}

func TestBigEndianNumbersAreSwapped(t *testing.T) {
	c := bundle(t, "\x01\x02\xff\xfe", "", oneShard+pb.Int(2, 1), "w", entry(int16Type, 0, 4, 2))
	expect(t, c, "w", 0, "[258 -2]")
}

func TestColumnsAreJoinedFromAnyElementOn(t *testing.T) {
	columns := func(start, length int64) string {
		return pb.Bytes(7, pb.Bytes(1), pb.Bytes(1, pb.Int(1, start), pb.Int(2, length)))
	}
	const allRows = "\x00w\x00\x01\x01\x02\x80\x7f"
	left := []string{"", oneShard, allRows + "\x80\x82", entry(uint8Type, 0, 4, 2, 2)}
	whole := []string{"w", entry(uint8Type, 0, 0, 2, 3) + columns(0, 2) + columns(2, 1)}
	const data = "\x00\x01\x03\x04" + "\x02\x05"

	c := bundle(t, data, append(append(left, allRows+"\x82\x81", entry(uint8Type, 4, 2, 2, 1)), whole...)...)
	for first := range int64(6) {
		expect(t, c, "w", first, fmt.Sprint([]int{0, 1, 2, 3, 4, 5}[first:]))
	}
	if len(c.Entries) != 1 {
		t.Errorf("the slices are listed as keys: %v", c.Entries)
	}
	expect(t, bundle(t, data, append(left, whole...)...), "w", 0, "not covered by its slices")
}

func TestFalseEntriesFailOneByOne(t *testing.T) {
	c := bundle(t, "\x07\x08\x09\x00\x00", "", oneShard,
		"far", entry(uint8Type, 1<<62, 1<<62, 1<<62), "good", entry(uint8Type, 0, 2, 2), "huge", entry(int16Type, 0, 2, 1<<40, 1<<40),
		"many", entry(stringType, 0, 5, 1<<40), "long", entry(stringType, 0, 5, 1), "negative", entry(uint8Type, -1, 1, 1))
	for key, want := range map[string]string{
		"good": "[7 8]", "far": "is cut off", "huge": "does not match its 2 bytes", "many": "does not match its 5 bytes",
		"long": "do not match their lengths", "negative": "has no key",
	} {
		expect(t, c, key, 0, want)
	}
	if problems := fmt.Sprint(c.Problems); len(c.Problems) != 2 || !strings.Contains(problems, `"negative"`) || !strings.Contains(problems, onlyShard) {
		t.Errorf("the problems are %s", problems)
	}
}

func TestABadBlockLosesOnlyItsKeys(t *testing.T) {
	blocks := []tabletest.Block{tabletest.Entries("", oneShard, "a", entry(uint8Type, 0, 1, 1)), tabletest.Entries("b", entry(uint8Type, 1, 1, 1))}
	for lost, at := range map[string]int{"a": 0, "b": len(blocks[0].Data) + 5} {
		index := tabletest.File(blocks...)
		index[at] ^= 1
		c := mustOpen(t, "c", map[string][]byte{"c.index": index, onlyShard: {5, 5}})
		if len(c.Entries) != 1 || c.Entry(lost) != nil || len(c.Problems) != 1 || c.Problems[0].Offset != int64(at) {
			t.Fatalf("without %s: entries %v, problems %v", lost, c.Entries, c.Problems)
		}
		expect(t, c, c.Entries[0].Key, 0, "[5]")
	}
}

func TestV1ShardsAreJoinedAndAMissingOneIsNamed(t *testing.T) {
	half := func(start int64, values string) []byte {
		cut := pb.Bytes(1, pb.Int(1, start), pb.Int(2, 2))
		header := pb.Bytes(1, pb.Bytes(1, pb.Bytes(1, "w"), pb.Shape(2, 4), pb.Int(3, uint8Type), pb.Bytes(4, cut)))
		return tabletest.File(tabletest.Entries("", header, "\x00w\x00\x01\x01\x01"+string([]byte{0x80 + byte(start), 0x82}), pb.Bytes(2, pb.Bytes(3, pb.Bytes(7, values)))))
	}
	files := map[string][]byte{"m-00000-of-00002": half(0, "\x01\x02"), "m-00001-of-00002": half(2, "\x03\x04")}
	expect(t, mustOpen(t, "m-?????-of-00002", files), "w", 0, "[1 2 3 4]")
	delete(files, "m-00001-of-00002")
	if c := mustOpen(t, "m-?????-of-00002", files); len(c.Problems) != 1 || c.Problems[0].File != "m-00001-of-00002" || !c.Entry("w").HasGap() {
		t.Errorf("the problems are %v", c.Problems)
	}
}
