package find

import (
	"io/fs"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
)

// Place returns where a part of a model lies, given where TensorFlow would look for it.
// If it is nowhere, that is the result too.
func (f *Finder) Place(name string) string {
	if actual, ok := f.renamed[name]; ok {
		return actual
	}
	folder, base := path.Dir(name), path.Base(name)
	places := []string{name, name + ".gz"}
	if path.Base(folder) == "variables" || path.Base(folder) == "debug" {
		places = append(places, path.Join(path.Dir(folder), base))
	}
	if f.options.Loose {
		for _, loose := range []string{base, path.Join("variables", base)} {
			if !f.isTaken(loose, name) {
				places = append(places, loose)
			}
		}
	}
	_, isShard := shardPrefix(name)
	best, bestSize := name, int64(-1)
	for _, place := range places {
		// A shard that is dropped later also replaces one that is cut off, or a Git LFS pointer.
		if size := f.size(place); size > bestSize && (bestSize < 0 || isShard && f.options.Loose) {
			best, bestSize = place, size
		}
	}
	return best
}

// isTaken reports whether a loose file belongs to another model than the one that wants it as name.
func (f *Finder) isTaken(loose, name string) bool {
	if prefix, isShard := shardPrefix(loose); isShard {
		wanted, _ := shardPrefix(name)
		return f.Files.IsFile(prefix+".index") && f.Place(wanted+".index") != prefix+".index"
	}
	folder := path.Dir(name)
	return f.savedModelIn(".") != "" && folder != "." && folder != "variables" && folder != "debug" && folder != "assets"
}

// Parts is the file system in which each part of the model is where TensorFlow would look for it.
func (f *Finder) Parts() fs.FS {
	return redirected{f.mounts, func(name string) (string, error) {
		place := f.Place(name)
		if place == name+".gz" && f.mounts.depth(place) == f.mounts.depth(name) {
			return place, f.gunzip(place, noLimit)
		}
		return place, nil
	}}
}

// noteFlatVariables warns of variables that were found only because tfloupe looks further than
// TensorFlow does. Files that were picked one by one cannot be in a folder, so those get no note.
func (f *Finder) noteFlatVariables(folder, prefix string) {
	if flat := path.Join(folder, "variables.index"); f.Place(prefix+".index") == flat && (!f.options.Loose || folder != ".") {
		f.Problems = append(f.Problems, &fault.Error{
			Kind: fault.Misnamed, File: flat, Problem: "lies beside the SavedModel, where TensorFlow does not look for it",
			Detail: "It was read all the same.",
			Advice: "Move it and its data files into a folder named \"variables\".",
		})
	}
}
