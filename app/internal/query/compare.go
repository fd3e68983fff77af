package query

import (
	"context"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/plain"
)

// OtherSlot is where the page puts the files of a second model.
const OtherSlot = "b"

// An Other is a model to compare the open one with. The zero Other is none.
type Other struct {
	Path string
	Drop int // which drop into OtherSlot holds it; 0 for the open model's own files
}

// A Pairing says what is compared. The open model is A, unless it is Swapped.
type Pairing struct {
	Other   Other
	Swapped bool
}

func (s *Scope) other(ctx context.Context, other Other) (*core.Model, error) {
	type drop struct {
		files  fs.FS
		opener core.Opener
	}
	// A later drop takes the slot even if it cannot be opened, which must not cost this one its files.
	dropped, _ := Once(s.Whole(), "drop "+strconv.Itoa(other.Drop), func() (d drop, _ error) {
		if d.files, d.opener = s.Files(""); other.Drop > 0 {
			d.files, d.opener = s.Files(OtherSlot)
		} else {
			d.opener.Loose = false // a shard that was dropped later belongs to the open model alone
		}
		return d, nil
	})
	return Latest(s.Whole(), "other model", other, func() (*core.Model, error) { return dropped.opener.Open(ctx, dropped.files, other.Path) })
}

// OpenOther opens a second model. If that fails, the last one stays open.
var OpenOther = Define("open other", func(ctx context.Context, s *Scope, other Other) (Summary, error) {
	model, err := s.other(ctx, other)
	if err != nil {
		return Summary{}, err
	}
	return summarize(model), nil
})

func (s *Scope) diff(ctx context.Context, pairing Pairing) (*diff.Diff, error) {
	return Latest(s.Whole(), "diff", pairing, func() (*diff.Diff, error) {
		other, err := s.other(ctx, pairing.Other)
		switch {
		case err != nil:
			return nil, err
		case pairing.Swapped:
			return diff.New(ctx, other, s.Model)
		}
		return diff.New(ctx, s.Model, other)
	})
}

// CompareValues compares the values that are left, so asking again after Cancel resumes.
var CompareValues = Define("compare values", func(ctx context.Context, s *Scope, pairing Pairing) (None, error) {
	d, err := s.diff(ctx, pairing)
	if err != nil {
		return None{}, err
	}
	return None{}, d.Run(ctx)
})

// DiffJSON writes what "tfloupe diff --json" prints.
var DiffJSON = DefineExport("diff", func(ctx context.Context, s *Scope, pairing Pairing, out io.Writer) error {
	d, err := s.diff(ctx, pairing)
	if err != nil {
		return err
	}
	if err := d.Run(ctx); err != nil {
		return err
	}
	return plain.WriteJSON(out, d.Summary())
})

// KindDifference is a line of a comparison. Its In is the kind of what differs, and after a
// colon the signature of a port.
const KindDifference Kind = "difference"

// The subjects of a line that have no tab of their own.
const (
	kindOp     Kind = "op"     // its counts
	kindWeight Kind = "weight" // paired by place or name
	kindStep   Kind = "step"
)

func differenceOf(subject Ref) Ref {
	return Ref{KindDifference, subject.Name, strings.TrimSuffix(string(subject.Kind)+":"+subject.In, ":")}
}

// DifferenceSubject is the key, node, signature, port or op that a difference is about.
func DifferenceSubject(difference Ref) Ref {
	kind, in, _ := strings.Cut(difference.In, ":")
	return Ref{Kind(kind), difference.Name, in}
}

// entryRef is zero for a group, which opens instead of being selected.
func entryRef(entry diff.Entry) Ref {
	switch entry := entry.(type) {
	case *diff.Tensor:
		if entry.IsPaired {
			return differenceOf(Ref{Kind: kindWeight, Name: entry.Key})
		}
		if entry.IsConstant {
			return differenceOf(NodeRef("", entry.Key)) // one in a function has that in its key
		}
		return differenceOf(KeyRef(entry.Key))
	case *diff.Signature:
		return differenceOf(SignatureRef(entry.Key))
	case *diff.Port:
		if entry.IsOutput {
			return differenceOf(Ref{KindOutput, entry.Key, entry.Signature})
		}
		return differenceOf(Ref{KindInput, entry.Key, entry.Signature})
	case *diff.Step:
		return differenceOf(Ref{Kind: kindStep, Name: entry.ID})
	case *diff.Op:
		return differenceOf(Ref{Kind: kindOp, Name: entry.Name})
	}
	return Ref{}
}

func tensorOfDifference(d *diff.Diff, ref Ref) *diff.Tensor {
	switch subject := DifferenceSubject(ref); subject.Kind {
	case KindKey:
		return d.Tensor(subject.Name)
	case kindWeight:
		return d.Paired(subject.Name)
	case KindNode:
		return d.Constant(subject.Name)
	}
	return nil
}
