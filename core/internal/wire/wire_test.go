package wire_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
)

type countingReader struct {
	io.ReaderAt
	reads, bytes int
}

func (c *countingReader) ReadAt(data []byte, offset int64) (int, error) {
	c.reads, c.bytes = c.reads+1, c.bytes+len(data)
	return c.ReaderAt.ReadAt(data, offset)
}

func open(data string) (wire.Message, *countingReader) {
	file := &countingReader{ReaderAt: strings.NewReader(data)}
	return wire.Open("m.pb", file, int64(len(data))), file
}

func TestRepeatedNumbersMayBePackedOrNot(t *testing.T) {
	message, _ := open(pb.Int(3, -1) + pb.Bytes(3, "\x02\x81\x01") + "\x1d\x00\x00\x00\x00" + pb.Int(3, 4))
	var got []int64
	var err error
	for r := message.Read(&err); r.Next(); {
		r.Scalars(wire.Varint, func(value uint64) { got = append(got, int64(value)) })
	}
	if want := []int64{-1, 2, 129, 4}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestTheLastFieldOfTheRightTypeWins(t *testing.T) {
	message, _ := open(pb.Bytes(1, pb.Bytes(2, "old"), pb.Bytes(2, "new"), pb.Int(2, 7)))
	var err error
	r := message.Read(&err)
	if r.Next(); r.TextAt(2) != "new" || r.Int32At(2) != 7 || r.TextAt(9) != "" || err != nil {
		t.Errorf("got %q and %d, %v", r.TextAt(2), r.Int32At(2), err)
	}
}

func TestLargeFieldsStayInTheFile(t *testing.T) {
	large := strings.Repeat("w", 4<<20)
	message, file := open(pb.Bytes(1, pb.Bytes(1, "a"), pb.Bytes(2, large)) + pb.Bytes(1, pb.Bytes(1, "b")))
	var names string
	var first wire.Message
	var err error
	for r := message.Read(&err); r.Next(); {
		if names += r.TextAt(1); names == "a" {
			first = r.MessageAt(2)
		}
	}
	if names != "ab" || err != nil || file.bytes > 100<<10 {
		t.Errorf("got %q, %v after reading %d bytes", names, err, file.bytes)
	}
	if data, err := first.Bytes(); string(data) != large || err != nil {
		t.Errorf("the large field has %d bytes, %v", len(data), err)
	}
}

func TestManySmallFieldsTakeFewReads(t *testing.T) {
	const count = 100_000
	message, file := open(strings.Repeat(pb.Bytes(1, "thirty-one bytes for each name."), count))
	var whole int
	var err error
	for r := message.Read(&err); r.Next() && r.Text() == "thirty-one bytes for each name."; {
		whole++
	}
	if whole != count || err != nil || file.reads > 10 {
		t.Errorf("got %d fields, %v in %d reads", whole, err, file.reads)
	}
}

func TestFaultsNameTheirByte(t *testing.T) {
	deep := ""
	for range wire.MaxDepth + 1 {
		deep = pb.Bytes(1, deep)
	}
	var walk func(wire.Reader)
	walk = func(r wire.Reader) {
		for r.Next() {
			switch r.Tag {
			case wire.Bytes | 1:
				walk(r.Nested())
			case wire.Bytes | 2:
				r.Text()
			}
		}
	}
	for about, test := range map[string]struct {
		data   string
		kind   fault.Kind
		offset int
	}{
		"cut off":           {pb.Bytes(2, "name")[:4], fault.Truncated, 4},
		"false inner size":  {pb.Bytes(1, "\x12\x7fab") + pb.Int(3, 1), fault.Damaged, 2},
		"absurd size":       {"\x12\xff\xff\xff\xff\xff\xff\xff\xff\x7f", fault.Damaged, 0},
		"field number zero": {pb.Int(3, 1) + "\x00\x00", fault.Damaged, 2},
		"group":             {pb.Int(3, 1) + "\x0b\x0c", fault.Damaged, 2},
		"not UTF-8":         {pb.Int(3, 1) + pb.Bytes(2, "\xff"), fault.Damaged, 2},
		"too deep":          {deep, fault.TooLarge, len(deep) - 2},
	} {
		message, _ := open(test.data)
		var err error
		walk(message.Read(&err))
		if problem, ok := errors.AsType[*fault.Error](err); !ok || problem.Kind != test.kind || problem.Offset != int64(test.offset) || problem.File != "m.pb" {
			t.Errorf("%s: got %#v", about, err)
		}
	}
}
