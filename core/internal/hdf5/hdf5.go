// Package hdf5 reads the groups, text attributes and datasets of an HDF5 file, by ranges.
//
// It covers what h5py writes by default, and the simpler cases of its other settings. Anything else is
// refused by name, for that one object. It never follows a link, and never opens another file.
package hdf5

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
)

// The limits, which docs/keras.md states.
const (
	MaxDepth     = 200       // of groups within groups
	MaxObjects   = 1_000_000 // groups and datasets
	maxStructure = 512 << 20 // bytes of headers, names and attributes
	maxChunkRow  = 256 << 20 // bytes of the chunks that one row of a dataset touches
	maxInflation = 1100      // zlib packs at most 1032 bytes into one
)

// A File is the structure of an HDF5 file. The values of its datasets stay in the file.
type File struct {
	Root    *Object
	Objects []*Object // all of them, each group before its members
	End     int64     // where the file says that it ends; past its size if it was cut off
}

// An Object is a group, a dataset or a link.
type Object struct {
	Path, Name string              // Path has no leading slash, and is "" for the root
	Members    []*Object           // of a group, sorted by name
	Attributes map[string][]string // the values of those that hold text; nil values for the others
	Dataset    *Dataset
	Link       *Link
	Problem    *fault.Error // why some or all of the object could not be read
}

// A Link stands for something elsewhere.
type Link struct {
	Kind   LinkKind
	Target string // a path in this file for a soft link, else the other file if that is known
}

// A LinkKind is named as in HDF5's documentation.
type LinkKind string

// The kinds of Link.
const (
	SoftLink        LinkKind = "soft link"
	ExternalLink    LinkKind = "external link"
	ExternalStorage LinkKind = "dataset with external storage"
	VirtualDataset  LinkKind = "virtual dataset"
)

// Find returns the object at a path below this one, or nil. The receiver may be nil.
func (o *Object) Find(path string) *Object {
	for name := range strings.SplitSeq(path, "/") {
		if o == nil || name == "" {
			continue
		}
		i, found := slices.BinarySearchFunc(o.Members, name, func(member *Object, name string) int { return strings.Compare(member.Name, name) })
		if !found {
			return nil
		}
		o = o.Members[i]
	}
	return o
}

// Text is the first value of an attribute, or "". The receiver may be nil.
func (o *Object) Text(attribute string) string {
	if o == nil || len(o.Attributes[attribute]) == 0 {
		return ""
	}
	return o.Attributes[attribute][0]
}

const signature = "\x89HDF\r\n\x1a\n"

// Start finds the superblock, which follows a user block of 512 bytes, or of twice that, and so on. It is -1 if there is none.
func Start(source io.ReaderAt, size int64) int64 {
	head := make([]byte, len(signature))
	for at := int64(0); at+int64(len(head)) <= size; at = max(512, 2*at) {
		if n, _ := source.ReadAt(head, at); string(head[:n]) == signature {
			return at
		}
	}
	return -1
}

// Open reads a file's structure. It fails only if nothing can be read; other damage is the Problem of an object.
func Open(ctx context.Context, source *files.File) (*File, error) {
	r := newReader(source)
	if r.base = Start(source, source.Size); r.base < 0 {
		return nil, fault.DamagedAt(source.Name, 0, "it has no HDF5 signature")
	}
	root, end, err := r.superblock()
	if err != nil {
		return nil, err
	}
	file := &File{Root: &Object{}, End: end}
	w := newWalk(ctx, r, file)
	if err := w.visit(file.Root, root, 0); err != nil {
		return nil, err
	}
	if file.Root.Problem != nil && len(file.Root.Members)+len(file.Root.Attributes) == 0 {
		return nil, file.Root.Problem
	}
	return file, nil
}

func (r *reader) superblock() (root uint64, end int64, err error) {
	head, err := r.read(0, 48)
	if err != nil {
		return 0, 0, err
	}
	version := int(head[8])
	widthsAt, endAt, rootAt := 13, 40+4*version, 64+4*version
	switch {
	case version > 3:
		return 0, 0, r.unsupported(fmt.Sprintf("a superblock of version %d", version))
	case version > 1:
		widthsAt, endAt, rootAt = 9, 28, 36
	}
	if head[widthsAt] != 8 || head[widthsAt+1] != 8 {
		return 0, 0, r.unsupported(fmt.Sprintf("addresses of %d bytes and lengths of %d", head[widthsAt], head[widthsAt+1]))
	}
	head, err = r.read(0, uint64(rootAt)+8)
	return head.u64(rootAt), int64(head.u64(endAt) &^ (1 << 63)), err
}
