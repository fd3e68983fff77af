package hdf5

import (
	"bytes"
	"math"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
)

// nowhere is the address of something that does not exist.
const nowhere = math.MaxUint64

// A block is bytes of the structure. Past its end there are zeros, so that only sizes that matter need a check.
type block []byte

func (b block) uint(at, width int) (value uint64) {
	for i, digit := range b.part(at, width) {
		value |= uint64(digit) << (8 * i)
	}
	return value
}

func (b block) u8(at int) int     { return int(b.uint(at, 1)) }
func (b block) u16(at int) int    { return int(b.uint(at, 2)) }
func (b block) u32(at int) uint64 { return b.uint(at, 4) }
func (b block) u64(at int) uint64 { return b.uint(at, 8) }

func (b block) from(at int) block { return b[min(uint(at), uint(len(b))):] }

func (b block) part(at, size int) block {
	b = b.from(at)
	return b[:min(uint(size), uint(len(b)))]
}

// text is the bytes up to the first NUL.
func (b block) text() string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

func padded(size int) int { return (size + 7) &^ 7 }

// A reader reads the structure. Its budget ends a walk through parts that refer to each other again and again.
type reader struct {
	file   *files.File
	base   int64
	budget int64
	pages  *files.Pages

	collections map[uint64]map[int]block // the objects of each global heap collection
}

func newReader(file *files.File) *reader {
	return &reader{file: file, budget: min(maxStructure, 8*file.Size+1<<20), pages: files.NewPages(file), collections: map[uint64]map[int]block{}}
}

// fresh returns a reader of the same file, with nothing spent.
func (r *reader) fresh() *reader {
	other := newReader(r.file)
	other.base = r.base
	return other
}

// locate turns an address into a position, if that many bytes lie there.
func (r *reader) locate(address, size uint64) (int64, *fault.Error) {
	if address >= 1<<56 || size >= 1<<56 {
		return 0, fault.DamagedAt(r.file.Name, r.base, "an address or a size is impossible")
	}
	at := r.base + int64(address)
	if end := at + int64(size); end > r.file.Size {
		return at, fault.CutOff(r.file.Name, r.file.Size, uint64(end))
	}
	return at, nil
}

func (r *reader) spend(size int64) error {
	if r.budget -= size; r.budget < 0 {
		return r.tooLarge("has more HDF5 structure than its size can explain, or more than 512 MiB of it")
	}
	return nil
}

func (r *reader) read(address, size uint64) (block, error) {
	at, outside := r.locate(address, size)
	if outside != nil {
		return nil, outside
	}
	if err := r.spend(int64(size)); err != nil || size == 0 {
		return nil, err
	}
	return r.pages.Read(at, int64(size))
}

// prefetch is for addresses that will soon be read.
func (r *reader) prefetch(count int, address func(i int) uint64) {
	offsets := make([]int64, min(count, files.MaxPrefetch))
	for i := range offsets {
		offsets[i] = r.base + int64(address(i))
	}
	r.pages.Prefetch(offsets)
}

// signed reads a part of the structure that starts with a signature.
func (r *reader) signed(address, size uint64, signature, what string) (block, error) {
	data, err := r.read(address, size)
	if err == nil && !bytes.HasPrefix(data, []byte(signature)) {
		return nil, r.damaged(address, "there is no "+what+" where one should be")
	}
	return data, err
}

func (r *reader) damaged(address uint64, cause string) error {
	return fault.DamagedAt(r.file.Name, r.base+int64(address), cause)
}

func (r *reader) tooLarge(problem string) error {
	return &fault.Error{Kind: fault.TooLarge, File: r.file.Name, Problem: problem}
}

func (r *reader) unsupported(feature string) error {
	return &fault.Error{
		Kind: fault.Foreign, File: r.file.Name, Problem: "uses a feature of HDF5 that tfloupe does not read: " + feature,
		Advice: "Load the file and save it again with the default settings.",
	}
}
