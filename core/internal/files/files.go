// Package files opens a model's files for reading at any offset, and closes them together.
package files

import (
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A File is open for reading at any offset.
type File struct {
	io.ReaderAt
	Name string
	Size int64
}

// Message is the file's content as a protobuf message.
func (f *File) Message() wire.Message { return wire.Open(f.Name, f, f.Size) }

// Read returns a range of the file, which is checked against its size first.
func (f *File) Read(offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || offset > f.Size || size > f.Size-offset {
		return nil, fault.CutOff(f.Name, f.Size, uint64(offset)+uint64(size))
	}
	data := make([]byte, size)
	if n, err := f.ReadAt(data, offset); n < len(data) {
		return nil, fault.From(f.Name, err)
	}
	return data, nil
}

// A Set holds the open files of one model.
type Set struct {
	FS fs.FS

	mutex sync.Mutex
	open  []io.Closer
}

// IsFile reports whether name exists and is no folder.
func (s *Set) IsFile(name string) bool {
	info, err := fs.Stat(s.FS, name)
	return err == nil && !info.IsDir()
}

// Open opens a file until the Set is closed. Its error is always a *fault.Error, and a
// Git LFS pointer is refused as one.
func (s *Set) Open(name string) (*File, error) {
	// Stat comes first because opening a named pipe would block.
	info, err := fs.Stat(s.FS, name)
	if err != nil {
		return nil, Absent(s.FS, name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, &fault.Error{Kind: fault.Unreadable, File: name, Problem: "is not a regular file"}
	}
	opened, err := s.FS.Open(name)
	if err != nil {
		return nil, fault.From(name, err)
	}
	s.Hold(opened)
	reader, ok := opened.(io.ReaderAt)
	if !ok {
		return nil, &fault.Error{Kind: fault.Unreadable, File: name, Problem: "cannot be read at an offset (it is no io.ReaderAt)"}
	}
	file := &File{ReaderAt: reader, Name: name, Size: info.Size()}
	if err := refusePointer(file); err != nil {
		return nil, err
	}
	return file, nil
}

// Hold adds something to close with the files.
func (s *Set) Hold(closer io.Closer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.open = append(s.open, closer)
}

// Close closes every file.
func (s *Set) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var err error
	for _, file := range s.open {
		err = errors.Join(err, file.Close())
	}
	s.open = nil
	return err
}
