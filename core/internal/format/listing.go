package format

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// GlanceSize bounds a look around for other models, which must never hold up the one that was found.
const GlanceSize = 10_000

// A Listing has the paths of what may matter in one folder, sorted.
type Listing struct {
	Path           string
	Files, Folders []string
	Count          int // of all its entries

	// In a search: whether it began here, and Peek within the search's budget, past which every file is sniff.Unknown.
	IsRoot bool
	KindOf func(name string) *sniff.Kind
}

// Offer sorts out the files with one of some endings: models if any format takes them, and otherwise suspects.
// An archive is left to its contents.
func (l Listing) Offer(source *Source, endings []string) (offer Offer) {
	for _, name := range l.Files {
		if !hasEnding(name, endings) {
			continue
		}
		if kind := l.KindOf(name); source.Reader(kind) != nil || kind.Use == sniff.Archive {
			offer.Models = append(offer.Models, name)
		} else {
			offer.Suspects = append(offer.Suspects, Suspect{Path: name})
		}
	}
	return offer
}

// List reads a folder, but not far past limit entries.
func (s *Source) List(folder string, limit int) (found Listing, err error) {
	found.Path = folder
	opened, err := s.mounts.Open(folder)
	if err != nil {
		return found, fault.From(folder, err)
	}
	defer opened.Close()
	entries, ok := opened.(fs.ReadDirFile)
	if !ok {
		return found, fault.From(folder, fs.ErrInvalid)
	}
	for found.Count <= limit && err == nil {
		var batch []fs.DirEntry
		batch, err = entries.ReadDir(1024)
		for _, entry := range batch {
			s.file(&found, path.Join(folder, entry.Name()), entry)
		}
		found.Count += len(batch)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return found, fault.From(folder, err)
	}
	slices.Sort(found.Files)
	slices.Sort(found.Folders)
	return found, nil
}

func (s *Source) file(into *Listing, name string, entry fs.DirEntry) {
	switch isLink := entry.Type()&fs.ModeSymlink != 0; {
	case archive.IsClutter(entry.Name()):
	case entry.Type().IsRegular() || isLink && s.IsFile(name):
		into.Files = append(into.Files, name)
	// A link can lead in a circle, so it is followed only to a model.
	case entry.IsDir() && !isBarren(entry.Name()) || isLink && s.IsFolder(name) && s.Claimant(name) != nil:
		into.Folders = append(into.Folders, name)
	}
}

// isBarren reports whether a folder belongs to some tool, or is what an interrupted save left.
func isBarren(base string) bool {
	_, afterTemp, isTemp := strings.Cut(base, "_temp")
	const uuidSuffix = len("_") + 32
	return strings.HasPrefix(base, ".") || base == "node_modules" || base == "site-packages" || base == "__pycache__" ||
		isTemp && (len(afterTemp) == uuidSuffix || afterTemp == "" && strings.Contains(base, "ckpt"))
}

// Glance lists as much of a folder as can be had quickly.
func (s *Source) Glance(folder string) Listing {
	found, _ := s.List(folder, GlanceSize)
	return found
}
