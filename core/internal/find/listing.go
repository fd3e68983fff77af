package find

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
)

// glanceSize bounds a look around for other models, which must never hold up the one that was found.
const glanceSize = 10_000

// A listing has the paths of what may matter in one folder.
type listing struct {
	files, folders []string
	count          int // of all its entries
}

// list reads a folder, but not far past limit entries.
func (f *Finder) list(folder string, limit int) (found listing, err error) {
	opened, err := f.mounts.Open(folder)
	if err != nil {
		return found, fault.From(folder, err)
	}
	defer opened.Close()
	entries, ok := opened.(fs.ReadDirFile)
	if !ok {
		return found, fault.From(folder, fs.ErrInvalid)
	}
	for found.count <= limit && err == nil {
		var batch []fs.DirEntry
		batch, err = entries.ReadDir(1024)
		for _, entry := range batch {
			f.file(&found, path.Join(folder, entry.Name()), entry)
		}
		found.count += len(batch)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return found, fault.From(folder, err)
	}
	slices.Sort(found.files)
	slices.Sort(found.folders)
	return found, nil
}

func (f *Finder) file(into *listing, name string, entry fs.DirEntry) {
	switch isLink := entry.Type()&fs.ModeSymlink != 0; {
	case archive.IsClutter(entry.Name()):
	case entry.Type().IsRegular() || isLink && f.Files.IsFile(name):
		into.files = append(into.files, name)
	// A link can lead in a circle, so it is followed only to a model.
	case entry.IsDir() && !isBarren(entry.Name()) || isLink && f.savedModelIn(name) != "":
		into.folders = append(into.folders, name)
	}
}

// isBarren reports whether a folder belongs to some tool, or is what an interrupted save left.
func isBarren(base string) bool {
	_, afterTemp, isTemp := strings.Cut(base, "_temp")
	const uuidSuffix = len("_") + 32
	return strings.HasPrefix(base, ".") || base == "node_modules" || base == "site-packages" || base == "__pycache__" ||
		isTemp && (len(afterTemp) == uuidSuffix || afterTemp == "" && strings.Contains(base, "ckpt"))
}

// glance lists as much of a folder as can be had quickly.
func (f *Finder) glance(folder string) listing {
	found, _ := f.list(folder, glanceSize)
	return found
}

// versionsIn picks the SavedModels with a number for a name, the highest last.
func (f *Finder) versionsIn(folders []string) []string {
	return sortedPaths(slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !isVersion(path.Base(folder)) || f.savedModelIn(folder) == ""
	}))
}

func (f *Finder) versionsBeside(own string) []string {
	if !isVersion(path.Base(own)) {
		return nil
	}
	if versions := f.versionsIn(f.glance(path.Dir(own)).folders); len(versions) > 1 {
		return versions
	}
	return nil
}
