package tensorflow

import (
	"context"
	"io"
	"path"
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/convertible"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

var idOfMessage = map[string]string{"SavedModel": SavedModel, "MetaGraphDef": MetaGraph, "GraphDef": GraphDef}

// A Model is what only TensorFlow's files have. It is the Native of their format.Contents.
type Model struct {
	Checkpoint *checkpoint.Checkpoint // nil without one
	IsText     bool                   // its graph is stored as a text protobuf

	contents *format.Contents
	finder   *finder
	parts    *files.Set // each where TensorFlow would look for it
	extras   extras
}

// read fails only if the file that was asked for does. The fault of any other is one of the Problems.
func read(ctx context.Context, source *format.Source, name string) (*format.Contents, error) {
	f := newFinder(source)
	p, err := f.find(name)
	if err != nil {
		return nil, err
	}
	c := &format.Contents{ID: Checkpoint, Name: p.name(), Path: p.Path, Alternatives: p.Alternatives}
	m := &Model{contents: c, finder: f, parts: &files.Set{FS: f.parts()}}
	source.Hold(m.parts)
	if p.IsCheckpoint {
		if err := m.readCheckpoint(ctx, p.Prefix); err != nil {
			return nil, err
		}
		if p.Graph != "" {
			c.Note(p.Graph, m.readGraph(ctx, p))
		}
	} else {
		c.ID = idOfMessage[messageOf[p.Kind]]
		if err := m.readGraph(ctx, p); err != nil {
			return nil, err
		}
		if p.HasCheckpoint {
			c.Note(p.Prefix, m.readCheckpoint(ctx, p.Prefix))
		}
		if c.ID == SavedModel {
			m.listExtras(path.Dir(p.Graph))
		}
	}
	c.Native, c.About, c.ListWeights, c.Link = m, m.about(), m.listWeights, m.link
	if len(c.MetaGraphs) > 0 {
		c.Targets = []format.Target{convertible.Target(c)}
	}
	c.Check = f.checkLayout(p)
	return c, nil
}

// ContentsOf returns the contents that were read, unless a program has put the model's fields together itself.
func ContentsOf(read *format.Contents, stored *checkpoint.Checkpoint, metaGraphs []*savedmodel.MetaGraph) *format.Contents {
	if own, isOurs := read.Native.(*Model); read.ID != "" && (!isOurs || own.Checkpoint == stored) {
		return read
	}
	m := &Model{Checkpoint: stored, contents: &format.Contents{MetaGraphs: metaGraphs, Store: storeOf(stored)}}
	m.contents.ListWeights, m.contents.Link = m.listWeights, m.link
	return m.contents
}

func storeOf(stored *checkpoint.Checkpoint) *weights.Store {
	if stored == nil {
		return nil
	}
	return &weights.Store{Prefix: stored.Prefix, Keys: len(stored.Entries), Shards: stored.Shards}
}

// listFile adds a part of the model to Files, if it is there.
func (m *Model) listFile(name string, role format.FileRole) bool {
	place := m.finder.place(name)
	size := m.finder.Size(place)
	if size >= 0 {
		m.contents.Files = append(m.contents.Files, format.File{Path: place, Size: size, Role: role})
	}
	return size >= 0
}

func (m *Model) readCheckpoint(ctx context.Context, prefix string) error {
	stored, err := checkpoint.Open(ctx, m.parts.FS, prefix)
	m.listFile(prefix+".index", format.FileIndex)
	if err != nil {
		return err
	}
	m.finder.Hold(stored)
	c := m.contents
	m.Checkpoint, c.Problems = stored, append(c.Problems, stored.Problems...)
	c.Store = storeOf(stored)
	for _, shard := range stored.Shards {
		m.listFile(shard.Name, format.FileData)
		if shard.Data == nil {
			continue
		}
		// A later read could neither show progress nor be cancelled.
		if err := archive.Unpack(shard.Data); err != nil {
			shard.Data, shard.Problem = nil, fault.From(shard.Name, err)
			stored.Problems = append(stored.Problems, shard.Problem)
			c.Note(shard.Name, err)
		}
	}
	return nil
}

func (m *Model) readGraph(ctx context.Context, p *plan) error {
	file, err := m.finder.OpenAs(p.Graph, p.Kind)
	if err != nil {
		return err
	}
	c := m.contents
	c.Files = append(c.Files, format.File{Path: file.Name, Size: file.Size, Role: format.FileGraph})
	message := file.Message()
	if m.IsText = p.Kind.IsText; m.IsText {
		binary, err := m.finder.ConvertText(ctx, file.Name, messageOf[p.Kind], io.NewSectionReader(file, 0, file.Size))
		if binary == nil && err != nil {
			return p.explain(err)
		}
		c.Note(file.Name, err)
		message = wire.Derived(file.Name, binary)
	}
	metaGraphs, err := decodeMetaGraphs(ctx, idOfMessage[messageOf[p.Kind]], message)
	switch {
	case err != nil:
		return p.explain(fault.From(file.Name, err))
	case p.IfEmpty != nil && !slices.ContainsFunc(metaGraphs, hasOps):
		return p.IfEmpty
	case len(metaGraphs) == 0:
		return &fault.Error{Kind: fault.Truncated, File: file.Name, Problem: "is a SavedModel without any graph", Advice: "Copy or export it again."}
	}
	c.MetaGraphs = metaGraphs
	for _, metaGraph := range metaGraphs {
		c.Problems = append(c.Problems, metaGraph.Problems...)
	}
	return nil
}

func hasOps(metaGraph *savedmodel.MetaGraph) bool {
	return slices.ContainsFunc(metaGraph.Graph.Nodes, func(node graph.Node) bool { return node.Name != "" && node.Op != "" })
}

func decodeMetaGraphs(ctx context.Context, id string, message wire.Message) ([]*savedmodel.MetaGraph, error) {
	switch id {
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

func (m *Model) link(ctx context.Context, metaGraph *savedmodel.MetaGraph) (*link.Table, error) {
	return link.New(ctx, m.Checkpoint, metaGraph)
}
