package archive

import (
	"io"
	"sync"
)

// A Store keeps unpacked bytes outside Go's heap. Write appends, and ReadAt reads what was written.
type Store = interface {
	io.Writer
	io.ReaderAt
	io.Closer
}

const spillSize = 4 << 20

// A spool holds every unpacked entry, one after another. Its end stays in memory, so that
// the Store sees few large writes and a small archive needs none.
type spool struct {
	newStore func() (Store, error) // nil keeps everything in memory

	mutex   sync.RWMutex
	store   Store
	spilled int64
	tail    []byte
}

func (s *spool) size() int64 {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.spilled + int64(len(s.tail))
}

func (s *spool) append(data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.tail = append(s.tail, data...); len(s.tail) < spillSize || s.newStore == nil {
		return nil
	}
	if s.store == nil {
		store, err := s.newStore()
		if err != nil {
			return err
		}
		s.store = store
	}
	n, err := s.store.Write(s.tail)
	s.spilled, s.tail = s.spilled+int64(n), append(s.tail[:0], s.tail[n:]...)
	return err
}

// ReadAt is called only within the range of an entry.
func (s *spool) ReadAt(data []byte, offset int64) (n int, err error) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if stored := min(int64(len(data)), s.spilled-offset); stored > 0 {
		if n, err = s.store.ReadAt(data[:stored], offset); int64(n) < stored {
			return n, err
		}
	}
	return n + copy(data[n:], s.tail[max(0, offset-s.spilled):]), nil
}

func (s *spool) close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.store == nil {
		return nil
	}
	return s.store.Close()
}
