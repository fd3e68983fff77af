package hdf5

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"io"
	"slices"
)

const (
	zlibFilter     = 1
	shuffleFilter  = 2
	fletcherFilter = 3
)

// decodeFilters lists them in the order in which they were applied.
func (r *reader) decodeFilters(body block) (filters []int, err error) {
	const firstNamed = 256
	isOld, rest := body.u8(0) == 1, body.from(2)
	if isOld {
		rest = body.from(8)
	}
	for range body.u8(1) {
		id, nameSize := rest.u16(0), 0
		if rest = rest.from(2); isOld || id >= firstNamed {
			nameSize, rest = rest.u16(0), rest.from(2)
		}
		if id < zlibFilter || id > fletcherFilter {
			return nil, r.unsupported(fmt.Sprintf("the filter %d (%s)", id, cmp.Or(rest.part(4, nameSize).text(), "no name")))
		}
		valuesSize := 4 * rest.u16(2)
		if isOld {
			nameSize, valuesSize = padded(nameSize), padded(valuesSize)
		}
		filters, rest = append(filters, id), rest.from(4+nameSize+valuesSize)
	}
	return filters, nil
}

func (c *chunked) unpack(stored storedChunk) ([]byte, error) {
	r, limit := c.source.file, 2*c.boxSize+1024 // zlib may add a little
	at, outside := r.locate(stored.address, stored.size)
	if outside != nil {
		return nil, outside
	}
	data, err := r.file.Read(at, min(int64(stored.size), limit))
	if err != nil {
		return nil, err
	}
	for i, filter := range slices.Backward(c.filters) {
		switch {
		case stored.skippedFilters>>i&1 != 0:
		case filter == shuffleFilter:
			data = unshuffle(data, int(c.elementSize))
		case filter == zlibFilter:
			if data, err = inflate(data, limit); err != nil {
				return nil, r.damaged(stored.address, "a compressed chunk cannot be unpacked")
			}
		case !hasRightChecksum(data):
			return nil, r.damaged(stored.address, "the checksum of a chunk is wrong")
		default:
			data = data[:len(data)-4]
		}
	}
	if int64(len(data)) != c.boxSize {
		return nil, r.damaged(stored.address, "a chunk has the wrong size")
	}
	return data, nil
}

func inflate(packed []byte, limit int64) ([]byte, error) {
	stream, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(stream, limit))
}

// unshuffle undoes the storing of all first bytes, then all second bytes, and so on.
func unshuffle(shuffled []byte, width int) []byte {
	data, count := bytes.Clone(shuffled), len(shuffled)/width
	for place := range width {
		for i, value := range shuffled[place*count:][:count] {
			data[i*width+place] = value
		}
	}
	return data
}

// hasRightChecksum checks the Fletcher-32 sum in the last four bytes, which is over big-endian pairs.
func hasRightChecksum(data block) bool {
	const modulus = 0xffff
	if len(data) < 4 {
		return false
	}
	var low, high int
	for pair := range slices.Chunk(data[:len(data)-4], 2) {
		low = (low + pair.u8(0)<<8 + pair.u8(1)) % modulus
		high = (high + low) % modulus
	}
	return data.u16(len(data)-4)%modulus == low && data.u16(len(data)-2)%modulus == high
}
