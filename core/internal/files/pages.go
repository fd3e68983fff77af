package files

import (
	"slices"
	"sync"
)

// PageSize is such that in a browser any smaller read costs the same.
const (
	PageSize  = 32 << 10
	pagesKept = 256
)

// Pages reads a structure that lies in small pieces between a file's tensors. It is not safe for concurrent use.
type Pages struct {
	*File
	pages  map[int64][]byte
	loaded []int64 // the oldest first
}

// NewPages starts with none of the file read.
func NewPages(file *File) *Pages { return &Pages{File: file, pages: map[int64][]byte{}} }

// Read is File.Read, but callers must not change the result.
func (p *Pages) Read(offset, size int64) ([]byte, error) {
	if size <= 0 || size > PageSize || offset < 0 || offset > p.Size-size {
		return p.File.Read(offset, size)
	}
	page, err := p.page(offset / PageSize)
	if err != nil {
		return nil, err
	}
	data := page[offset%PageSize:]
	if int64(len(data)) >= size {
		return data[:size:size], nil
	}
	if page, err = p.page(offset/PageSize + 1); err != nil {
		return nil, err
	}
	return slices.Concat(data, page[:size-int64(len(data))]), nil
}

func (p *Pages) page(number int64) ([]byte, error) {
	if page, isLoaded := p.pages[number]; isLoaded {
		return page, nil
	}
	page, err := p.File.Read(number*PageSize, min(PageSize, p.Size-number*PageSize))
	if err != nil {
		return nil, err
	}
	p.keep(number, page)
	return page, nil
}

func (p *Pages) keep(number int64, page []byte) {
	if len(p.loaded) == pagesKept {
		delete(p.pages, p.loaded[0])
		p.loaded = p.loaded[1:]
	}
	p.pages[number], p.loaded = page, append(p.loaded, number)
}

// MaxPrefetch is how many offsets Prefetch takes at a time.
const MaxPrefetch = 64

// Prefetch reads the pages at some offsets side by side, since in a browser most of a read's time is waiting.
// A page that fails is left for Read to report.
func (p *Pages) Prefetch(offsets []int64) {
	var numbers []int64
	for _, offset := range offsets[:min(len(offsets), MaxPrefetch)] {
		if number := offset / PageSize; offset >= 0 && offset < p.Size && p.pages[number] == nil && !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	pages := make([][]byte, len(numbers))
	var reads sync.WaitGroup
	for i, number := range numbers {
		reads.Go(func() { pages[i], _ = p.File.Read(number*PageSize, min(PageSize, p.Size-number*PageSize)) })
	}
	reads.Wait()
	for i, page := range pages {
		if page != nil {
			p.keep(numbers[i], page)
		}
	}
}
