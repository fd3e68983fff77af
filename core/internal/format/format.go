// Package format is the contract between a file format and the rest of tfloupe.
// docs/architecture.md shows how to add one.
package format

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// A Format knows its files by their content, and reads them.
type Format struct {
	Examples []string // of what to open, for advice: "a .safetensors file"
	Endings  []string // that its files usually have, in lower case. A folder is searched by these first

	// Match returns the kind of a file that is the format's, even a damaged one, and nil for any other.
	// Only a kind whose Use is Model or Pointer is read.
	Match func(Sample) *sniff.Kind

	// Read opens what Match or Claims took. It fails only if nothing of it can be shown.
	Read func(ctx context.Context, source *Source, path string) (*Contents, error)

	// The rest is optional.

	// Claims takes a path for which no file's first bytes speak, such as a folder or archive that is one model.
	Claims func(source *Source, path string) bool

	// Search lists the models in one folder. Without it, those are the files with one of the Endings that Match takes.
	Search func(source *Source, here Listing) Offer

	// Describe returns a kind for a part of a model that its name tells better than its content, and otherwise nil.
	Describe func(name string, matched *sniff.Kind) *sniff.Kind

	Codes       []Code // of the findings that only this format has
	IsPreferred bool   // in a folder with models of several formats, this one's opens
}

// A Sample is what Match sees of a file. For a gzipped one, that is what it holds.
type Sample struct {
	Name string
	Head []byte // its first sniff.HeadSize bytes
	Size int64

	file *files.File // nil if it is gzipped
}

// EndsWith reads the end of the file. That of a gzipped one is not known.
func (s Sample) EndsWith(mark string) bool {
	size := int64(len(mark))
	if s.file == nil || s.Size <= size {
		return false
	}
	tail, err := s.file.Read(s.Size-size, size)
	return err == nil && string(tail) == mark
}

// An Offer is what a format finds in one folder.
type Offer struct {
	Models    []string
	Variants  []string  // other forms of those, which open only on request
	Parts     []string  // of those, which are no models of their own
	Chosen    string    // the model that the folder stands for, whatever else is in or below it
	Fallbacks []string  // that open only if there is nothing else
	Suspects  []Suspect // named like a part of a model, but not one that opens
}

// A Suspect may be why a folder has no model.
type Suspect struct {
	Path    string
	Problem *fault.Error // nil if its content says it
}

// Elsewhere is the error with which Read hands on a file that it has claimed, and that is of another format or of none.
type Elsewhere struct{ Path string }

func (e *Elsewhere) Error() string { return e.Path + " is of another format" }

var all []*Format

// Register adds formats. A file is offered to them in this order.
func Register(formats ...*Format) { all = append(all, formats...) }

// All lists the registered formats.
func All() []*Format { return all }

// ByEnding returns the format whose files are usually named so, or nil.
func ByEnding(name string) *Format {
	for _, f := range all {
		if hasEnding(name, f.Endings) {
			return f
		}
	}
	return nil
}

func hasEnding(name string, endings []string) bool {
	name = strings.ToLower(PlainName(name))
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// WhatOpens is the advice for someone who chose something else.
func WhatOpens() string {
	var examples []string
	for _, f := range all {
		if f.IsPreferred {
			examples = slices.Insert(examples, 0, f.Examples...)
		} else {
			examples = append(examples, f.Examples...)
		}
	}
	last := len(examples) - 1
	return "Open " + strings.Join(examples[:last], ", ") + " or " + examples[last] + "."
}

// Refuse explains why the named file of this kind is not opened.
func Refuse(name string, kind *sniff.Kind) *fault.Error { return kind.Fault(name, WhatOpens()) }
