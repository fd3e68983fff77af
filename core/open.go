package core

import (
	"context"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/find"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Open opens the model at a path of fsys, whose files must be io.ReaderAts, as those of
// os.DirFS are. The path may be a file, a folder or an archive, or lead into an archive;
// docs/formats.md has the rules. If a file is at fault, the error is a *fault.Error.
func Open(fsys fs.FS, name string) (*Model, error) {
	return Opener{}.Open(context.Background(), fsys, name)
}

// Open is like the package's Open, but reports progress to ctx and stops when it is cancelled.
func (o Opener) Open(ctx context.Context, fsys fs.FS, name string) (*Model, error) {
	o = o.withDefaults()
	finder := find.New(ctx, fsys, o.findOptions())
	m := &Model{finder: finder, files: &files.Set{FS: finder.Parts()}}
	err := m.read(ctx, o, path.Clean(name))
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil {
		_ = m.Close()
		return nil, finder.Explain(err)
	}
	finder.Detach()
	return m, nil
}

var formats = map[string]Format{"SavedModel": SavedModel, "MetaGraphDef": MetaGraph, "GraphDef": GraphDef}

// read fails only if the file that was asked for does. The fault of any other is one of the Problems.
func (m *Model) read(ctx context.Context, o Opener, name string) error {
	plan, err := m.finder.Find(name)
	if err != nil {
		return err
	}
	m.Name, m.Path, m.Alternatives = plan.Name(), plan.Path, plan.Alternatives
	m.Problems = slices.Clone(m.finder.Problems)
	if plan.IsCheckpoint {
		m.Format = Checkpoint
		if err := m.readCheckpoint(ctx, plan.Prefix); err != nil {
			return err
		}
		if plan.Graph != "" {
			m.note(plan.Graph, m.readGraph(ctx, o, plan))
		}
		return nil
	}
	m.Format = formats[plan.Kind.Message()]
	if err := m.readGraph(ctx, o, plan); err != nil {
		return err
	}
	if plan.HasCheckpoint {
		m.note(plan.Prefix, m.readCheckpoint(ctx, plan.Prefix))
	}
	if m.Format == SavedModel {
		m.listExtras(path.Dir(plan.Graph))
	}
	return nil
}

func (m *Model) note(file string, err error) {
	if err != nil {
		m.Problems = append(m.Problems, fault.From(file, err))
	}
}

// listFile adds a part of the model to Files, if it is there.
func (m *Model) listFile(name string, role FileRole) bool {
	place := m.finder.Place(name)
	info, err := fs.Stat(m.finder.Files.FS, place)
	if err != nil || info.IsDir() {
		return false
	}
	m.Files = append(m.Files, File{place, info.Size(), role})
	return true
}

func (m *Model) readCheckpoint(ctx context.Context, prefix string) (err error) {
	m.Checkpoint, err = checkpoint.Open(ctx, m.files.FS, prefix)
	m.listFile(prefix+".index", FileIndex)
	if err != nil {
		return err
	}
	m.Problems = append(m.Problems, m.Checkpoint.Problems...)
	for _, shard := range m.Checkpoint.Shards {
		m.listFile(shard.Name, FileData)
		if shard.Data == nil {
			continue
		}
		// A later read could neither show progress nor be cancelled.
		if err := archive.Unpack(shard.Data); err != nil {
			shard.Data, shard.Problem = nil, fault.From(shard.Name, err)
			m.Checkpoint.Problems = append(m.Checkpoint.Problems, shard.Problem)
			m.note(shard.Name, err)
		}
	}
	return nil
}

func (m *Model) readGraph(ctx context.Context, o Opener, plan *find.Plan) error {
	file, err := m.finder.OpenGraph(plan)
	if err != nil {
		return err
	}
	m.Files = append(m.Files, File{file.Name, file.Size, FileGraph})
	message := file.Message()
	if m.IsText = plan.Kind.IsText(); m.IsText {
		binary, err := o.ConvertText(ctx, file.Name, plan.Kind.Message(), io.NewSectionReader(file, 0, file.Size))
		if binary == nil && err != nil {
			return plan.Doubt(err)
		}
		m.note(file.Name, err)
		message = wire.Derived(file.Name, binary)
	}
	metaGraphs, err := decodeMetaGraphs(ctx, formats[plan.Kind.Message()], message)
	switch {
	case err != nil:
		return plan.Doubt(fault.From(file.Name, err))
	case plan.IfEmpty != nil && !slices.ContainsFunc(metaGraphs, hasOps):
		return plan.IfEmpty
	case len(metaGraphs) == 0:
		return &fault.Error{Kind: fault.Truncated, File: file.Name, Problem: "is a SavedModel without any graph", Advice: "Copy or export it again."}
	}
	m.MetaGraphs = metaGraphs
	for _, metaGraph := range metaGraphs {
		m.Problems = append(m.Problems, metaGraph.Problems...)
	}
	return nil
}

func hasOps(metaGraph *savedmodel.MetaGraph) bool {
	return slices.ContainsFunc(metaGraph.Graph.Nodes, func(node graph.Node) bool { return node.Name != "" && node.Op != "" })
}

func decodeMetaGraphs(ctx context.Context, format Format, message wire.Message) ([]*savedmodel.MetaGraph, error) {
	switch format {
	case SavedModel:
		return savedmodel.Decode(ctx, message)
	case MetaGraph:
		metaGraph, err := savedmodel.DecodeMetaGraph(ctx, message)
		return []*savedmodel.MetaGraph{metaGraph}, err
	}
	bare, err := graph.Decode(ctx, message)
	if err != nil {
		return nil, err
	}
	return []*savedmodel.MetaGraph{{Graph: bare, Problems: bare.Problems}}, nil
}
