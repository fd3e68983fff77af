package find

import (
	"io"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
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
func (f *Finder) Describe(name string) Description {
	d := Description{Size: max(0, f.size(name))}
	kind, _, err := f.peek(name)
	if kind == sniff.Zip {
		kind, err = f.identify(name)
	}
	switch _, isShard := shardPrefix(plainName(name)); {
	case err != nil && fault.From(name, err).Kind == fault.LFSPointer:
		d.What, d.IsStub, d.Text = "Git LFS pointer", true, f.start(name)
		d.RealSize, _ = files.PointerSize([]byte(d.Text))
	case err != nil:
	case kind.IsFailedDownload() && (isShard && kind != sniff.Zeros || kindOfName(name) != "" || isArchiveName(name)):
		d.What, d.IsStub, d.Text = kind.Title(), true, f.start(name)
	case isShard:
		d.What, d.IsPart = "Checkpoint data", true
	case kind == sniff.Table && path.Ext(name) == ".index":
		d.What, d.IsPart = "Checkpoint index", true
	default:
		d.What = kind.Title()
		d.IsPart = kind.IsGraph() || kind == sniff.Table || kind == sniff.State || kind == sniff.Fingerprint || kind == sniff.KerasMetadata || kind == sniff.DebugInfo
	}
	return d
}

// start is the first lines of a text file, or "".
func (f *Finder) start(name string) string {
	const size = 1024
	opened, err := f.mounts.Open(name)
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
