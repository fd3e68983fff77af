// Package textproto converts a TensorFlow model from text protobuf to binary, so that one reader serves both.
//
// It is large, so a WebAssembly build of package core does not link it; see core.Opener.
package textproto

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Convert returns the binary form of the named file's text, which holds the given message:
// "SavedModel", "MetaGraphDef" or "GraphDef". A *fault.Error gives a line and a column.
//
// If the text has fields or values of unknown names, Convert returns both the binary form
// without them, which is then not nil, and an error that names the first.
func Convert(ctx context.Context, name, message string, text *io.SectionReader) ([]byte, error) {
	descriptor := messages().ByName(protoreflect.Name(message))
	if descriptor == nil {
		return nil, fmt.Errorf("textproto: no message is called %q", message)
	}
	whole := bytes.NewBuffer(make([]byte, 0, text.Size()+bytes.MinRead))
	if _, err := whole.ReadFrom(files.Text(bufio.NewReaderSize(text, 1<<20))); err != nil {
		return nil, fault.From(name, err)
	}
	c := converter{name: name, text: whole.Bytes(), pieceSize: 64 << 10}
	return c.convert(ctx, descriptor)
}

type converter struct {
	name      string
	text      []byte
	pieceSize int
	meter     *progress.Meter
	skipped   *fault.Error
}

func (c *converter) convert(ctx context.Context, message protoreflect.MessageDescriptor) ([]byte, error) {
	c.meter = progress.Start(ctx, "Parsing text", int64(len(c.text)))
	pieces, err := c.outline()
	if err != nil {
		return nil, err
	}
	binary, err := c.appendPieces(make([]byte, 0, len(c.text)/3+1), message, pieces)
	if err == nil && c.skipped != nil {
		err = c.skipped
	}
	return binary, err
}

// appendPieces relies on protobuf's rule that messages written one after another are merged.
func (c *converter) appendPieces(binary []byte, message protoreflect.MessageDescriptor, pieces []piece) (_ []byte, err error) {
	for i, p := range pieces {
		field := message.Fields().ByTextName(p.field)
		if field == nil || field.Message() == nil || field.Message().FullName() == "google.protobuf.Any" {
			if binary, err = c.appendFields(binary, message, c.pastSeparator(p, i > 0), p.end); err != nil {
				return nil, err
			}
			continue
		}
		binary = protowire.AppendTag(binary, field.Number(), protowire.BytesType)
		body := len(binary)
		if binary, err = c.appendPieces(binary, field.Message(), p.inner); err != nil {
			return nil, err
		}
		binary = slices.Insert(binary, body, protowire.AppendVarint(nil, uint64(len(binary)-body))...)
	}
	return binary, nil
}

// pastSeparator is where a piece starts, without the comma or semicolon that may follow the field before it.
func (c *converter) pastSeparator(p piece, followsField bool) int {
	text := bytes.TrimLeft(c.text[p.start:p.end], " \t\r\n")
	if followsField && len(text) > 0 && (text[0] == ',' || text[0] == ';') {
		text = text[1:]
	}
	return p.end - len(text)
}

func (c *converter) appendFields(binary []byte, message protoreflect.MessageDescriptor, start, end int) ([]byte, error) {
	// Each retry parses the piece again, so their number is bounded.
	const maxUnknownValues = 8
	parsed := dynamicpb.NewMessage(message)
	options := prototext.UnmarshalOptions{AllowPartial: true, Resolver: anyTypes{}}
	for retries := 0; ; retries++ {
		err := options.Unmarshal(c.text[start:end], parsed)
		if err == nil {
			break
		}
		offset, cause := c.locate(err, start, end)
		if name, unknown := strings.CutPrefix(cause, "unknown field: "); unknown && !options.DiscardUnknown {
			c.skip(offset, "field "+name)
			options.DiscardUnknown = true
		} else if name, unknown := strings.CutPrefix(cause, "invalid value for enum type: "); unknown && retries < maxUnknownValues {
			c.skip(offset, "value "+name)
			zeroWord(c.text[offset:end], name)
		} else {
			return nil, c.invalid(offset, cause)
		}
	}
	if err := c.meter.Add(int64(end - start)); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{AllowPartial: true, Deterministic: true}.MarshalAppend(binary, parsed)
}

// zeroWord overwrites each use of a name, outside strings, with the number 0.
func zeroWord(text []byte, name string) {
	for at := 0; at < len(text); at++ {
		start := at
		if quote := text[at]; quote == '"' || quote == '\'' {
			for at++; at < len(text) && text[at] != quote; at++ {
				if text[at] == '\\' {
					at++
				}
			}
			continue
		}
		for at < len(text) && isWordChar(text[at]) {
			at++
		}
		if word := text[start:at]; len(word) > 0 {
			if at--; string(word) == name {
				blank(word)
				word[0] = '0'
			}
		}
	}
}
