// Package fault describes what is wrong with a file in words that a user can act on.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Kind classifies an Error for programs. Later releases may add kinds.
type Kind string

// The kinds of Error.
const (
	Damaged    Kind = "damaged"     // the right format, with bytes that make no sense
	Truncated  Kind = "truncated"   // ends before its contents do
	Missing    Kind = "missing"     // named by the user or by the model, but not there
	Unreadable Kind = "unreadable"  // there, but the system would not read it
	Foreign    Kind = "foreign"     // a format that tfloupe does not open
	LFSPointer Kind = "lfs-pointer" // a Git LFS pointer in place of the real file
	Misnamed   Kind = "misnamed"    // opened, but as another format than its name says
	TooLarge   Kind = "too-large"   // past one of the documented limits
	Ambiguous  Kind = "ambiguous"   // holds several models, and none is the default
)

// An Error says which file is at fault, how, and what to do. Match it with errors.As.
type Error struct {
	Kind    Kind
	File    string
	Problem string // completes a sentence that starts with File: "is empty"
	Offset  int64  // bytes from the start of File; 0 when the fault has no one place
	Detail  string // whole sentences on the evidence or the usual cause; may be empty
	Advice  string // whole sentences on what to do; may be empty
	Command string // a shell command that follows Advice; may be empty

	Choices []string // for Ambiguous, the paths that can be opened
}

// From returns the Error in err's chain, or else an Unreadable one about the given file. It is for this module only.
func From(file string, err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, fs.ErrNotExist) {
		return &Error{Kind: Missing, File: file, Problem: "does not exist"}
	}
	if errors.Is(err, fs.ErrPermission) {
		return &Error{Kind: Unreadable, File: file, Problem: "cannot be read: permission denied", Advice: "Get the permission to read it and the folders above it."}
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return &Error{Kind: Unreadable, File: file, Problem: "cannot be read: " + err.Error()}
}

// DamagedAt reports bytes that break the file's format. The cause is a lower-case phrase. It is for this module only.
func DamagedAt(file string, offset int64, cause string) *Error {
	return &Error{
		Kind: Damaged, File: file, Offset: offset,
		Problem: fmt.Sprintf("is damaged at byte %d: %s", offset, cause),
		Advice:  "Copy, download or export it again.",
	}
}

// CutOff reports a file of the given size whose contents need more bytes than that. It is for this module only.
func CutOff(file string, size int64, needed uint64) *Error {
	return &Error{
		Kind: Truncated, File: file, Offset: size,
		Problem: fmt.Sprintf("is cut off: it ends at byte %d, but its contents run to at least byte %d", size, needed),
		Advice:  "The download or copy probably stopped early; fetch it again.",
	}
}

// Headline is the first sentence of the message, without its full stop.
func (e *Error) Headline() string { return e.File + " " + e.Problem }

func (e *Error) Error() string {
	var message strings.Builder
	message.WriteString(e.Headline() + ".")
	for _, part := range []string{e.Detail, e.Advice} {
		if part != "" {
			message.WriteString(" " + part)
		}
	}
	if e.Command != "" {
		message.WriteString(" Run: " + e.Command)
	}
	return message.String()
}
