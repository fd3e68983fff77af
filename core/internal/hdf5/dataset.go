package hdf5

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Dataset is an array. If its object has a Problem or a Link, it has no values.
type Dataset struct {
	tensor.Tensor       // with little-endian data; the DType is Invalid for an opaque type
	ElementSize   int64 // as stored
	IsOpaque      bool
	IsPlain       bool  // its little-endian values are one range of the file, even if that is cut off
	Offset        int64 // of that range
	Size          int64 // of the values, unpacked
}

// The classes of layout.
const (
	compactLayout = iota
	contiguousLayout
	chunkedLayout
	virtualLayout
)

func (w *walk) readDataset(o *Object, address uint64, h header) error {
	if slices.ContainsFunc(h, func(m message) bool { return m.isShared && m.kind != attributeMessage }) {
		return w.unsupported("shared messages")
	}
	t, shape := decodeDatatype(h.find(datatypeMessage)), decodeDataspace(h.find(dataspaceMessage))
	count, ok := shape.Elements()
	if !ok || t.size == 0 || count >= 1<<56/t.size {
		return w.damaged(address, fmt.Sprintf("the dataset %q has an impossible shape or type", o.Path))
	}
	d := &Dataset{Tensor: tensor.Tensor{DType: t.dtype, Shape: shape}, ElementSize: t.size, IsOpaque: t.class == opaqueClass, Size: count * t.size}
	if o.Dataset, o.Link = d, w.linkOf(h); o.Link != nil {
		return nil
	}
	if t.dtype == tensor.Invalid && !d.IsOpaque {
		return w.unsupported(t.String())
	}
	data, err := w.storage(d, t, address, h)
	if err != nil {
		return err
	}
	if w.inflation -= d.Size; w.inflation < 0 {
		w.inflation += d.Size
		return w.tooLarge(fmt.Sprintf("is far too small to hold the %d bytes of the dataset %q", d.Size, o.Path))
	}
	if t.swapWidth > 1 {
		data = swapped{data, int64(t.swapWidth)}
	}
	if d.Data = io.NewSectionReader(data, 0, d.Size); t.dtype == tensor.String {
		d.Data, d.Strings = nil, stringReader{w.values, d.Data, t}
	}
	return nil
}

func (r *reader) linkOf(h header) *Link {
	if list := h.find(externalFilesMessage); list != nil {
		names, _ := r.localHeap(list.u64(8)) // it is a link with or without the name
		return &Link{ExternalStorage, names.part(int(list.u64(16)), 1024).text()}
	}
	if layout := h.find(layoutMessage); layout.u8(0) >= 4 && layout.u8(1) == virtualLayout {
		return &Link{Kind: VirtualDataset}
	}
	return nil
}

func (w *walk) storage(d *Dataset, t datatype, address uint64, h header) (io.ReaderAt, error) {
	layout, fill := h.find(layoutMessage), fillOf(h.find(fillValueMessage), d.ElementSize)
	switch version, class := layout.u8(0), layout.u8(1); {
	case version < 3 || version > 5:
		return nil, w.unsupported(fmt.Sprintf("a layout of version %d", version))
	case class == compactLayout && int64(len(layout.from(4))) >= d.Size:
		return bytes.NewReader(bytes.Clone(layout.from(4))), nil
	case class == contiguousLayout && (layout.u64(2) == nowhere || d.Size == 0):
		return fill, nil
	case class == contiguousLayout && layout.u64(10) >= uint64(d.Size):
		at, outside := w.locate(layout.u64(2), uint64(d.Size))
		if d.Offset, d.IsPlain = at, at > 0 && t.swapWidth <= 1 && t.dtype != tensor.String; outside != nil {
			return nil, outside
		}
		return io.NewSectionReader(w.file, at, d.Size), nil
	case class == chunkedLayout && version > 3:
		return nil, w.unsupported(fmt.Sprintf("the chunk indexes of layout version %d", version))
	case class == chunkedLayout:
		return w.newChunked(d, address, layout, h.find(filtersMessage), fill)
	}
	return nil, w.damaged(address, "a dataset's storage does not fit its shape")
}

// A filler repeats the element that stands where nothing was written. Empty, it gives zeros.
type filler []byte

func fillOf(body block, elementSize int64) filler {
	const hasValue = 0x20
	value := body.from(4)
	if body.u8(0) >= 3 {
		value = body.part(2, ifSet(body.u8(1), hasValue, len(body)))
	}
	if int64(value.u32(0)) != elementSize {
		return nil
	}
	return bytes.Clone(value.part(4, int(elementSize)))
}

func (f filler) ReadAt(data []byte, offset int64) (int, error) {
	clear(data)
	for i := 0; i < len(data) && len(f) > 0; i++ {
		data[i] = f[(offset+int64(i))%int64(len(f))]
	}
	return len(data), nil
}

// swapped reads big-endian numbers as little-endian ones.
type swapped struct {
	source io.ReaderAt
	width  int64
}

func (s swapped) ReadAt(data []byte, offset int64) (int, error) {
	skipped := offset % s.width
	whole := make([]byte, (skipped+int64(len(data))+s.width-1)/s.width*s.width)
	if err := tensor.ReadFull(s.source, whole, offset-skipped); err != nil {
		return 0, err
	}
	for number := range slices.Chunk(whole, int(s.width)) {
		slices.Reverse(number)
	}
	return copy(data, whole[skipped:]), nil
}

type stringReader struct {
	source *valueSource
	data   io.ReaderAt
	kind   datatype
}

func (s stringReader) ReadStrings(values []tensor.Value, first, limit int64) error {
	r := s.source.file.fresh()
	if err := r.spend(s.kind.size * int64(len(values))); err != nil {
		return err
	}
	stored := make(block, s.kind.size*int64(len(values)))
	if err := tensor.ReadFull(s.data, stored, first*s.kind.size); err != nil {
		return err
	}
	var lengths, texts []byte
	for element := range slices.Chunk(stored, int(s.kind.size)) {
		text, err := r.text(s.kind, element)
		if err != nil {
			return err
		}
		lengths, texts = binary.AppendUvarint(lengths, uint64(len(text))), append(texts, text...)
	}
	packed := slices.Concat(lengths, texts)
	source := io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed)))
	return tensor.PackedStrings(source, int64(len(values)), 0, io.ErrUnexpectedEOF).ReadStrings(values, 0, limit)
}
