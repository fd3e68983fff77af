// Package sniff names kinds of file, and knows those that belong to no format that tfloupe opens.
package sniff

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
)

// HeadSize is how much of a file is looked at. It leaves room for a long opening comment.
const HeadSize = 32 << 10

// A Kind is a kind of file. Each is one package-level variable, and kinds are compared by address.
type Kind struct {
	Name string // a noun phrase that can follow "is": "a binary GraphDef"
	Use  Use

	// What to tell someone who tries to open it, if it does not open. In Command, FILE stands for its name.
	Detail, Advice, Command string

	IsText, IsProtobuf bool // which limit its size
}

// Use says what files of a Kind are for.
type Use int

// The uses.
const (
	Unrelated      Use = iota
	Model              // of any tool
	Pointer            // it only says where a model is
	Part               // it lies beside a model
	FailedDownload     // a download left it in place of a model
	Archive            // that tfloupe unpacks
	OtherArchive
)

// The kinds that say nothing about what a file is for.
var (
	Unknown = &Kind{Name: "of no format that tfloupe knows"}
	Text    = &Kind{Name: "text, but not a model"}
	Empty   = &Kind{
		Name: "empty (0 bytes)", Use: FailedDownload,
		Detail: "A download or an export that fails often leaves such a file.", Advice: "Download or export it again.",
	}
	Zeros = &Kind{
		Name: "filled with zero bytes", Use: FailedDownload,
		Detail: "A download that reserved its space and then stopped leaves such a file.", Advice: "Download or copy it again.",
	}
)

// The archives that tfloupe unpacks.
var (
	Zip  = &Kind{Name: "a zip archive", Use: Archive}
	Tar  = &Kind{Name: "a tar archive", Use: Archive}
	Gzip = &Kind{Name: "a gzip file", Use: Archive}
)

// Title names the kind in a list: "Binary GraphDef". It is "" for Unknown.
func (k *Kind) Title() string {
	if k == Unknown {
		return ""
	}
	title, _, _ := strings.Cut(k.Name, ", but")
	if _, owned, found := strings.Cut(title, "'s "); found {
		title = owned
	}
	title = strings.TrimPrefix(strings.TrimPrefix(title, "a "), "an ")
	return strings.ToUpper(title[:1]) + title[1:]
}

// Fault explains why the named file of this kind is not opened. The fallback is the advice for a kind that has none.
func (k *Kind) Fault(name, fallback string) *fault.Error {
	problem := &fault.Error{
		Kind: fault.Foreign, File: name, Problem: "is " + k.Name, Detail: k.Detail, Advice: cmp.Or(k.Advice, fallback),
		Command: strings.ReplaceAll(k.Command, "FILE", shellWord(path.Base(name))),
	}
	switch {
	case k == Empty || k == Zeros:
		problem.Kind = fault.Truncated
	case k.Use == OtherArchive:
		problem.Problem += ", which tfloupe does not unpack"
		problem.Advice = "Unpack it yourself and open the folder. Only .zip, .tar, .tar.gz and .gz open directly."
	case k.Use == Model:
		problem.Problem += ", which tfloupe does not open"
	case k != Unknown && k != Text:
		problem.Problem += ", not a model"
	}
	return problem
}

// shellWord quotes a file's name so that a shell takes it neither as code nor as an option.
func shellWord(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/") == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// AsText decodes the start of a file, unless it has control characters that text does not.
func AsText(head []byte) (text string, ok bool) {
	decoded, _ := io.ReadAll(files.Text(bytes.NewReader(head))) // memory cannot fail
	text = string(decoded)
	return text, !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a", r) })
}
