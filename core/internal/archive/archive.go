// Package archive presents zip, tar and gzip files as file systems. What is stored plainly is read
// in place; the rest is unpacked into one nameless Store, so an entry's name never reaches a disk.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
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

// Detach frees later reads, such as of an asset, from the context under which the model was opened.
func (u *Unpacker) Detach() {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.ctx = context.Background()
}

// Close drops what was unpacked.
func (u *Unpacker) Close() error { return u.spool.close() }

func cutOff(name string, size int64) *fault.Error {
	return &fault.Error{
		Kind: fault.Truncated, File: name, Offset: size,
		Problem: fmt.Sprintf("is cut off: it ends at byte %d, in the middle of the archive", size),
		Advice:  "The download or copy probably stopped early; fetch it again.",
	}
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

// Unpack makes a zip's entry ready now, not at its first read. Other files are left as they are.
func Unpack(data io.ReaderAt) error {
	if _, err := data.ReadAt(make([]byte, 1), 0); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
