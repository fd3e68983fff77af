// Package parse tells whether protobuf would parse a model's file. Opening a model reads only what
// it shows, but TensorFlow refuses a file for one bad byte in a part that nobody uses.
package parse

import (
	"context"
	"encoding/binary"
	"io"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Root is the message that fills a file.
type Root string

// The roots.
const (
	SavedModel Root = "SavedModel"
	MetaGraph  Root = "MetaGraph"
	GraphDef   Root = "Graph"
)

// Check returns the first fault that protobuf would find, a failure to read, or the context's error.
// It skips the bytes of tensors, and fields that are not known.
func Check(ctx context.Context, file wire.Message, root Root) (err error) {
	v := validator{meter: progress.Start(ctx, "Checking the file", 0)}
	v.message(file.Read(&err), schema()[string(root)])
	return err
}

type validator struct {
	meter *progress.Meter
	piece []byte
}

// message recurses no deeper than wire.MaxDepth.
func (v *validator) message(r wire.Reader, of *fieldType) {
	for r.Next() {
		number := r.Tag.Number()
		if r.Tag.Type() != wire.Bytes || number >= len(of.fields) || of.fields[number] == nil {
			continue
		}
		switch field := of.fields[number]; field.scalar {
		case message:
			if err := v.meter.Tick(); err != nil {
				r.Stop(err)
			}
			v.message(r.Nested(), field)
		case text:
			if !utf8.Valid(r.Bytes()) {
				r.Fail("a name is not valid UTF-8")
			}
		case varints:
			v.varints(&r)
		case fixed32s, fixed64s:
			if r.Uint()%4 != 0 || field.scalar == fixed64s && r.Uint()%8 != 0 {
				r.Fail(cutNumber)
			}
		}
	}
}

const cutNumber = "a packed list ends in the middle of a number"

// varints reads a long list in pieces, since it can be most of the file.
func (v *validator) varints(r *wire.Reader) {
	const pieceSize = 1 << 18
	unfinished := 0 // bytes of the current number
	scan := func(data []byte) {
		for _, b := range data {
			if unfinished++; b < 0x80 {
				unfinished = 0
			} else if unfinished >= binary.MaxVarintLen64 {
				r.Fail("a number in a packed list is too long")
			}
		}
	}
	if r.Uint() <= pieceSize {
		scan(r.Bytes())
	} else {
		if v.piece == nil {
			v.piece = make([]byte, pieceSize)
		}
		for list, left := r.Message().Section(), r.Uint(); left > 0; left -= min(left, pieceSize) {
			piece := v.piece[:min(left, pieceSize)]
			_, err := io.ReadFull(list, piece)
			if err == nil {
				err = v.meter.Add(1)
			}
			if err != nil {
				r.Stop(err)
				return
			}
			scan(piece)
		}
	}
	if unfinished > 0 {
		r.Fail(cutNumber)
	}
}
