package wire

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
)

// A source keeps the parts of a file that were read, so that decoded strings can point into them.
type source struct {
	name   string
	reader io.ReaderAt // nil if one window holds everything
	start  int64       // of the outermost message
	size   int64       // -1 if the file goes on beyond the message

	isDerived bool // offsets are not those of the file

	mutex    sync.Mutex
	windows  []window // by ascending offset
	lastEnd  int64
	lastSize int64
}

type window struct {
	offset int64
	data   []byte
}

func (s *source) damaged(offset int64, cause string) *fault.Error {
	problem := fault.DamagedAt(s.name, offset, cause)
	if s.isDerived {
		problem.Offset, problem.Problem = 0, "is damaged: "+cause
	}
	return problem
}

func (s *source) tooDeep(offset int64) *fault.Error {
	problem := &fault.Error{
		Kind: fault.TooLarge, File: s.name, Problem: fmt.Sprintf("nests messages more than %d deep", MaxDepth),
		Advice: "TensorFlow refuses that too; export the model again with a flatter structure.",
	}
	if !s.isDerived {
		problem.Offset, problem.Problem = offset, fmt.Sprintf("%s at byte %d", problem.Problem, offset)
	}
	return problem
}

// load returns at least n bytes from offset on, and whatever follows them in memory.
func (s *source) load(offset, n int64) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	next := sort.Search(len(s.windows), func(i int) bool { return s.windows[i].offset > offset })
	if next > 0 {
		if w := s.windows[next-1]; offset+n <= w.offset+int64(len(w.data)) {
			return w.data[offset-w.offset:], nil
		}
	}
	size := int64(2 * eagerSize)
	if offset <= s.lastEnd && offset >= s.lastEnd-s.lastSize {
		size = max(size, min(2*s.lastSize, maxWindow))
	}
	data := make([]byte, min(max(size, n), s.size-offset))
	if err := s.read(data, offset); err != nil {
		return nil, err
	}
	s.lastEnd, s.lastSize = offset+int64(len(data)), size
	s.windows = append(s.windows, window{})
	copy(s.windows[next+1:], s.windows[next:])
	s.windows[next] = window{offset, data}
	return data, nil
}

func (s *source) read(data []byte, offset int64) error {
	n, err := s.reader.ReadAt(data, offset)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return fault.CutOff(s.name, offset+int64(n), uint64(s.size))
	}
	return err
}
