package query

import (
	"context"
	"io"
	"path"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/report"
)

const (
	openName = "open"
	// maxFiles keeps the summary small for a checkpoint of thousands of shards.
	maxFiles = 200
)

// A Summary is what every view may know of the open model.
type Summary struct {
	Name, Path            string
	Format                core.Format
	MetaGraphs            []MetaSummary
	Main                  int // index in MetaGraphs; -1 without any
	About                 core.About
	CodeKinds             []call.Kind
	HasKeys, HasChecksums bool // it stores tensors under keys, as in a checkpoint
	HasObjects            bool
	Keys, Shards          int
	MissingShards         []string    // base names, also of those that are cut off
	Files                 []core.File // at most maxFiles
	FileCount             int
	Size                  int64 // of all files
	Problems              []*fault.Error
	Alternatives          []string
}

// A MetaSummary counts what a meta graph holds.
type MetaSummary struct {
	Tags              []string
	TensorFlowVersion string
	Producer          int
	Nodes, Functions  int      // Nodes includes those of the functions
	Signatures        []string // the public ones, the default first
	HasObjects        bool
}

// IsHuge reports whether a pass over the graphs takes so many seconds that none should start unasked.
func (s *Summary) IsHuge() bool {
	const maxNodes = 200_000
	return slices.ContainsFunc(s.MetaGraphs, func(meta MetaSummary) bool { return meta.Nodes > maxNodes })
}

// Open opens the model at a path of the mounted files. A session opens one model only.
var Open = Define(openName, func(ctx context.Context, s *Scope, name string) (Summary, error) {
	files, opener := s.Files("")
	model, err := opener.Open(ctx, files, name)
	if err != nil {
		return Summary{}, err
	}
	s.session.model = model
	return summarize(model), nil
})

// Report writes what "tfloupe report" prints.
var Report = DefineExport("report", func(ctx context.Context, s *Scope, _ None, out io.Writer) error {
	return report.Write(ctx, out, s.Model)
})

func summarize(model *core.Model) Summary {
	summary := Summary{
		Name: model.Name, Path: model.Path, Format: model.Format, Main: slices.Index(model.MetaGraphs, model.Main()),
		Files: model.Files[:min(len(model.Files), maxFiles)], FileCount: len(model.Files),
		Problems: model.Problems, Alternatives: model.Alternatives, About: model.About, CodeKinds: call.KindsOf(model),
		HasChecksums: model.Checkpoint != nil, HasObjects: model.Checkpoint.Entry(checkpoint.ObjectGraphKey) != nil,
	}
	for _, file := range model.Files {
		summary.Size += file.Size
	}
	for _, meta := range model.MetaGraphs {
		counted := MetaSummary{
			Tags: meta.Tags, TensorFlowVersion: meta.TensorFlowVersion, Producer: meta.Graph.Producer,
			Nodes: meta.Graph.NodeCount(), Functions: len(meta.Graph.Functions), HasObjects: meta.Objects != nil,
		}
		for _, signature := range meta.PublicSignatures() {
			counted.Signatures = append(counted.Signatures, signature.Key)
		}
		summary.HasObjects = summary.HasObjects || counted.HasObjects
		summary.MetaGraphs = append(summary.MetaGraphs, counted)
	}
	if c := model.Store; c != nil {
		summary.HasKeys, summary.Keys, summary.Shards = true, c.Keys, len(c.Shards)
		for _, shard := range c.Shards {
			if slices.ContainsFunc(model.Problems, func(p *fault.Error) bool { return p.File == shard.Name && p.Kind == fault.Truncated }) || shard.Problem != nil {
				summary.MissingShards = append(summary.MissingShards, path.Base(shard.Name))
			}
		}
	}
	return summary
}
