//go:build js && wasm

package browser

import (
	"fmt"
	"slices"
	"strings"
	"syscall/js"
)

// batchSize is how many files cross to a worker in one message. Cloning them holds the page's thread.
const batchSize = 500

// A Source is the files of one drop or choice.
type Source struct {
	slot    string
	paths   []string   // an empty folder's ends in a slash
	batches []js.Value // arrays of the files, in the order of paths
	tops    []string   // the names at the top level
}

// add appends a file: a Blob, {url, size} for one on the server, or null for an empty folder.
func (s *Source) add(name string, file any) {
	if len(s.paths)%batchSize == 0 {
		s.batches = append(s.batches, global.Get("Array").New())
	}
	s.batches[len(s.batches)-1].SetIndex(len(s.paths)%batchSize, file)
	s.paths = append(s.paths, name)
	if top, _, _ := strings.Cut(name, "/"); len(s.tops) == 0 || top != s.tops[len(s.tops)-1] {
		s.tops = append(s.tops, top)
	}
}

// Name is what to call the files: the one folder or file that was chosen, or "a.index and 2 more".
func (s Source) Name() string {
	switch len(s.tops) {
	case 0:
		return ""
	case 1:
		return s.tops[0]
	}
	return fmt.Sprintf("%s and %d more", s.tops[0], len(s.tops)-1)
}

// Root is the path to open: the one folder or file that was chosen, or "." for several.
func (s Source) Root() string {
	if len(s.tops) == 1 {
		return s.tops[0]
	}
	return "."
}

// Slot is the data-slot attribute nearest to the drop's target or the input, or else "".
func (s Source) Slot() string { return s.slot }

// Paths lists the files as a mounted fs.FS names them. A chosen folder's own name comes first.
func (s Source) Paths() []string {
	return slices.DeleteFunc(slices.Clone(s.paths), func(name string) bool { return strings.HasSuffix(name, "/") })
}

// batch is the form in which the files of s.batches[i] reach the mount function of Serve.
func (s Source) batch(i int) object {
	paths := s.paths[i*batchSize : min((i+1)*batchSize, len(s.paths))]
	return object{"paths": strings.Join(paths, "\x00"), "files": s.batches[i]}
}
