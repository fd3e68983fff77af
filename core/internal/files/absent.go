package files

import (
	"errors"
	"io/fs"

	"github.com/tfloupe/tfloupe/core/fault"
)

// IsBrokenLink reports whether name is a symbolic link that leads nowhere.
func IsBrokenLink(fsys fs.FS, name string) bool {
	if _, err := fs.ReadLink(fsys, name); err != nil {
		return false
	}
	_, err := fs.Stat(fsys, name)
	return err != nil
}

// Absent words the error of looking for a file.
func Absent(fsys fs.FS, name string, err error) *fault.Error {
	if !errors.Is(err, fs.ErrNotExist) || !IsBrokenLink(fsys, name) {
		return fault.From(name, err)
	}
	target, _ := fs.ReadLink(fsys, name) // it was just read
	return &fault.Error{
		Kind: fault.Missing, File: name, Problem: "is a symbolic link to " + target + ", which does not exist",
		Advice: "Copy the model with the files that its links point to (cp -rL), or download it again.",
	}
}
