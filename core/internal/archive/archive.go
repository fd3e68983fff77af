// Package archive presents zip, tar and gzip files as file systems. What is stored plainly is read
// in place; the rest is unpacked into one nameless Store, so an entry's name never reaches a disk.
package archive

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

const (
	// Deflate makes at most 258 bytes from two bits.
	maxDeflateRatio = 1032
	chunkSize       = 256 << 10
)

// Options are the parts of core.Opener that concern archives.
type Options struct {
	Decompress  func(format string, packed io.Reader) (io.ReadCloser, error)
	NewStore    func() (Store, error)
	MaxUnpacked int64
}

// An Unpacker opens the archives of one model, and holds what it unpacked until it is closed.
type Unpacker struct {
	options Options
	spool   spool

	mutex sync.Mutex // one entry is unpacked at a time
	ctx   context.Context
	chunk []byte
}

// NewUnpacker returns an Unpacker that reports its progress to ctx, and stops with it.
func NewUnpacker(ctx context.Context, options Options) *Unpacker {
	return &Unpacker{options: options, ctx: ctx, spool: spool{newStore: options.NewStore}}
}

func decompress(format string, packed io.Reader) (io.ReadCloser, error) {
	if format == "gzip" {
		return gzip.NewReader(packed)
	}
	return flate.NewReader(packed), nil
}

// Detach frees later reads, such as of an asset, from the context under which the model was opened.
func (u *Unpacker) Detach() {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.ctx = context.Background()
}

// Close drops what was unpacked.
func (u *Unpacker) Close() error { return u.spool.close() }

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

func cutOff(name string, size int64) *fault.Error {
	return &fault.Error{
		Kind: fault.Truncated, File: name, Offset: size,
		Problem: fmt.Sprintf("is cut off: it ends at byte %d, in the middle of the archive", size),
		Advice:  "The download or copy probably stopped early; fetch it again.",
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

// reserve refuses an entry whose declared size would pass the limit.
func (u *Unpacker) reserve(name string, size int64) error {
	if size <= u.options.MaxUnpacked-u.spool.size() {
		return nil
	}
	return &fault.Error{
		Kind: fault.TooLarge, File: name,
		Problem: "would take more than " + plain.Bytes(u.options.MaxUnpacked) + " to unpack",
		Advice:  "Unpack the archive yourself and open the folder, which has no such limit.",
	}
}

// keep copies data to the spool. After an error, the result has the bytes that came before it.
func (u *Unpacker) keep(name string, data io.Reader) (*io.SectionReader, error) {
	if u.chunk == nil {
		u.chunk = make([]byte, chunkSize)
	}
	start := u.spool.size()
	var err error
	for err == nil {
		var n int
		n, err = data.Read(u.chunk)
		if full := u.reserve(name, int64(n)); full != nil {
			err = full
		} else if failed := u.spool.append(u.chunk[:n]); failed != nil {
			err = &fault.Error{
				Kind: fault.TooLarge, File: name, Problem: "cannot be unpacked: " + failed.Error(),
				Advice: "Unpack the archive yourself and open the folder.",
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return io.NewSectionReader(&u.spool, start, u.spool.size()-start), err
}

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

// Unpack makes a zip's entry ready now, not at its first read. Other files are left as they are.
func Unpack(data io.ReaderAt) error {
	if _, err := data.ReadAt(make([]byte, 1), 0); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// readAhead turns the many small reads of an archive's headers into few, since a browser pays by the read.
type readAhead struct {
	file   *files.File
	offset int64
	window []byte
	onLoad func(window []byte) error
}

func (r *readAhead) ReadAt(data []byte, offset int64) (n int, err error) {
	const windowSize = 128 << 10
	if offset < 0 || offset >= r.file.Size {
		return 0, io.EOF
	}
	wanted := min(int64(len(data)), r.file.Size-offset)
	if offset < r.offset || offset+wanted > r.offset+int64(len(r.window)) {
		if r.window, err = r.file.Read(offset, min(max(wanted, windowSize), r.file.Size-offset)); err != nil {
			return 0, err
		}
		r.offset = offset
		if err := r.onLoad(r.window); err != nil {
			return 0, err
		}
	}
	if n = copy(data, r.window[offset-r.offset:]); n < len(data) {
		return n, io.EOF
	}
	return n, nil
}
