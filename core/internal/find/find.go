// Package find turns the path that a user gives into one model of any format.
// docs/formats.md states its rules.
package find

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// Open reads the model at a path, which may be a folder or an archive, or lead into an archive.
func Open(ctx context.Context, source *format.Source, name string) (*format.Contents, error) {
	contents, err := finder{ctx, source}.at(name)
	if err != nil {
		return nil, explain(source, err)
	}
	contents.Problems = slices.Concat(source.Problems, contents.Problems)
	return contents, nil
}

type finder struct {
	ctx context.Context
	*format.Source
}

func (f finder) at(name string) (*format.Contents, error) {
	_, err := fs.Stat(f.FS, name)
	if err != nil {
		if err := f.enterArchives(name); err != nil {
			return nil, err
		}
		_, err = fs.Stat(f.FS, name)
	}
	switch claimant := f.Claimant(name); {
	case claimant != nil:
		return f.read(claimant, name)
	case err != nil:
		return nil, files.Absent(f.FS, name, err)
	case f.IsFolder(name):
		return f.inFolder(name)
	}
	return f.inFile(name)
}

// enterArchives opens the archives among the folders of a path.
func (f finder) enterArchives(name string) error {
	for end := 1; end < len(name); end++ {
		if name[end] != '/' || !f.IsFile(name[:end]) {
			continue
		}
		if _, err := f.Identify(name[:end]); err != nil {
			return err
		}
	}
	return nil
}

// inFile goes by a file's content.
func (f finder) inFile(name string) (*format.Contents, error) {
	kind, err := f.Identify(name)
	if err != nil {
		return nil, err
	}
	reader, named := f.Reader(kind), format.ByEnding(name)
	switch {
	case kind.Use == sniff.Archive:
		return f.at(name)
	case reader == nil:
		return nil, format.Refuse(name, kind)
	case named != nil && named != reader:
		f.Problems = append(f.Problems, &fault.Error{
			Kind: fault.Misnamed, File: name, Problem: "is " + kind.Name + ", though its name ends in " + path.Ext(format.PlainName(name)),
			Detail: "It was opened as what it is; a loader that goes by the name will refuse it.", Advice: "Give it back the name that it was saved under.",
		})
	}
	return f.read(reader, name)
}

func (f finder) read(reader *format.Format, name string) (*format.Contents, error) {
	contents, err := reader.Read(f.ctx, f.Source, name)
	if elsewhere, ok := errors.AsType[*format.Elsewhere](err); ok {
		return f.inFile(elsewhere.Path)
	}
	if err != nil {
		return nil, err
	}
	contents.Path = cmp.Or(contents.Path, name)
	contents.Name = cmp.Or(contents.Name, format.NameOf(contents.Path), contents.About.Title)
	return contents, nil
}

// inFolder opens the one model in or below a folder that the rules single out.
func (f finder) inFolder(folder string) (*format.Contents, error) {
	s := search{finder: f, root: folder}
	found, err := s.run()
	if err != nil {
		return nil, err
	}
	chosen := found.defaults[0]
	if len(found.defaults) > 1 {
		return nil, ambiguous(folder, found)
	}
	contents, err := f.at(chosen)
	// An archive comes before the files beside it only if it does hold a model.
	if err != nil && isArchiveName(chosen) && len(found.others) == 1 && f.ctx.Err() == nil {
		found.all = slices.DeleteFunc(found.all, func(name string) bool { return name == chosen })
		chosen, f.Problems = found.others[0], nil
		contents, err = f.at(chosen)
	}
	rest := slices.DeleteFunc(found.all, func(name string) bool { return name == chosen })
	if err != nil {
		return nil, withChoices(err, format.SortedPaths(rest))
	}
	if all := format.SortedPaths(slices.Concat(rest, contents.Alternatives, []string{contents.Path})); len(all) > 1 {
		contents.Alternatives = all
	}
	return contents, nil
}

func isArchiveName(name string) bool {
	return slices.Contains([]string{".zip", ".tar", ".tgz", ".task"}, strings.ToLower(path.Ext(format.PlainName(name))))
}
