package archive

import (
	"io"

	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/progress"
)

func whole(file *files.File) *io.SectionReader { return io.NewSectionReader(file, 0, file.Size) }

// GzipHead returns up to size bytes of the start of what a gzip file holds.
func (u *Unpacker) GzipHead(file *files.File, size int64) ([]byte, error) {
	return u.head(file.Name, "gzip", whole(file), size)
}

// Gunzip unpacks a gzip file, but no more than limit bytes of it.
func (u *Unpacker) Gunzip(file *files.File, limit int64) (*io.SectionReader, error) {
	s, err := u.begin(file)
	if err != nil {
		return nil, err
	}
	defer u.end(s)
	return u.keep(file.Name, io.LimitReader(s, limit))
}

// begin starts on a gzip file and takes the lock, which end releases.
func (u *Unpacker) begin(file *files.File) (*stream, error) {
	// The file may itself be an entry that is still packed, and unpacking that needs the lock.
	if err := Unpack(file); err != nil {
		return nil, err
	}
	u.mutex.Lock()
	s, err := u.stream(file.Name, "gzip", whole(file), progress.Start(u.ctx, "Unpacking", file.Size))
	if err != nil {
		u.mutex.Unlock()
	}
	return s, err
}

func (u *Unpacker) end(s *stream) {
	_ = s.Close()
	u.mutex.Unlock()
}
