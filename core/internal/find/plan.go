package find

import (
	"errors"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// A Plan names the files of a model.
type Plan struct {
	Path         string // that leads to this Plan again
	Alternatives []string

	Graph   string       // "" without one
	Kind    sniff.Kind   // of Graph
	IfEmpty *fault.Error // if Kind was taken from the name: what the file is, should it hold no graph

	Prefix        string // of the checkpoint
	HasCheckpoint bool
	IsCheckpoint  bool // the checkpoint is what was asked for, and the graph only goes with it
}

// Name is what people call the model.
func (p *Plan) Name() string {
	name := p.Path
	if p.IsCheckpoint {
		name = path.Clean(p.Prefix)
	}
	base, parent := path.Base(name), path.Base(path.Dir(name))
	isNameless := func(base string) bool { return base == "." || base == ".." || base == "/" }
	switch {
	case isNameless(base) && p.IsCheckpoint:
		return "checkpoint"
	case isNameless(base):
		return path.Base(p.Graph)
	case (isVersion(base) || base == "saved_model") && !isNameless(parent):
		return parent + "/" + base
	}
	return base
}

// Doubt returns the fault to report when reading the graph gave err. A file that fails at its
// first byte, and has only a common ending to speak for it, is more likely foreign than damaged.
func (p *Plan) Doubt(err error) error {
	problem, ok := errors.AsType[*fault.Error](err)
	if ok && p.IfEmpty != nil && problem.Kind != fault.Unreadable && (p.Kind == sniff.GraphDef || problem.Offset == 0) {
		return p.IfEmpty
	}
	return err
}

// Explain words the fault that ended an opening for the user.
func (f *Finder) Explain(err error) error {
	problem, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	for _, earlier := range f.Problems {
		// An archive that ends early is the cause of whatever is short or missing in it.
		if inside := strings.HasPrefix(problem.File+"/", earlier.File+"/"); inside && earlier.Kind != fault.Misnamed && earlier.Kind != fault.Missing {
			return earlier
		}
	}
	if problem.File == "." {
		named := *problem
		if named.File = "This folder"; f.options.Loose {
			named.File = "This selection"
		}
		return &named
	}
	return err
}
