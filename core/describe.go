package core

import (
	"context"
	"io/fs"

	"github.com/tfloupe/tfloupe/core/internal/find"
)

// A Description says what a file is, going by its content. It is for this module only.
type Description struct {
	What     string // such as "Git LFS pointer"; "" if it is not known
	Size     int64
	RealSize int64  // of the file that a Git LFS pointer stands in for; else 0
	IsPart   bool   // it is a model that tfloupe opens, or a part of one
	IsStub   bool   // it stands where a download should have put something else
	Text     string // the start of a stub that is text
}

// Describe looks at the start of a file, to show what a folder holds that did not open. It is for this module only.
func (o Opener) Describe(ctx context.Context, fsys fs.FS, name string) Description {
	source := o.newSource(ctx, fsys)
	defer source.Close()
	return Description(find.Describe(source, name))
}
