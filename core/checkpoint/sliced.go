package checkpoint

import (
	"github.com/tfloupe/tfloupe/core/internal/aligned"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// sliced reads a tensor that is stored in pieces as if it were whole.
//
// The elements that a piece has within any run of the whole are a run of the piece too,
// so each read takes one read from each piece, whichever axes are cut.
type sliced struct {
	*Entry
	pieces []piece
	gap    error
}

type piece struct {
	tensor.Tensor
	part *Part
}

func (s *sliced) ReadAt(data []byte, offset int64) (int, error) {
	size, _ := s.Shape.Bytes(s.DType)
	width := int64(s.DType.Size())
	return aligned.ReadAt(data, offset, size, width, func(whole []byte, first int64) error {
		return gather(s, whole, width, first, func(p piece, run []byte, from int64) error {
			return tensor.ReadFull(p.Data, run, from*width)
		})
	})
}

func (s *sliced) ReadStrings(values []tensor.Value, first, limit int64) error {
	return gather(s, values, 1, first, func(p piece, run []tensor.Value, from int64) error {
		return p.Strings.ReadStrings(run, from, limit)
	})
}

// gather fills out, which has width items for each element, from element first on.
func gather[T any](s *sliced, out []T, width, first int64, read func(p piece, run []T, from int64) error) error {
	missing := int64(len(out)) / width
	end := first + missing
	var scratch []T
	for _, p := range s.pieces {
		from, to := p.before(first, s.Shape), p.before(end, s.Shape)
		if from == to {
			continue
		}
		missing -= to - from
		at, stride := s.InWhole(p.part, from)-first, p.stride(s.Shape)
		if from/stride == (to-1)/stride {
			if err := read(p, out[at*width:][:(to-from)*width], from); err != nil {
				return err
			}
			continue
		}
		if scratch == nil {
			scratch = make([]T, len(out))
		}
		if err := read(p, scratch[:(to-from)*width], from); err != nil {
			return err
		}
		for i := from; i < to; {
			n := min(to-i, stride-i%stride)
			copy(out[(s.InWhole(p.part, i)-first)*width:], scratch[(i-from)*width:][:n*width])
			i += n
		}
	}
	if missing != 0 {
		return s.gap
	}
	return nil
}

// before counts the piece's elements that precede the given element of the whole.
func (p piece) before(element int64, whole tensor.Shape) int64 {
	wholeStride, _ := whole.Elements()
	stride := p.Len()
	if stride == 0 || element >= wholeStride {
		return stride
	}
	var count int64
	for axis, size := range whole {
		wholeStride, stride = wholeStride/size, stride/p.Shape[axis]
		index := element/wholeStride%size - p.part.Start[axis]
		if index < 0 || index >= p.Shape[axis] {
			return count + min(max(index, 0), p.Shape[axis])*stride
		}
		count += index * stride
	}
	return count
}

// stride is how many of the piece's elements at a time are neighbours in the whole too.
func (p piece) stride(whole tensor.Shape) int64 {
	run := int64(1)
	for axis := len(whole) - 1; axis >= 0; axis-- {
		if run *= p.Shape[axis]; p.Shape[axis] != whole[axis] {
			break
		}
	}
	return run
}
