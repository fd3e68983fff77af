package tensorflow

import (
	"cmp"
	"errors"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// A plan names the files of a model.
type plan struct {
	Path         string // that leads to this plan again
	Alternatives []string

	Graph   string       // "" without one
	Kind    *sniff.Kind  // of Graph
	IfEmpty *fault.Error // if Kind was taken from the name: what the file is, should it hold no graph

	Prefix        string // of the checkpoint
	HasCheckpoint bool
	IsCheckpoint  bool // the checkpoint is what was asked for, and the graph only goes with it
}

// name is what people call the model.
func (p *plan) name() string {
	if p.IsCheckpoint {
		return cmp.Or(format.NameOf(path.Clean(p.Prefix)), "checkpoint")
	}
	return cmp.Or(format.NameOf(p.Path), path.Base(p.Graph))
}

// explain returns the fault to report when reading the graph gave err. A file that fails at its
// first byte, and has only a common ending to speak for it, is more likely foreign than damaged.
func (p *plan) explain(err error) error {
	problem, ok := errors.AsType[*fault.Error](err)
	if ok && p.IfEmpty != nil && problem.Kind != fault.Unreadable && (p.Kind == binaryGraphDef || problem.Offset == 0) {
		return p.IfEmpty
	}
	return err
}
