package tensorflow

import (
	"io/fs"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
)

// place returns where a part of a model lies, given where TensorFlow would look for it.
// If it is nowhere, that is the result too.
func (f *finder) place(name string) string {
	if actual, ok := f.renamed[name]; ok {
		return actual
	}
	folder, base := path.Dir(name), path.Base(name)
	places := []string{name, name + ".gz"}
	if path.Base(folder) == "variables" || path.Base(folder) == "debug" {
		places = append(places, path.Join(path.Dir(folder), base))
	}
	if f.Loose {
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
		if size := f.Size(place); size > bestSize && (bestSize < 0 || isShard && f.Loose) {
			best, bestSize = place, size
		}
	}
	return best
}

// isTaken reports whether a loose file belongs to another model than the one that wants it as name.
func (f *finder) isTaken(loose, name string) bool {
	if prefix, isShard := shardPrefix(loose); isShard {
		wanted, _ := shardPrefix(name)
		return f.IsFile(prefix+".index") && f.place(wanted+".index") != prefix+".index"
	}
	folder := path.Dir(name)
	return f.savedModelIn(".") != "" && folder != "." && folder != "variables" && folder != "debug" && folder != "assets"
}

// parts is the file system in which each part of the model is where TensorFlow would look for it.
func (f *finder) parts() fs.FS {
	return redirected{f.FS, func(name string) (string, error) {
		place := f.place(name)
		if place == name+".gz" {
			return place, f.Gunzip(place)
		}
		return place, nil
	}}
}

// noteFlatVariables warns of variables that were found only because tfloupe looks further than
// TensorFlow does. Files that were picked one by one cannot be in a folder, so those get no note.
func (f *finder) noteFlatVariables(folder, prefix string) {
	if f.hasFlatVariables(folder, prefix) {
		f.Problems = append(f.Problems, &fault.Error{
			Kind: fault.Misnamed, File: path.Join(folder, "variables.index"), Problem: "lies beside the SavedModel, where TensorFlow does not look for it",
			Detail: "It was read all the same.",
			Advice: "Move it and its data files into a folder named \"variables\".",
		})
	}
}

func (f *finder) hasFlatVariables(folder, prefix string) bool {
	return f.place(prefix+".index") == path.Join(folder, "variables.index") && (!f.Loose || folder != ".")
}

// redirected opens each name at the place that a function gives.
type redirected struct {
	fsys  fs.FS
	place func(name string) (string, error)
}

func (r redirected) Open(name string) (fs.File, error) {
	place, err := r.place(name)
	if err != nil {
		return nil, err
	}
	return r.fsys.Open(place)
}

func (r redirected) Stat(name string) (fs.FileInfo, error) {
	place, err := r.place(name)
	if err != nil {
		return nil, err
	}
	return fs.Stat(r.fsys, place)
}
