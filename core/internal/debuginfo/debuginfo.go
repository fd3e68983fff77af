// Package debuginfo reads where in Python the nodes of a graph were made.
package debuginfo

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A Table holds the stack of each node.
type Table struct {
	files    []string
	frames   map[uint64]storedFrame
	stacks   map[uint64]wire.Message
	stackIDs map[string]uint64       // by "node@function"
	named    map[string]wire.Message // the stacks of older files, by the same key
}

type storedFrame struct {
	savedmodel.Frame
	file int
}

// In returns the GraphDebugInfo that a GraphDef has in itself.
func In(g *graph.Graph) (messages []wire.Message, err error) {
	for _, stored := range g.Stored() {
		for r := stored.Read(&err); r.Next(); {
			if r.Tag == wire.Bytes|5 {
				messages = append(messages, r.Message())
			}
		}
	}
	return messages, err
}

// Decode reads a GraphDebugInfo. Several messages are merged.
func Decode(messages ...wire.Message) (*Table, error) {
	d := &Table{frames: map[uint64]storedFrame{}, stacks: map[uint64]wire.Message{}, stackIDs: map[string]uint64{}, named: map[string]wire.Message{}}
	var err error
	for _, message := range messages {
		for r := message.Read(&err); r.Next(); {
			switch r.Tag {
			case wire.Bytes | 1:
				d.files = append(d.files, r.RawString())
			case wire.Bytes | 2:
				d.named[r.TextAt(1)] = r.MessageAt(2)
			case wire.Bytes | 4:
				d.frames[fixedAt(&r, 1)] = decodeFrame(r.NestedAt(2))
			case wire.Bytes | 5:
				d.stackIDs[r.TextAt(1)] = fixedAt(&r, 2)
			case wire.Bytes | 6:
				d.stacks[fixedAt(&r, 1)] = r.MessageAt(2)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

func fixedAt(entry *wire.Reader, number wire.Tag) (value uint64) {
	for r := entry.Nested(); r.Next(); {
		if r.Tag == wire.Fixed64|number {
			value = r.Uint()
		}
	}
	return value
}

func decodeFrame(r wire.Reader) (frame storedFrame) {
	for r.Next() {
		switch r.Tag {
		case wire.Varint | 1:
			frame.file = r.Int32()
		case wire.Varint | 2:
			frame.Line = r.Int32()
		case wire.Bytes | 4:
			frame.Function = r.RawString()
		case wire.Bytes | 5:
			frame.Code = r.RawString()
		}
	}
	return frame
}

// Stack returns the calls that made a node, the innermost last. Of a damaged stack it returns a part.
func (d *Table) Stack(function, node string) (stack []savedmodel.Frame) {
	key := node + "@" + function
	id, hasID := d.stackIDs[key]
	stored := d.named[key]
	if hasID {
		stored = d.stacks[id]
	}
	add := func(frame storedFrame) {
		if frame.file >= 0 && frame.file < len(d.files) {
			frame.File = d.files[frame.file]
			stack = append(stack, frame.Frame)
		}
	}
	var err error
	for r := stored.Read(&err); r.Next(); {
		switch {
		case r.Tag == wire.Bytes|1:
			add(decodeFrame(r.Nested()))
		case r.Tag.Number() == 2:
			r.Scalars(wire.Fixed64, func(id uint64) {
				if frame, ok := d.frames[id]; ok {
					add(frame)
				}
			})
		}
	}
	if !hasID { // older files have the innermost call first
		slices.Reverse(stack)
	}
	return stack
}
