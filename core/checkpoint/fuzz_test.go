package checkpoint_test

import (
	"context"
	"encoding/binary"
	"os"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/table/tabletest"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/weights"
)

const fixtures = "../../test/fixtures/corpus/generated/"

func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(fixtures + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// firstBlock cuts the only data block out of a table: the next block's place is first in its footer.
func firstBlock(file []byte) (data []byte, compression byte) {
	end, _ := binary.Uvarint(file[len(file)-48:])
	return file[:end-5], file[end-5]
}

// FuzzCheckpoint reads its first input as a whole table, and also as a block with a right
// checksum around it, since a fuzzer would never find one. Both are tried as V2 and as V1.
func FuzzCheckpoint(f *testing.F) {
	for _, prefix := range []string{"dtypes/model/ckpt", "dtypes_narrow/model/ckpt", "partitioned/model/model.ckpt", "outputs_dict/model/variables/variables"} {
		index, data := read(f, prefix+".index"), read(f, prefix+".data-00000-of-00001")
		block, compression := firstBlock(index)
		f.Add(block, compression, data)
		f.Add(index, compression, data)
	}
	block, compression := firstBlock(read(f, "format_v1/model/model.ckpt"))
	f.Add(block, compression, []byte{})
	block, compression = firstBlock(read(f, "snappy_index/model/ckpt.index"))
	f.Add(block, compression, []byte{})
	f.Fuzz(func(t *testing.T, index []byte, compression byte, data []byte) {
		for _, file := range [][]byte{index, tabletest.File(tabletest.Block{Data: index, Compression: compression, LastKey: "\xff"})} {
			readAll(t, fstest.MapFS{"c.index": {Data: file}, "c.data-00000-of-00001": {Data: data}})
			readAll(t, fstest.MapFS{"c": {Data: file}})
		}
	})
}

func readAll(t *testing.T, fsys fstest.MapFS) {
	c, err := checkpoint.Open(context.Background(), fsys, "c")
	if err != nil {
		return
	}
	defer c.Close()
	_, _ = c.Objects()
	for i, entry := range c.Entries {
		if found, ok := c.Index(entry.Key); !ok || found != i {
			t.Fatalf("key %q is listed but not found", entry.Key)
		}
		if values, err := c.Tensor(entry.Key); err == nil {
			_, _ = values.Values(0, 100, 100)
			_, _ = values.Values(values.Len()/2, 100, 100)
		}
	}
	var all []weights.Weight
	for i := range c.Entries {
		all = append(all, c.Weight(&c.Entries[i]))
	}
	if err := sweep.Over(all).Run(context.Background()); err != nil {
		t.Fatal(err)
	}
}
