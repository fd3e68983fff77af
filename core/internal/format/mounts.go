package format

import (
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/archive"
)

// mounts is the user's file system with each opened archive standing in for its own file:
// as a folder, or if it is one gzipped file, as that file.
type mounts struct {
	base fs.FS

	mutex   sync.RWMutex
	mounted []mount // inner archives after outer ones
}

type mount struct {
	name string
	tree *archive.Tree
}

func (m *mounts) add(name string, tree *archive.Tree) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.mounted = append(m.mounted, mount{name, tree})
}

// depth counts the archives that a path lies in.
func (m *mounts) depth(name string) (count int) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	for _, candidate := range m.mounted {
		if _, ok := candidate.inside(name); ok {
			count++
		}
	}
	return count
}

func (m mount) inside(name string) (string, bool) {
	if name == m.name {
		return ".", true
	}
	return strings.CutPrefix(name, m.name+"/")
}

func (m *mounts) resolve(name string) (fs.FS, string) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	for _, candidate := range slices.Backward(m.mounted) {
		if inner, ok := candidate.inside(name); ok {
			return candidate.tree, inner
		}
	}
	return m.base, name
}

func (m *mounts) Open(name string) (fs.File, error) {
	fsys, inner := m.resolve(name)
	return fsys.Open(inner)
}

func (m *mounts) Stat(name string) (fs.FileInfo, error) { return fs.Stat(m.resolve(name)) }

func (m *mounts) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(m.resolve(name)) }

func (m *mounts) ReadLink(name string) (string, error) { return fs.ReadLink(m.resolve(name)) }
