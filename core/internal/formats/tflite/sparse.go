package tflite

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/aligned"
	"github.com/tfloupe/tfloupe/core/internal/flatbuffer"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxSparse is how many elements a sparse tensor may stand for, since a few bytes can describe any number.
const maxSparse = 1 << 28

// sparsity says where the stored values of a tensor belong.
type sparsity struct {
	order, blockAxes []int64
	levels           []level
}

// A level is an axis, or the inside of a block along one.
type level struct {
	isCompressed      bool
	size              int64
	segments, indices []int64
}

func decodeSparsity(stored flatbuffer.Table) *sparsity {
	s := &sparsity{order: stored.Ints(0, 4), blockAxes: stored.Ints(1, 4)}
	for table := range stored.Tables(2) {
		s.levels = append(s.levels, level{table.Uint(0, 1) != 0, table.Int(1, 4), indexVector(table, 2), indexVector(table, 4)})
	}
	return s
}

// indexVector reads a union of vectors of int32, uint16 and uint8.
func indexVector(level flatbuffer.Table, field int) []int64 {
	kind := level.Uint(field, 1)
	if kind < 1 || kind > 3 {
		return nil
	}
	width := int64(8 >> kind)
	numbers := level.Table(field+1).Ints(0, width)
	for i := range numbers {
		numbers[i] &= 1<<(8*width) - 1
	}
	return numbers
}

// A place joins the position of an element in the whole tensor with that among the stored values.
type place struct{ whole, stored int64 }

// steps says, for each level, how many indexes it has and how far one of them moves in the whole tensor.
func (s *sparsity) steps(shape tensor.Shape) (limits, strides []int64, fits bool) {
	rank := len(shape)
	if len(s.levels) != len(s.order) || len(s.order) != rank+len(s.blockAxes) || len(s.blockAxes) > rank {
		return nil, nil, false
	}
	levelOf := make([]int, len(s.order))
	for axis := range levelOf {
		if levelOf[axis] = slices.Index(s.order, int64(axis)); levelOf[axis] < 0 {
			return nil, nil, false
		}
	}
	limits, strides = make([]int64, len(s.order)), make([]int64, len(s.order))
	stride := int64(1)
	for axis, size := range slices.Backward(shape) {
		limits[levelOf[axis]], strides[levelOf[axis]], stride = size, stride, stride*size
	}
	for block, axis := range s.blockAxes {
		inner := levelOf[rank+block]
		size := s.levels[inner].size
		if axis < 0 || axis >= int64(rank) || size <= 0 || limits[levelOf[axis]]%size != 0 {
			return nil, nil, false
		}
		outer := levelOf[axis]
		limits[inner], strides[inner] = size, strides[outer]
		limits[outer], strides[outer] = limits[outer]/size, strides[outer]*size
	}
	return limits, strides, true
}

// places walks the levels, and returns the places in the order of the whole tensor. It is nil if they fit neither
// the shape nor that many stored values.
func (s *sparsity) places(shape tensor.Shape, stored int64) []place {
	limits, strides, fits := s.steps(shape)
	if !fits {
		return nil
	}
	// Each position of a level is a stored value, or a segment of a later level.
	room := stored
	for _, l := range s.levels {
		room = max(room, int64(len(l.segments)))
	}
	wholes := []int64{0} // by position
	for k, l := range s.levels {
		var next []int64
		for position, whole := range wholes {
			indices, fits := l.indicesAt(position, len(next), limits[k], room)
			if !fits {
				return nil
			}
			for index := range indices {
				next = append(next, whole+index*strides[k])
			}
		}
		wholes = next
	}
	if int64(len(wholes)) > stored {
		return nil
	}
	places := make([]place, len(wholes))
	for i, whole := range wholes {
		places[i] = place{whole, int64(i)}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.whole, b.whole) })
	return places
}

// indicesAt gives the indexes below one position of the level before, after that many below the earlier ones.
func (l *level) indicesAt(position, earlier int, limit, room int64) (indices iter.Seq[int64], fits bool) {
	if !l.isCompressed {
		return func(yield func(int64) bool) {
			for index := int64(0); index < limit && yield(index); {
				index++
			}
		}, l.size == limit && int64(earlier)+limit <= room
	}
	if position+1 >= len(l.segments) || l.segments[position] != int64(earlier) {
		return nil, false
	}
	if end := l.segments[position+1]; end >= int64(earlier) && end <= int64(len(l.indices)) {
		listed := l.indices[earlier:end]
		return slices.Values(listed), !slices.ContainsFunc(listed, func(index int64) bool { return index >= limit })
	}
	return nil, false
}

// densified reads a sparse tensor whole, with zeros in its holes.
type densified struct {
	stored      []byte
	places      []place
	width, size int64
}

func (d *densified) ReadAt(data []byte, offset int64) (int, error) {
	return aligned.ReadAt(data, offset, d.size, d.width, func(whole []byte, first int64) error {
		clear(whole)
		start, _ := slices.BinarySearchFunc(d.places, first, func(p place, first int64) int { return cmp.Compare(p.whole, first) })
		for _, p := range d.places[start:] {
			at := (p.whole - first) * d.width
			if at >= int64(len(whole)) {
				break
			}
			copy(whole[at:], d.stored[p.stored*d.width:][:d.width])
		}
		return nil
	})
}
