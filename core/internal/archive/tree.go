package archive

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/fault"
)

const (
	// MaxFiles is how many files an archive, or a folder that is searched, may hold.
	MaxFiles = 200_000
	// No system stores a longer path, and each of its folders costs a map entry.
	maxPath = 4096
)

// TooManyFiles is the fault of a folder or an archive past MaxFiles.
func TooManyFiles(name string) *fault.Error {
	return &fault.Error{
		Kind: fault.TooLarge, File: name, Problem: "holds more than 200,000 files",
		Advice: "Open only the model's own folder.",
	}
}

// A Tree is the contents of an archive, as a file system whose files are io.ReaderAts.
type Tree struct {
	Problem *fault.Error // why the list of files stops early, if it does

	entries map[string]*entry
}

type entry struct {
	name     string
	size     int64
	children []fs.DirEntry
	content  content // nil for a folder
}

// A content is read only when its file is.
type content interface {
	io.ReaderAt
	// head reads the start without unpacking the rest.
	head(size int64) ([]byte, error)
}

type inPlace struct{ *io.SectionReader }

func (p inPlace) head(size int64) ([]byte, error) { return io.ReadAll(io.NewSectionReader(p, 0, size)) }

func newTree() *Tree { return &Tree{entries: map[string]*entry{".": {name: "."}}} }

// cleanName turns a stored name into a path that stays inside the tree.
func cleanName(stored string) string {
	if !utf8.ValidString(stored) {
		// The code page is not recorded. Reading it as Latin-1 at least keeps names apart.
		letters := make([]rune, len(stored))
		for i := range letters {
			letters[i] = rune(stored[i])
		}
		stored = string(letters)
	}
	return path.Clean("/" + strings.ReplaceAll(stored, `\`, "/"))[1:]
}

// IsClutter reports whether a file or folder is one that macOS adds beside the real ones.
func IsClutter(base string) bool {
	return base == "__MACOSX" || base == ".DS_Store" || strings.HasPrefix(base, "._")
}

// add files an entry under its folders. A later entry replaces an earlier one, as in unpacking.
func (t *Tree) add(stored string, size int64, data content) {
	name := cleanName(stored)
	if name == "" || len(name) > maxPath || slices.ContainsFunc(strings.Split(name, "/"), IsClutter) {
		return
	}
	if known := t.entries[name]; known != nil {
		if known.content != nil {
			known.size, known.content = size, data
		}
		return
	}
	child := &entry{name: path.Base(name), size: size, content: data}
	for t.entries[name] == nil {
		t.entries[name] = child
		name = name[:max(strings.LastIndexByte(name, '/'), 0)]
		if name == "" {
			name = "."
		}
		parent := t.entries[name]
		if parent == nil {
			parent = &entry{name: path.Base(name)}
		}
		// Some Windows tools store a folder as an empty file.
		parent.content, parent.size = nil, 0
		parent.children = append(parent.children, fs.FileInfoToDirEntry(child))
		child = parent
	}
}

// isFull allows for as many folders as files.
func (t *Tree) isFull(files int) bool { return files > MaxFiles || len(t.entries) > 2*MaxFiles }

// Open opens a file or folder.
func (t *Tree) Open(name string) (fs.File, error) {
	found := t.entries[name]
	if found == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if found.IsDir() {
		return &folder{entry: found, unread: found.children}, nil
	}
	return &file{found, io.NewSectionReader(found.content, 0, found.size)}, nil
}

// Single returns a tree whose root is a file.
func Single(data *io.SectionReader) *Tree {
	return &Tree{entries: map[string]*entry{".": {name: ".", size: data.Size(), content: inPlace{data}}}}
}

type file struct {
	entry *entry
	*io.SectionReader
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *file) Close() error               { return nil }

// Head returns up to size bytes of the start of a file. It leaves a zip's entry packed.
func Head(data io.ReaderAt, size int64) ([]byte, error) {
	if packed, ok := data.(*file); ok {
		return packed.entry.content.head(size)
	}
	head := make([]byte, size)
	n, err := data.ReadAt(head, 0)
	if err == io.EOF {
		err = nil
	}
	return head[:n], err
}

type folder struct {
	entry  *entry
	unread []fs.DirEntry
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *folder) Close() error               { return nil }
func (f *folder) Read([]byte) (int, error)   { return 0, fs.ErrInvalid }

func (f *folder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	listed := slices.Clone(f.unread[:count])
	f.unread = f.unread[count:]
	return listed, nil
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.content == nil }
func (e *entry) Sys() any           { return nil }

func (e *entry) Mode() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
