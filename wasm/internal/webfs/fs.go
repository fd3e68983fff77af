//go:build js && wasm

// Package webfs presents the browser's Files, and files on the page's own server, as an fs.FS.
package webfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall/js"
	"time"
)

// An FS is a read-only tree whose files are io.ReaderAts.
type FS struct{ root *entry }

// New builds a tree from an array of {paths, files}. paths holds the names of files, joined
// by NUL. A file is a Blob, {url, size}, or null for an empty folder.
// Of two with one name, the later wins.
func New(batches js.Value) FS {
	root := &entry{name: ".", children: map[string]*entry{}}
	for b := range batches.Length() {
		batch := batches.Index(b)
		files := batch.Get("files")
		for i, name := range strings.Split(batch.Get("paths").String(), "\x00") {
			full := path.Clean(name)
			if strings.HasSuffix(name, "/") {
				root.makeFolder(full)
				continue
			}
			base := path.Base(full)
			root.makeFolder(path.Dir(full)).children[base] = &entry{name: base, path: full, batch: files, index: i}
		}
	}
	return FS{root}
}

func (f FS) find(operation, name string) (*entry, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: operation, Path: name, Err: fs.ErrInvalid}
	}
	found := f.root
	if name == "." {
		return found, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if found = found.children[part]; found == nil {
			return nil, &fs.PathError{Op: operation, Path: name, Err: fs.ErrNotExist}
		}
	}
	return found, nil
}

// Open implements fs.FS.
func (f FS) Open(name string) (fs.File, error) {
	found, err := f.find("open", name)
	if err != nil {
		return nil, err
	}
	if found.IsDir() {
		return &openFolder{entry: found, unread: found.list()}, nil
	}
	return openFile{found, io.NewSectionReader(found.file(), 0, found.Size())}, nil
}

// Stat implements fs.StatFS.
func (f FS) Stat(name string) (fs.FileInfo, error) {
	found, err := f.find("stat", name)
	if err != nil {
		return nil, err
	}
	return found, nil
}

// An entry is a file or a folder, and its own fs.FileInfo and fs.DirEntry.
type entry struct {
	name, path string
	children   map[string]*entry // nil for a file

	// A file is looked at only when needed, because asking a File for its size can go to the disk.
	batch  js.Value
	index  int
	opened *File
}

func (e *entry) makeFolder(name string) *entry {
	if name == "." {
		return e
	}
	for part := range strings.SplitSeq(name, "/") {
		child := e.children[part]
		if child == nil || !child.IsDir() {
			child = &entry{name: part, children: map[string]*entry{}}
			e.children[part] = child
		}
		e = child
	}
	return e
}

func (e *entry) list() []fs.DirEntry {
	entries := make([]fs.DirEntry, 0, len(e.children))
	for _, name := range slices.Sorted(maps.Keys(e.children)) {
		entries = append(entries, e.children[name])
	}
	return entries
}

func (e *entry) file() *File {
	if e.opened == nil {
		e.opened = NewFile(e.path, e.batch.Index(e.index))
	}
	return e.opened
}

func (e *entry) Size() int64 {
	if e.IsDir() {
		return 0
	}
	return e.file().size
}

func (e *entry) Mode() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

func (e *entry) Name() string               { return e.name }
func (e *entry) IsDir() bool                { return e.children != nil }
func (e *entry) Type() fs.FileMode          { return e.Mode().Type() }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) Sys() any                   { return nil }

type openFile struct {
	entry *entry
	*io.SectionReader
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f openFile) Close() error               { return nil }

type openFolder struct {
	entry  *entry
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: errors.New("is a folder")}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := f.unread[:count:count]
	f.unread = f.unread[count:]
	return entries, nil
}
