package archive

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

func decompress(format string, packed io.Reader) (io.ReadCloser, error) {
	if format == "gzip" {
		return gzip.NewReader(packed)
	}
	return flate.NewReader(packed), nil
}

// A stream is compressed data being read.
type stream struct {
	io.ReadCloser
	name, format string
	packed       *io.SectionReader
	meter        *progress.Meter // nil for a glance at the start
	failed       error           // of the file or the context, which a decompressor may reword
	isOwn        bool            // whether the decompressor is Go's
	given        int64           // unpacked bytes so far
}

type packedReader struct{ *stream }

func (p packedReader) Read(data []byte) (int, error) {
	n, err := p.packed.Read(data)
	if err == nil && p.meter != nil {
		err = p.meter.Add(int64(n))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		p.failed = err
	}
	return n, err
}

func (u *Unpacker) stream(name, format string, packed *io.SectionReader, meter *progress.Meter) (*stream, error) {
	s := &stream{name: name, format: format, packed: packed, meter: meter}
	if err := s.start(u.options.Decompress); err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

// start unpacks from the beginning, with the host's decompressor or, if that is nil, Go's.
func (s *stream) start(decompressor func(string, io.Reader) (io.ReadCloser, error)) error {
	if s.isOwn = decompressor == nil; s.isOwn {
		decompressor = decompress
	}
	_, _ = s.packed.Seek(0, io.SeekStart)
	unpacked, err := decompressor(s.format, bufio.NewReaderSize(packedReader{s}, int(min(s.packed.Size(), chunkSize))))
	if err == nil {
		s.ReadCloser = unpacked
	}
	return err
}

// read hands over to Go's decompressor when the host's gives up. A browser's refuses padding and
// joined gzip files, drops the bytes just before a fault, and does not say what the fault is.
func (s *stream) read(data []byte) (int, error) {
	n, err := s.ReadCloser.Read(data)
	s.given += int64(n)
	if err == nil || errors.Is(err, io.EOF) || s.isOwn || s.failed != nil {
		return n, err
	}
	_ = s.Close()
	s.ReadCloser = io.NopCloser(bytes.NewReader(nil)) // in case Go's does not start
	if s.meter != nil {
		position, _ := s.packed.Seek(0, io.SeekCurrent)
		_ = s.meter.Add(-position)
	}
	if err = s.start(nil); err == nil {
		_, err = io.CopyN(io.Discard, s.ReadCloser, s.given)
	}
	return n, err
}

func (s *stream) Read(data []byte) (int, error) {
	n, err := s.read(data)
	switch {
	case errors.Is(err, gzip.ErrHeader): // padding after the end, which gunzip ignores too
		err = io.EOF
	case err != nil && !errors.Is(err, io.EOF):
		err = s.explain(err)
	case err == nil && s.meter != nil:
		err = s.meter.Add(0) // a few packed bytes can take long to unpack
	}
	return n, err
}

func (s *stream) explain(err error) error {
	position, _ := s.packed.Seek(0, io.SeekCurrent)
	switch {
	case s.failed != nil:
		return s.failed
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return cutOff(s.name, position)
	}
	return &fault.Error{
		Kind: fault.Damaged, File: s.name, Problem: "is damaged or cut off: its compressed data does not unpack",
		Detail: fmt.Sprintf("The fault lies before byte %d of that data.", position),
		Advice: "Copy or download the archive again.",
	}
}

func (u *Unpacker) head(name, format string, packed *io.SectionReader, size int64) ([]byte, error) {
	s, err := u.stream(name, format, packed, nil)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return io.ReadAll(io.LimitReader(s, size))
}
