// Package flatbuffer reads FlatBuffers and FlexBuffers by ranges. Neither has a checksum, so every position is checked.
package flatbuffer

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/plain"
)

// MaxStructure bounds what is decoded of one file, apart from the tensors' own bytes.
const MaxStructure = 256 << 20

// tableCost is spent on each table, since many offsets may lead to the same one.
const tableCost = 32

// A Reader reads one buffer. After its first error, everything is absent.
type Reader struct {
	pages      *files.Pages
	start, end int64
	budget     *int64 // shared with the buffers inside it
	err        error
}

// New reads a whole file as one buffer.
func New(file *files.File) *Reader {
	return &Reader{pages: files.NewPages(file), end: file.Size, budget: new(min(MaxStructure, 8*file.Size+1<<20))}
}

// A Range is some bytes of the file.
type Range struct{ Offset, Size int64 }

// Inside reads a range as a buffer of its own, whose errors stay with it.
func (r *Reader) Inside(inner Range) *Reader {
	return &Reader{pages: r.pages, start: inner.Offset, end: inner.Offset + inner.Size, budget: r.budget}
}

// Err is the first error.
func (r *Reader) Err() error { return r.err }

// Fail records damage that only the schema shows. The cause is a lower-case phrase.
func (r *Reader) Fail(at int64, cause string) { r.fail(fault.DamagedAt(r.pages.Name, at, cause)) }

func (r *Reader) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *Reader) spend(size int64) {
	if *r.budget -= size; *r.budget < 0 {
		r.fail(&fault.Error{
			Kind: fault.TooLarge, File: r.pages.Name,
			Problem: "has more tables than its size can explain, or more than " + plain.Bytes(MaxStructure) + " of them",
		})
	}
}

func (r *Reader) holds(at, size int64) bool {
	switch {
	case r.err != nil:
	case at < r.start || size < 0:
		r.Fail(r.start, "a position lies before the start")
	case size <= r.end-at:
	case r.end != r.pages.Size:
		r.Fail(r.start, "a position lies past the end")
	default:
		problem := fault.CutOff(r.pages.Name, r.end, uint64(at)+uint64(size))
		problem.Detail = "If it has its full size, one of the positions in it is damaged."
		r.fail(problem)
	}
	return r.err == nil
}

func (r *Reader) peek(at, size int64) []byte {
	if !r.holds(at, size) {
		return nil
	}
	data, err := r.pages.Read(at, size)
	r.fail(err)
	return data
}

// Bytes reads a range, or gives nil. Callers must not change the result.
func (r *Reader) Bytes(of Range) []byte {
	if r.holds(of.Offset, of.Size) {
		r.spend(of.Size)
	}
	return r.peek(of.Offset, of.Size)
}

func (r *Reader) uint(at, width int64) uint64 { return unsigned(r.peek(at, width)) }

func unsigned(data []byte) (value uint64) {
	for i, digit := range data {
		value |= uint64(digit) << (8 * i)
	}
	return value
}

func signed(value uint64, width int64) int64 { return int64(value<<(64-8*width)) >> (64 - 8*width) }

// follow goes where the offset at a position points.
func (r *Reader) follow(at int64) int64 { return at + int64(r.uint(at, 4)) }

// A Table has numbered fields. All those of one that is absent are absent too.
type Table struct {
	At     int64
	reader *Reader
	vtable []byte
}

// Root is the outermost table.
func (r *Reader) Root() Table { return r.table(r.follow(r.start)) }

func (r *Reader) table(at int64) Table {
	r.spend(tableCost)
	vtable := at - signed(r.uint(at, 4), 4)
	size := int64(r.uint(vtable, 2))
	if size < 4 || size%2 != 0 {
		r.Fail(at, "a table has no list of its fields")
	}
	const maxSize = 256 // no schema here has that many fields
	return Table{at, r, r.peek(vtable, min(size, maxSize))}
}

// Exists is false for a table that was left out.
func (t Table) Exists() bool { return t.vtable != nil }

func (t Table) field(number int) (at int64, isPresent bool) {
	if slot := 4 + 2*number; slot+2 <= len(t.vtable) {
		offset := binary.LittleEndian.Uint16(t.vtable[slot:])
		return t.At + int64(offset), offset != 0
	}
	return 0, false
}

// Has is false for a field that has its default.
func (t Table) Has(field int) bool {
	_, isPresent := t.field(field)
	return isPresent
}

// Uint is a field of that many bytes, or 0.
func (t Table) Uint(field int, width int64) uint64 {
	if at, isPresent := t.field(field); isPresent {
		return t.reader.uint(at, width)
	}
	return 0
}

// Int is a signed field of that many bytes, or 0.
func (t Table) Int(field int, width int64) int64 { return signed(t.Uint(field, width), width) }

// Float is a float32 field, or 0.
func (t Table) Float(field int) float32 { return math.Float32frombits(uint32(t.Uint(field, 4))) }

// Table is a field that is a table.
func (t Table) Table(field int) Table {
	if at, isPresent := t.field(field); isPresent {
		return t.reader.table(t.reader.follow(at))
	}
	return Table{reader: t.reader}
}

// Vector says where the items of a field lie, which are that wide. It neither reads them nor checks that they are there.
func (t Table) Vector(field int, width int64) Range {
	at, isPresent := t.field(field)
	if !isPresent {
		return Range{t.reader.start, 0}
	}
	at = t.reader.follow(at)
	return Range{at + 4, int64(t.reader.uint(at, 4)) * width}
}

// Text is a string field, or "".
func (t Table) Text(field int) string { return string(t.reader.Bytes(t.Vector(field, 1))) }

// Ints is a vector of signed integers. It is never nil.
func (t Table) Ints(field int, width int64) []int64 {
	data := t.reader.Bytes(t.Vector(field, width))
	numbers := make([]int64, int64(len(data))/width)
	for i := range numbers {
		numbers[i] = signed(unsigned(data[int64(i)*width:][:width]), width)
	}
	return numbers
}

// Floats is a vector of float32.
func (t Table) Floats(field int) []float64 {
	data := t.reader.Bytes(t.Vector(field, 4))
	numbers := make([]float64, len(data)/4)
	for i := range numbers {
		numbers[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return numbers
}

// Tables yields a vector of tables, up to the first error.
func (t Table) Tables(field int) iter.Seq[Table] {
	return func(yield func(Table) bool) {
		r, items := t.reader, t.Vector(field, 4)
		for first, end := items.Offset, items.Offset+items.Size; first < end; {
			var batch []int64
			for ; first < end && len(batch) < files.MaxPrefetch && r.err == nil; first += 4 {
				batch = append(batch, r.follow(first))
			}
			r.pages.Prefetch(batch) // the table of each buffer lies beside its weights
			for _, at := range batch {
				if item := r.table(at); r.err != nil || !yield(item) {
					return
				}
			}
			if r.err != nil {
				return
			}
		}
	}
}
