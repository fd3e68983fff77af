// Package checkpoint reads TensorFlow's checkpoints: the list of keys at once, their values on request.
package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// ObjectGraphKey is the key under which a TF2 checkpoint keeps its object graph.
const ObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH"

// ValueSuffix ends the key of every TF2 variable.
const ValueSuffix = "/.ATTRIBUTES/VARIABLE_VALUE"

// ShortKey is a key without ValueSuffix, as lists show it.
func ShortKey(key string) string { return strings.TrimSuffix(key, ValueSuffix) }

// A Checkpoint is safe for concurrent use. Callers must not change its fields.
type Checkpoint struct {
	Prefix    string // the path of its files without their endings
	Version   int    // 2 for an index with data shards, 1 for the older single table
	BigEndian bool
	Entries   []Entry        // by ascending key
	Shards    []*Shard       // those that an entry uses, by name
	Problems  []*fault.Error // what could not be read of the index and the shards

	files           files.Set
	storageOnce     sync.Once
	storage, framed weights.Storage // of numbers; of strings and variants
	v1              v1Files
	objects         func() (*objects.Graph, error)
	strings         sync.Map // *Part → tensor.StringReader, which remembers where its strings lie
}

// These say where a tensor is stored, in a checkpoint as in any other format.
type (
	// An Entry describes one tensor.
	Entry = weights.Entry
	// A Part is a range of a shard that holds a tensor or a slice of it.
	Part = weights.Part
	// A Shard is a file of tensor data.
	Shard = weights.Shard
)

// Open reads the index of the checkpoint with the given prefix, or else the V1 files of that
// name, which may be a pattern such as "model-?????-of-00004". Files must be io.ReaderAts.
// It is for this module only.
func Open(ctx context.Context, fsys fs.FS, prefix string) (*Checkpoint, error) {
	c := &Checkpoint{Prefix: prefix, files: files.Set{FS: fsys}}
	c.objects = sync.OnceValues(c.readObjects)
	read := c.readV1
	if c.files.IsFile(prefix + ".index") {
		read = c.readBundle
	}
	if err := read(ctx); err != nil {
		_ = c.Close()
		return nil, err
	}
	// Only a damaged table is out of order, but Entry relies on the order.
	if !slices.IsSortedFunc(c.Entries, byKey) {
		slices.SortStableFunc(c.Entries, byKey)
	}
	c.Entries = slices.CompactFunc(c.Entries, func(a, b Entry) bool { return a.Key == b.Key })
	return c, nil
}

func byKey(a, b Entry) int { return strings.Compare(a.Key, b.Key) }

// Close closes the checkpoint's files. It is for this module only.
func (c *Checkpoint) Close() error { return c.files.Close() }

// Index returns the position of a key in Entries. The Checkpoint may be nil.
func (c *Checkpoint) Index(key string) (int, bool) {
	if c == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(c.Entries, key, func(e Entry, key string) int { return strings.Compare(e.Key, key) })
}

// Entry returns the entry of a key, or nil. The Checkpoint may be nil.
func (c *Checkpoint) Entry(key string) *Entry {
	if i, found := c.Index(key); found {
		return &c.Entries[i]
	}
	return nil
}

// Objects returns the object graph, which is read on first use. TF1 checkpoints have none,
// and give nil, as does a nil Checkpoint.
func (c *Checkpoint) Objects() (*objects.Graph, error) {
	if c.Entry(ObjectGraphKey) == nil {
		return nil, nil
	}
	return c.objects()
}

func (c *Checkpoint) readObjects() (*objects.Graph, error) {
	stored, err := c.Tensor(ObjectGraphKey)
	if err != nil {
		return nil, err
	}
	if stored.DType != tensor.String || stored.Len() != 1 {
		return nil, c.damaged(ObjectGraphKey, "is not one string")
	}
	values, err := stored.Values(0, 1, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	text, size := values[0].Text()
	part := c.Entry(ObjectGraphKey).Parts[0]
	graph, err := objects.DecodeTrackable(wire.Embedded(part.Shard.Name, part.Offset+part.Size-size, []byte(text)))
	if err != nil {
		return nil, err
	}
	return graph, nil
}

// damaged reports an entry that makes no sense.
func (c *Checkpoint) damaged(key, predicate string) *fault.Error {
	file := c.Prefix
	if c.Version == 2 {
		file += ".index"
	}
	return &fault.Error{
		Kind: fault.Damaged, File: file,
		Problem: fmt.Sprintf("is damaged: tensor %q %s", key, predicate),
		Advice:  "Copy or save the checkpoint again.",
	}
}
