package find

import (
	"cmp"
	"io"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// A Description is a core.Description.
type Description struct {
	What           string
	Size, RealSize int64
	IsPart, IsStub bool
	Text           string
}

// Describe looks at the start of one file.
func Describe(source *format.Source, name string) Description {
	d := Description{Size: max(0, source.Size(name))}
	kind, err := source.Peek(name)
	if kind == sniff.Zip {
		kind, err = source.Identify(name)
	}
	if err != nil {
		if fault.From(name, err).Kind == fault.LFSPointer {
			d.What, d.IsStub, d.Text = "Git LFS pointer", true, start(source, name)
			d.RealSize, _ = files.PointerSize([]byte(d.Text))
		}
		return d
	}
	var part *sniff.Kind
	for _, f := range format.All() {
		if f.Describe != nil {
			part = cmp.Or(part, f.Describe(name, kind))
		}
	}
	isNamedAsModel := part != nil || format.ByEnding(name) != nil || isArchiveName(name)
	kind = cmp.Or(part, kind)
	if d.What = kind.Title(); kind.Use == sniff.FailedDownload && isNamedAsModel {
		d.IsStub, d.Text = true, start(source, name)
	} else {
		d.IsPart = part != nil || source.Owner(kind) != nil && kind.Use != sniff.Unrelated
	}
	return d
}

// start is the first lines of a text file, or "".
func start(source *format.Source, name string) string {
	const size = 1024
	opened, err := source.FS.Open(name)
	if err != nil {
		return ""
	}
	defer opened.Close()
	head, _ := io.ReadAll(io.LimitReader(opened, size)) // it is shown only as a hint
	if text, ok := sniff.AsText(head); ok {
		return strings.ToValidUTF8(text, "?")
	}
	return ""
}
