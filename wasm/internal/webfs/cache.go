//go:build js && wasm

package webfs

import (
	"slices"
	"sync"
)

const (
	// Asking the browser for a range costs about as much as reading a block, so shorter reads share one.
	blockSize = 128 << 10
	maxBlocks = 32

	// A short read of this size, such as a prefetched page, does not wait for another read: it has its own range.
	minOverlapped = 32 << 10

	// Each open run holds a file or a connection, and a browser allows six connections to a server.
	maxRuns = 4

	// A run that goes on asks for growth times what it has read, so the browser can read ahead.
	growth    = 4
	maxWindow = 256 << 20
)

// shared serves every file, which bounds memory and connections however many files there are.
var shared cache

type cache struct {
	mutex  sync.Mutex
	blocks []block // the last used comes first
	runs   []*run  // likewise
}

type block struct {
	file  *File
	start int64
	data  []byte
}

// A run is a stretch of a file that has been read from front to back.
type run struct {
	file            *File
	start, position int64
	windowEnd       int64   // where stream ends
	stream          *Stream // nil between windows
}

// read fills data, which lies within the file.
func (c *cache) read(file *File, data []byte, offset int64) error {
	if !c.mutex.TryLock() {
		if file.url == "" && minOverlapped <= len(data) && len(data) < blockSize {
			return file.readSlice(data, offset)
		}
		c.mutex.Lock()
	}
	defer c.mutex.Unlock()
	for len(data) > 0 {
		found := slices.IndexFunc(c.blocks, func(b block) bool {
			return b.file == file && b.start <= offset && offset < b.start+int64(len(b.data))
		})
		if found < 0 && len(data) >= blockSize {
			return c.fetch(file, data, offset)
		}
		if found < 0 {
			if err := c.loadBlock(file, offset); err != nil {
				return err
			}
			found = len(c.blocks) - 1
		}
		moveToFront(c.blocks, found)
		n := copy(data, c.blocks[0].data[offset-c.blocks[0].start:])
		data, offset = data[n:], offset+int64(n)
	}
	return nil
}

// loadBlock puts a block that holds offset at the end of c.blocks.
func (c *cache) loadBlock(file *File, offset int64) error {
	start := offset
	if c.findRun(file, offset) < 0 {
		start -= offset % (blockSize / 2) // a reader that jumps may go backwards next
	}
	if len(c.blocks) < maxBlocks {
		c.blocks = append(c.blocks, block{data: make([]byte, blockSize)})
	}
	last := &c.blocks[len(c.blocks)-1]
	*last = block{start: start, data: last.data[:min(blockSize, file.size-start)]}
	if err := c.fetch(file, last.data, start); err != nil {
		return err
	}
	last.file = file
	return nil
}

// findRun finds a run that has reached offset, or all but a gap that is cheaper to read than to jump.
func (c *cache) findRun(file *File, offset int64) int {
	return slices.IndexFunc(c.runs, func(r *run) bool {
		return r.file == file && r.position <= offset && offset-r.position < blockSize
	})
}

func (c *cache) fetch(file *File, data []byte, offset int64) error {
	found := c.findRun(file, offset)
	if found < 0 {
		if len(c.runs) == maxRuns {
			c.runs[maxRuns-1].closeWindow()
			c.runs = c.runs[:maxRuns-1]
		}
		found = len(c.runs)
		c.runs = append(c.runs, &run{file: file, start: offset, position: offset})
	}
	moveToFront(c.runs, found)
	err := c.runs[0].read(data, offset)
	if err != nil {
		c.runs[0].closeWindow()
		c.runs = c.runs[1:]
	}
	return err
}

func (r *run) read(data []byte, offset int64) error {
	if r.stream != nil && offset < r.windowEnd {
		if err := r.stream.skip(int(offset - r.position)); err != nil {
			return err
		}
	} else {
		r.closeWindow()
	}
	for r.position = offset; len(data) > 0; {
		if r.stream == nil {
			window := max(int64(len(data)), min(growth*(r.position-r.start), maxWindow))
			r.windowEnd = min(r.position+window, r.file.size)
			readable, err := r.file.stream(r.position, r.windowEnd)
			if err != nil {
				return err
			}
			r.stream = NewStream(readable)
		}
		n, err := r.stream.Read(data[:min(int64(len(data)), r.windowEnd-r.position)])
		if err != nil {
			return err
		}
		data = data[n:]
		if r.position += int64(n); r.position == r.windowEnd {
			r.closeWindow()
		}
	}
	return nil
}

func (r *run) closeWindow() {
	if r.stream != nil {
		r.stream.Close()
		r.stream = nil
	}
}

func moveToFront[T any](list []T, index int) {
	moved := list[index]
	copy(list[1:], list[:index])
	list[0] = moved
}
