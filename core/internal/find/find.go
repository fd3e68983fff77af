// Package find turns the path that a user gives into the files of one model.
// docs/formats.md states its rules.
package find

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// Options are the parts of core.Opener that concern finding.
type Options struct {
	archive.Options
	Loose   bool
	MaxText int64
}

// A Finder finds one model, and holds the archives that it lies in until it is closed.
type Finder struct {
	Files    *files.Set     // in which archives are folders
	Problems []*fault.Error // met on the way, that did not stop the search

	ctx      context.Context
	options  Options
	mounts   *mounts
	unpacker *archive.Unpacker
	renamed  map[string]string // from the name that a file should have to the one that it has
}

// New returns a Finder that reports its progress to ctx, and stops with it.
func New(ctx context.Context, fsys fs.FS, options Options) *Finder {
	f := &Finder{ctx: ctx, options: options, mounts: &mounts{base: fsys}, renamed: map[string]string{}}
	f.Files, f.unpacker = &files.Set{FS: f.mounts}, archive.NewUnpacker(ctx, options.Options)
	f.Files.Hold(f.unpacker)
	return f
}

// Detach frees later reads from the Finder's context.
func (f *Finder) Detach() { f.unpacker.Detach() }

// Find returns the model at a path, which may lead into an archive.
func (f *Finder) Find(name string) (*Plan, error) {
	info, err := f.mounts.Stat(name)
	if err != nil {
		if err := f.enterArchives(name); err != nil {
			return nil, err
		}
		info, err = f.mounts.Stat(name)
	}
	switch {
	case err == nil && info.IsDir():
		return f.inFolder(name)
	case err == nil:
		return f.inFile(name)
	case f.hasCheckpoint(name):
		return f.checkpoint(name), nil
	case f.Files.IsFile(name + ".meta"):
		return f.inFile(name + ".meta")
	}
	return nil, fault.From(name, err)
}

// enterArchives opens the archives among the folders of a path.
func (f *Finder) enterArchives(name string) error {
	for end := 1; end < len(name); end++ {
		if name[end] != '/' || !f.Files.IsFile(name[:end]) {
			continue
		}
		if _, err := f.identify(name[:end]); err != nil {
			return err
		}
	}
	return nil
}

func (f *Finder) inFile(name string) (*Plan, error) {
	if prefix, isShard := shardPrefix(plainName(name)); isShard {
		if !f.hasIndex(prefix) {
			return nil, loneShard(name, prefix)
		}
		return f.checkpoint(prefix), nil
	}
	kind, err := f.identify(name)
	if err != nil {
		return nil, err
	}
	named := kindOfName(plainName(name))
	var ifEmpty *fault.Error
	switch {
	case kind.IsArchive():
		return f.inFolder(name)
	case isState(name, kind):
		return f.inState(name)
	case named == "" && f.hasIndex(name):
		return f.checkpoint(name), nil
	case (kind == sniff.Unknown || kind == sniff.Text && named.IsText()) && named != "":
		// The reader can say where a file is damaged, which its first bytes cannot.
		kind, ifEmpty = named, kind.Fault(name)
	}
	if kind != sniff.Table && !kind.IsGraph() {
		return nil, kind.Fault(name)
	}
	if named != "" && named != kind && (named != sniff.MetaGraph || kind != sniff.MetaGraphText) {
		f.Problems = append(f.Problems, misnamed(name, named, kind))
	}
	if kind == sniff.Table {
		return f.inTable(name), nil
	}
	plan := f.inGraph(name, kind)
	plan.IfEmpty = ifEmpty
	return plan, nil
}

func (f *Finder) inGraph(name string, kind sniff.Kind) *Plan {
	plan := &Plan{Path: name, Graph: name, Kind: kind}
	folder := path.Dir(name)
	if name == f.savedModelIn(folder) {
		plan.Path, plan.Alternatives = folder, f.versionsBeside(folder)
	}
	switch kind.Message() {
	case "SavedModel":
		plan.Prefix = path.Join(folder, "variables/variables")
		plan.HasCheckpoint = f.hasIndex(plan.Prefix) || f.isTable(plan.Prefix)
		f.noteFlatVariables(folder, plan.Prefix)
	case "MetaGraphDef":
		plan.Prefix = withoutExtension(name)
		plan.HasCheckpoint = f.hasCheckpoint(plan.Prefix)
	}
	return plan
}

