package core

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// An Opener opens models. The zero Opener is ready to use.
type Opener struct{}

// Open opens the model at a path of fsys, whose files must be io.ReaderAts, as those of
// os.DirFS are. If a file is at fault, the error is a *fault.Error.
func Open(fsys fs.FS, name string) (*Model, error) {
	return Opener{}.Open(context.Background(), fsys, name)
}

// Open is like the package's Open, but reports progress to ctx and stops when it is cancelled.
func (o Opener) Open(ctx context.Context, fsys fs.FS, name string) (*Model, error) {
	m := &Model{Name: path.Base(name), Path: name, files: &files.Set{FS: fsys}}
	if err := m.read(ctx, name); err != nil {
		_ = m.Close()
		return nil, err
	}
	for _, metaGraph := range m.MetaGraphs {
		m.Problems = append(m.Problems, metaGraph.Problems...)
	}
	return m, nil
}

func (m *Model) read(ctx context.Context, name string) error {
	if found, _ := fs.Glob(m.files.FS, "*/saved_model.pb"); name == "." && len(found) == 1 {
		name = found[0]
	}
	if m.files.IsFile(path.Join(name, "saved_model.pb")) {
		name = path.Join(name, "saved_model.pb")
	}
	prefix := strings.TrimSuffix(strings.TrimSuffix(name, ".index"), ".meta")
	switch {
	case path.Base(name) == "saved_model.pb":
		m.Format, m.Name, prefix = SavedModel, path.Base(path.Dir(name)), path.Join(path.Dir(name), "variables/variables")
	case strings.HasSuffix(name, ".meta"):
		m.Format = MetaGraph
	case m.files.IsFile(prefix + ".index"):
		m.Format, name = Checkpoint, prefix+".meta"
	default:
		m.Format = GraphDef
	}
	if m.Format != Checkpoint || m.files.IsFile(name) {
		if err := m.readGraph(ctx, name); err != nil {
			return err
		}
	}
	if m.Format == GraphDef || !m.files.IsFile(prefix+".index") {
		return nil
	}
	var err error
	if m.Checkpoint, err = checkpoint.Open(ctx, m.files.FS, prefix); err != nil {
		return fault.From(prefix, err)
	}
	m.Problems = append(m.Problems, m.Checkpoint.Problems...)
	for _, shard := range m.Checkpoint.Shards {
		m.Files = append(m.Files, File{shard.Name, shard.Size, FileData})
	}
	return nil
}

func (m *Model) readGraph(ctx context.Context, name string) error {
	file, err := m.files.Open(name)
	if err != nil {
		return err
	}
	m.Files = append(m.Files, File{name, file.Size, FileGraph})
	switch m.Format {
	case SavedModel:
		m.MetaGraphs, err = savedmodel.Decode(ctx, file.Message())
		return err
	case GraphDef:
		bare, err := graph.Decode(ctx, file.Message())
		if err == nil {
			m.MetaGraphs = append(m.MetaGraphs, savedmodel.FromGraph(bare))
		}
		return err
	}
	metaGraph, err := savedmodel.DecodeMetaGraph(ctx, file.Message())
	m.MetaGraphs = append(m.MetaGraphs, metaGraph)
	return err
}
