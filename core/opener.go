package core

import (
	"cmp"
	"context"
	"io"
	"io/fs"

	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/format"
)

// An Opener opens models. The zero Opener is ready to use, but under js/wasm it cannot read
// text protobuf, and it unpacks into Go's heap.
type Opener struct {
	// Loose says that the file system holds only what a user picked, as in a drop on a page.
	// An index, shard or asset at its root then joins a model that lacks it, wherever that lies.
	Loose bool

	// ConvertText does what textproto.Convert does, which is the default of native builds.
	ConvertText func(ctx context.Context, name, message string, text *io.SectionReader) ([]byte, error)

	// Decompress unpacks a stream whose format is "gzip" or "deflate-raw". The result may be closed
	// before its end, and must stop reading packed then. The default is Go's own decompressor.
	Decompress func(format string, packed io.Reader) (io.ReadCloser, error)

	// NewStore returns a place for what is unpacked from archives. It is called at most once for
	// a model, and only past 4 MiB. The default of native builds is a temporary file without a name.
	NewStore func() (Store, error)

	// MaxText is the size in bytes of the largest text protobuf that is read.
	// The default is 512 MiB, or 128 MiB under js/wasm.
	MaxText int64

	// MaxUnpacked is how many bytes may be unpacked for one model.
	// The default is 64 GiB, or 2 GiB under js/wasm.
	MaxUnpacked int64
}

// A Store holds what is unpacked. Write appends, in pieces of about 4 MiB, and must not keep
// its argument. ReadAt reads what was written. Close drops it all.
type Store = interface {
	io.Writer
	io.ReaderAt
	io.Closer
}

func (o Opener) withDefaults() Opener {
	if o.ConvertText == nil {
		o.ConvertText = defaults.ConvertText
	}
	if o.NewStore == nil {
		o.NewStore = defaults.NewStore
	}
	o.MaxText, o.MaxUnpacked = cmp.Or(o.MaxText, defaults.MaxText), cmp.Or(o.MaxUnpacked, defaults.MaxUnpacked)
	return o
}

func (o Opener) newSource(ctx context.Context, fsys fs.FS) *format.Source {
	o = o.withDefaults()
	return format.NewSource(ctx, fsys, format.Options{
		Options: archive.Options{Decompress: o.Decompress, NewStore: o.NewStore, MaxUnpacked: o.MaxUnpacked},
		Loose:   o.Loose, MaxText: o.MaxText, ConvertText: o.ConvertText,
	})
}
