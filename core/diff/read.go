package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// isPlain reports whether the tensor is one range of a shard, with its elements as they are read.
func (s *Spec) isPlain() bool { return s.weight != nil && s.weight.IsOneRange() }

func (s *Spec) place() (shard string, offset int64) {
	if s.weight == nil || len(s.weight.Parts) == 0 {
		return "", 0
	}
	return s.weight.Parts[0].Shard.Name, s.weight.Parts[0].Offset
}

// storedSize is the bytes that the tensor takes in its files, which no false shape can swell.
func (s *Spec) storedSize() (size int64) {
	if len(s.weight.Parts) == 0 {
		return s.weight.Size
	}
	for _, part := range s.weight.Parts {
		size += min(part.Size, part.Shard.Size)
	}
	return size
}

// spelledLen is how many elements need reading. A Const repeats the last value that it spells
// out, so two small ones can be terabytes long, and end in the same pair over and over.
func (p *pairing) spelledLen() int64 {
	count, _ := p.a.Shape.Elements()
	if p.a.weight.IsConstant && p.b.weight.IsConstant {
		return min(count, max(p.a.storedSize(), p.b.storedSize())+1)
	}
	if _, ok := p.a.Shape.Bytes(p.a.DType); !ok && p.a.DType.Size() > 0 {
		return 0
	}
	return count
}

// opened holds both tensors while their spans are being read, since opening may decode them.
type opened struct {
	once sync.Once
	a, b tensor.Tensor
	err  error
}

func (p *pairing) open() (a, b tensor.Tensor, err error) {
	p.owner.mutex.Lock()
	if p.opened == nil {
		p.opened = &opened{}
	}
	o := p.opened
	p.owner.mutex.Unlock()
	o.once.Do(func() { o.a, o.b, o.err = openBoth(p.a, p.b) })
	return o.a, o.b, o.err
}

func openBoth(specA, specB *Spec) (a, b tensor.Tensor, err error) {
	if a, err = specA.Values(); err == nil {
		b, err = specB.Values()
	}
	if err == nil && specA.DType.Size() > 0 && (a.Data == nil || b.Data == nil) {
		err = fmt.Errorf("tensor %q has the impossible shape %s", specA.key, specA.Shape)
	}
	return a, b, err
}

// A reader is one worker's room for comparing batches.
type reader struct {
	meter    *progress.Meter
	a, b     gatherer
	roomA    []byte
	roomB    []byte
	stopping error
}

// compare fills in what each span holds. It fails only if it was cancelled on the way.
func (r *reader) compare(batch []span) error {
	r.a.gather(batch, func(p *pairing) *Spec { return p.a })
	r.b.gather(batch, func(p *pairing) *Spec { return p.b })
	for i := range batch {
		s, a, b := &batch[i], r.a.data[i], r.b.data[i]
		isGathered := a != nil && b != nil
		switch class := s.a.DType.Class(); {
		case isGathered && s.a.DType.Size() > 0:
			s.found = s.a.DType.Compare(a, b)
		case isGathered && bytes.Equal(a, b):
		case class == tensor.ClassOpaque:
			s.found, s.failure = r.compareOpaque(s.pairing)
		default:
			s.found, s.failure = r.compareOpened(s)
		}
		if r.stopping != nil {
			return r.stopping
		}
	}
	return nil
}

// pause lets a long span notice Cancel.
func (r *reader) pause() error {
	r.stopping = r.meter.Add(0)
	return r.stopping
}

func (r *reader) compareOpened(s *span) (found tensor.Difference, err error) {
	a, b, err := s.open()
	if err = cmp.Or(err, r.pause()); err != nil {
		return found, err
	}
	first, count := int64(0), s.spelledLen()
	if width := int64(a.DType.Size()); width > 0 {
		first, count = s.offset/width, s.size/width
	}
	if found, err = r.compareRun(a, b, first, count); err != nil || count == 0 || first+count < s.spelledLen() {
		return found, err
	}
	if repeats := a.Len() - s.spelledLen(); repeats > 0 {
		last, err := r.compareRun(a, b, first+count-1, 1)
		found.Count, found.NonFinite = found.Count+repeats*last.Count, found.NonFinite+repeats*last.NonFinite
		return found, err
	}
	return found, nil
}

// compareRun compares count elements from first on. Numbers must fit in a batch.
func (r *reader) compareRun(a, b tensor.Tensor, first, count int64) (found tensor.Difference, err error) {
	width := int64(a.DType.Size())
	if width == 0 {
		err = r.eachChangedString(a, b, first, count, func(int64) { found.Count++ })
		return found, err
	}
	if err := r.readBoth(a.Data, b.Data, first*width, count*width); err != nil {
		return found, err
	}
	return a.DType.Compare(r.roomA, r.roomB), nil
}

func (r *reader) readBoth(a, b io.ReaderAt, offset, size int64) error {
	r.roomA, r.roomB = resize(r.roomA, size), resize(r.roomB, size)
	return cmp.Or(tensor.ReadFull(a, r.roomA, offset), tensor.ReadFull(b, r.roomB, offset))
}

func resize(room []byte, size int64) []byte { return slices.Grow(room[:0], int(size))[:size] }

func (r *reader) eachChangedString(a, b tensor.Tensor, first, count int64, visit func(position int64)) error {
	const batchLen, shortLimit = 4096, 1024
	for at, end := first, first+count; at < end; at += batchLen {
		startsA, errA := a.Values(at, int(min(batchLen, end-at)), shortLimit)
		startsB, errB := b.Values(at, int(min(batchLen, end-at)), shortLimit)
		if err := cmp.Or(errA, errB, r.pause()); err != nil {
			return err
		}
		for i := range startsA {
			x, y := startsA[i:i+1], startsB[i:i+1]
			if _, size := x[0].Text(); size > shortLimit && x[0] == y[0] {
				x, errA = a.Values(at+int64(i), 1, size)
				y, errB = b.Values(at+int64(i), 1, size)
				if err := cmp.Or(errA, errB, r.pause()); err != nil {
					return err
				}
			}
			if x[0] != y[0] {
				visit(at + int64(i))
			}
		}
	}
	return nil
}

// compareOpaque compares variants by their stored bytes. If any differ, every element counts.
func (r *reader) compareOpaque(p *pairing) (tensor.Difference, error) {
	if !p.a.isPlain() || !p.b.isPlain() {
		return tensor.Difference{}, errors.New("values of type " + p.a.DType.String() + " cannot be compared in this form")
	}
	a, b := &p.a.weight.Parts[0], &p.b.weight.Parts[0]
	isSame := a.Size == b.Size
	for at := int64(0); isSame && at < a.Size; at += batchSize {
		err := r.readBoth(io.NewSectionReader(a.Shard.Data, a.Offset, a.Size), io.NewSectionReader(b.Shard.Data, b.Offset, b.Size), at, min(batchSize, a.Size-at))
		if err = cmp.Or(err, r.pause()); err != nil {
			return tensor.Difference{}, err
		}
		isSame = bytes.Equal(r.roomA, r.roomB)
	}
	if isSame {
		return tensor.Difference{}, nil
	}
	return tensor.Difference{Count: max(1, p.spelledLen())}, nil
}
