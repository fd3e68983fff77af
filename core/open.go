package core

import (
	"cmp"
	"context"
	"io/fs"
	"path"

	"github.com/tfloupe/tfloupe/core/internal/find"
	"github.com/tfloupe/tfloupe/core/internal/format"
)

// Open opens the model at a path of fsys, whose files must be io.ReaderAts, as those of
// os.DirFS are. The path may be a file, a folder or an archive, or lead into an archive;
// docs/formats.md has the rules. If a file is at fault, the error is a *fault.Error.
func Open(fsys fs.FS, name string) (*Model, error) {
	return Opener{}.Open(context.Background(), fsys, name)
}

// Open is like the package's Open, but reports progress to ctx and stops when it is cancelled.
func (o Opener) Open(ctx context.Context, fsys fs.FS, name string) (*Model, error) {
	source := o.newSource(ctx, fsys)
	source.Asked = path.Clean(name)
	c, err := find.Open(ctx, source, source.Asked)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		_ = source.Close()
		return nil, err
	}
	source.Detach()
	c.Source = source.FS
	c.About.Store, c.About.Node, c.About.Function = cmp.Or(c.About.Store, "Weights"), cmp.Or(c.About.Node, "node"), cmp.Or(c.About.Function, "function")
	m := &Model{
		Name: c.Name, Path: c.Path, Format: Format(c.ID), MetaGraphs: c.MetaGraphs, Files: c.Files, Problems: c.Problems,
		Alternatives: c.Alternatives, About: c.About, Store: c.Store, handle: format.HandleOf(c), source: source,
	}
	if own := m.tensorFlow(); own != nil {
		m.Checkpoint, m.IsText = own.Checkpoint, own.IsText
	}
	return m, nil
}
