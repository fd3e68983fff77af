// Package tensorflow opens TensorFlow's own files: SavedModels, meta graphs, GraphDefs and checkpoints.
// They are one format here, because one model is often several of them. docs/formats.md states the rules.
package tensorflow

import (
	"errors"
	"io/fs"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/convertible"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// The ids that a model of this format has.
const (
	SavedModel = "saved_model"
	MetaGraph  = "meta_graph"
	GraphDef   = "graph_def"
	Checkpoint = "checkpoint"
)

// Format is TensorFlow's entry in the list of formats.
var Format = &format.Format{
	Examples: []string{"a SavedModel folder", "a frozen graph (.pb or .pbtxt)", "a .meta file", "a checkpoint"},
	Endings:  []string{".pb", ".pbtxt", ".meta", ".index"},
	Match:    match, Read: read,
	Claims: claims, Search: search, Describe: describe, Codes: convertible.Codes, IsPreferred: true,
}

// A finder works out which files belong to one model.
type finder struct {
	*format.Source
	renamed map[string]string // from the name that a file should have to the one that it has
}

func newFinder(source *format.Source) *finder { return &finder{source, map[string]string{}} }

// claims takes the paths that only TensorFlow's habits explain: a SavedModel's folder, a checkpoint's
// prefix or shard, and a file that is named like one of ours but whose first bytes say nothing.
func claims(source *format.Source, name string) bool {
	f := newFinder(source)
	switch {
	case f.IsFolder(name):
		return f.mainFileIn(name) != ""
	case !f.IsFile(name):
		return f.hasCheckpoint(name) || f.IsFile(name+".meta")
	}
	if _, isShard := shardPrefix(format.PlainName(name)); isShard {
		return true
	}
	kind, err := f.Peek(name)
	named := kindOfName(name)
	return err == nil && kind.Use != sniff.Archive &&
		(isState(name, kind) || named == nil && f.hasIndex(name) || named != nil && mayBe(kind, named))
}

// mayBe reports whether only a reader can tell a file from what its name says. It can also say where such a file is damaged.
func mayBe(kind, named *sniff.Kind) bool {
	return kind == sniff.Unknown || kind == sniff.Text && named.IsText
}

func (f *finder) find(name string) (*plan, error) {
	switch {
	case f.IsFolder(name):
		return f.inFile(f.mainFileIn(name))
	case f.IsFile(name):
		return f.inFile(name)
	case f.hasCheckpoint(name):
		return f.checkpoint(name), nil
	}
	return f.inFile(name + ".meta")
}

func (f *finder) inFile(name string) (*plan, error) {
	if prefix, isShard := shardPrefix(format.PlainName(name)); isShard {
		if !f.hasIndex(prefix) {
			return nil, loneShard(name, prefix)
		}
		return f.checkpoint(prefix), nil
	}
	kind, err := f.Identify(name)
	if err != nil {
		return nil, err
	}
	named := kindOfName(name)
	var ifEmpty *fault.Error
	switch {
	case isState(name, kind):
		return f.inState(name)
	case named == nil && f.hasIndex(name):
		return f.checkpoint(name), nil
	case named != nil && mayBe(kind, named):
		kind, ifEmpty = named, format.Refuse(name, kind)
	}
	if kind != checkpointTable && !isGraph(kind) {
		return nil, &format.Elsewhere{Path: name}
	}
	if named != nil && named != kind && (named != binaryMetaGraph || kind != textMetaGraph) {
		f.Problems = append(f.Problems, misnamed(name, named, kind))
	}
	if kind == checkpointTable {
		return f.inTable(name), nil
	}
	p := f.inGraph(name, kind)
	p.IfEmpty = ifEmpty
	return p, nil
}

func (f *finder) inGraph(name string, kind *sniff.Kind) *plan {
	p := &plan{Path: name, Graph: name, Kind: kind}
	folder := path.Dir(name)
	if name == f.savedModelIn(folder) {
		p.Path, p.Alternatives = folder, f.versionsBeside(folder)
	}
	switch messageOf[kind] {
	case "SavedModel":
		p.Prefix = path.Join(folder, "variables/variables")
		p.HasCheckpoint = f.hasIndex(p.Prefix) || f.isTable(p.Prefix)
		if _, err := fs.Stat(f.FS, p.Prefix+".index"); errors.Is(err, fs.ErrPermission) {
			f.Problems = append(f.Problems, fault.From(p.Prefix+".index", err))
		}
		f.noteFlatVariables(folder, p.Prefix)
	case "MetaGraphDef":
		p.Prefix = withoutExtension(name)
		p.HasCheckpoint = f.hasCheckpoint(p.Prefix)
	}
	return p
}

// savedModelIn returns the file that TensorFlow would load from a folder, or "".
func (f *finder) savedModelIn(folder string) string {
	for _, base := range []string{"saved_model.pb", "saved_model.pbtxt"} {
		if name := path.Join(folder, base); f.IsFile(name) {
			return name
		}
	}
	return ""
}

// mainFileIn also finds the graph files that do not open, whose variables must not pass for the model.
func (f *finder) mainFileIn(folder string) string {
	if name := f.savedModelIn(folder); name != "" {
		return name
	}
	if chunked := path.Join(folder, "saved_model.cpb"); f.IsFile(chunked) {
		return chunked
	}
	if link := path.Join(folder, "saved_model.pb"); f.IsBrokenLink(link) {
		return link
	}
	return ""
}

func (f *finder) isTable(name string) bool {
	if !f.IsFile(name) {
		return false
	}
	kind, _ := f.Peek(name) // what cannot be read is no table
	return kind == checkpointTable
}
