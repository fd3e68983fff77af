//go:build js && wasm

package webfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"syscall/js"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/wasm/internal/promise"
)

func blobOf(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return js.Global().Get("Blob").New([]any{array})
}

// batchOf takes pairs of a path and its text.
func batchOf(pairs ...string) any {
	var paths []string
	var files []any
	for i := 0; i < len(pairs); i += 2 {
		paths, files = append(paths, pairs[i]), append(files, blobOf([]byte(pairs[i+1])))
	}
	return map[string]any{"paths": strings.Join(paths, "\x00"), "files": files}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestTreeIsAUnionInWhichTheLaterWins(t *testing.T) {
	tree := New(js.ValueOf([]any{
		batchOf("m/graph.pb", "old", "m/variables/index", "keys", "m/assets/", "", "m/empty", ""),
		batchOf("m/variables/shard", "values"),
		batchOf("m/graph.pb", "new"),
	}))
	if err := fstest.TestFS(tree, "m/graph.pb", "m/variables/index", "m/variables/shard", "m/assets", "m/empty"); err != nil {
		t.Error(err)
	}
	if text, _ := fs.ReadFile(tree, "m/graph.pb"); string(text) != "new" {
		t.Errorf("graph.pb holds %q", text)
	}
	if _, err := tree.Open("m/graph.pb/below"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a path below a file: %v", err)
	}
}

// watched counts the ranges that a File asks the browser for. With plain, its streams lend no buffer.
func watched(t *testing.T, data []byte, plain bool) (file *File, ranges *int) {
	blob, ranges := blobOf(data), new(int)
	slice := js.FuncOf(func(_ js.Value, bounds []js.Value) any {
		*ranges++
		part := blob.Call("slice", bounds[0], bounds[1])
		if plain {
			piped := part.Call("stream").Call("pipeThrough", js.Global().Get("TransformStream").New())
			part.Set("stream", js.Global().Get("Object").Call("bind", nil, piped))
		}
		return part
	})
	t.Cleanup(slice.Release)
	return NewFile("shard", js.ValueOf(map[string]any{"size": len(data), "slice": slice})), ranges
}

func TestAnyPatternOfReadsGivesTheFilesBytes(t *testing.T) {
	data := noise(9 << 20)
	for _, plain := range []bool{false, true} {
		first, _ := watched(t, data, plain)
		second, _ := watched(t, data[1:], plain)
		random := rand.New(rand.NewPCG(1, 2))
		offsets := [2]int{}
		for range 400 {
			which := random.IntN(2)
			file, content := []*File{first, second}[which], data[which:]
			steps := []int{0, 0, 0, random.IntN(2 * blockSize), -random.IntN(blockSize), random.IntN(len(content))}
			offset := max(0, offsets[which]+steps[random.IntN(len(steps))]) % len(content)
			buffer := make([]byte, random.IntN(1<<random.IntN(22)))
			want := content[offset:min(offset+len(buffer), len(content))]
			n, err := file.ReadAt(buffer, int64(offset))
			if !bytes.Equal(buffer[:n], want) || (n < len(buffer)) != errors.Is(err, io.EOF) {
				t.Fatalf("plain %v: %d bytes at %d: got %d, %v", plain, len(buffer), offset, n, err)
			}
			offsets[which] = offset + n
		}
	}
}

func TestSmallReadsInOrderShareFewRanges(t *testing.T) {
	data := noise(8 << 20)
	file, ranges := watched(t, data, false)
	buffer := make([]byte, 1000)
	for offset := 0; offset+len(buffer) <= len(data); offset += 1024 {
		if _, err := file.ReadAt(buffer, int64(offset)); err != nil || !bytes.Equal(buffer, data[offset:][:len(buffer)]) {
			t.Fatalf("at %d: wrong bytes, or %v", offset, err)
		}
	}
	if *ranges > 5 {
		t.Errorf("asked for %d ranges", *ranges)
	}
}

func TestARewrittenFileIsAFaultThatNamesIt(t *testing.T) {
	call := func(owner js.Value, method string, arguments ...any) js.Value {
		result, err := promise.Await(owner.Call(method, arguments...))
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	handle := call(call(js.Global().Get("navigator").Get("storage"), "getDirectory"), "getFileHandle", "shard", map[string]any{"create": true})
	write := func(text string) {
		stream := call(handle, "createWritable")
		call(stream, "write", text)
		call(stream, "close")
	}
	write("the first step")
	file := NewFile("shard", call(handle, "getFile"))
	write("the next")
	_, err := file.ReadAt(make([]byte, 4), 0)
	if problem, ok := errors.AsType[*fault.Error](err); !ok || !strings.HasPrefix(problem.Error(), "shard has changed") {
		t.Errorf("got %v", err)
	}
}

func TestAStoreIsReadWhileItGrows(t *testing.T) {
	data, store := noise(3*blockSize), NewStore()
	for _, end := range []int{10, blockSize + 5, len(data)} {
		if _, err := store.Write(data[store.Size():end]); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(io.NewSectionReader(store, 0, store.Size())); err != nil || !bytes.Equal(got, data[:end]) {
			t.Errorf("with %d bytes: read %d, %v", end, len(got), err)
		}
	}
}
