//go:build !js

package core

import (
	"os"

	"github.com/tfloupe/tfloupe/core/textproto"
)

var defaults = Opener{ConvertText: textproto.Convert, NewStore: newTemporaryFile, MaxText: 512 << 20, MaxUnpacked: 64 << 30}

type temporaryFile struct {
	*os.File
	removed bool
}

// newTemporaryFile removes the file at once where the system allows it, so that not even a killed process leaves it.
func newTemporaryFile() (Store, error) {
	file, err := os.CreateTemp("", "tfloupe-")
	if err != nil {
		return nil, err
	}
	return temporaryFile{file, os.Remove(file.Name()) == nil}, nil
}

func (f temporaryFile) Close() error {
	if err := f.File.Close(); err != nil || f.removed {
		return err
	}
	return os.Remove(f.Name())
}