// kindOfName is what a file's name says that it is, or "".
func kindOfName(name string) sniff.Kind {
	switch path.Base(name) {
	case "saved_model.pb":
		return sniff.SavedModel
	case "saved_model.pbtxt":
		return sniff.SavedModelText
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".pb":
		return sniff.GraphDef
	case ".pbtxt":
		return sniff.GraphDefText
	case ".meta":
		return sniff.MetaGraph
	case ".index":
		return sniff.Table
	}
	return ""
}

func misnamed(name string, named, kind sniff.Kind) *fault.Error {
	problem := &fault.Error{
		Kind: fault.Misnamed, File: name,
		Problem: "is " + string(kind) + ", though its name says " + string(named),
		Detail:  "It was opened as what it is; TensorFlow goes by the name, and will refuse it.",
	}
	switch {
	case kind == sniff.SavedModel:
		problem.Advice = "Name it saved_model.pb, in a folder of its own."
	case kind == sniff.SavedModelText:
		problem.Advice = "Name it saved_model.pbtxt, in a folder of its own."
	case kind.Message() == "GraphDef" && named.Message() == "SavedModel":
		problem.Advice = "Renaming does not make a SavedModel: import the graph with tf.import_graph_def, and export that with a signature."
	case kind.IsText():
		problem.Advice = "Give it a name that ends in .pbtxt, and read it with text_format.Parse."
	case kind == sniff.MetaGraph:
		problem.Advice = "Give it a name that ends in .meta, and load it with tf.compat.v1.train.import_meta_graph."
	case kind == sniff.GraphDef:
		problem.Advice = "Give it a name that ends in .pb, and load it with tf.import_graph_def."
	default:
		problem.Advice = "Give it back the name that it was saved under."
	}
	return problem
}

// inFolder opens the one model in or below a folder that the rules single out.
func (f *Finder) inFolder(folder string) (*Plan, error) {
	if main := f.savedModelIn(folder); main != "" {
		return f.inFile(main)
	}
	s := search{Finder: f, root: folder}
	found, err := s.run()
	if err != nil {
		return nil, err
	}
	if len(found.defaults) > 1 {
		return nil, ambiguous(folder, found)
	}
	plan, err := f.Find(found.defaults[0])
	if err != nil {
		return nil, withChoices(err, found)
	}
	all := slices.DeleteFunc(found.all, func(name string) bool { return name == found.defaults[0] })
	if all = sortedPaths(slices.Concat(all, plan.Alternatives, []string{plan.Path})); len(all) > 1 {
		plan.Alternatives = all
	}
	return plan, nil
}

// savedModelIn returns the file that TensorFlow would load from a folder, or "".
func (f *Finder) savedModelIn(folder string) string {
	for _, base := range []string{"saved_model.pb", "saved_model.pbtxt"} {
		if name := path.Join(folder, base); f.Files.IsFile(name) {
			return name
		}
	}
	return ""
}

func ambiguous(folder string, found candidates) *fault.Error {
	problem := "holds several archives"
	if slices.ContainsFunc(found.defaults, func(name string) bool { return !isArchiveName(name) }) {
		problem = "holds several models"
	}
	return &fault.Error{
		Kind: fault.Ambiguous, File: folder, Problem: problem,
		Advice: "Open one of them: " + listPaths(found.defaults) + ".", Choices: sortedPaths(found.all),
	}
}

// withChoices adds the other models to the fault of the default one.
func withChoices(err error, found candidates) error {
	problem, ok := errors.AsType[*fault.Error](err)
	others := slices.DeleteFunc(sortedPaths(found.all), func(name string) bool { return name == found.defaults[0] })
	if !ok || problem.Choices != nil || len(others) == 0 {
		return err
	}
	amended := *problem
	amended.Choices = others
	amended.Detail = strings.TrimSpace(amended.Detail + " Other models beside it: " + listPaths(others) + ".")
	return &amended
}
