// Package pack compresses a WebAssembly program from Go's linker to about two thirds of what gzip
// alone makes of it. public/unpack.js restores it.
//
// Go's code repeats a few runs of instructions with ever different operands, which cut gzip's
// matches short. So each instruction, or common run of them, becomes a one-byte code, and the
// operands of each code go to a stream of their own.
// The result is gzip of: a line of JSON (the header), the codes, the streams.
package pack

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
)

const maxCodes = 256

// An operand says what a code takes from its stream.
type operand int

const (
	none    operand = iota
	number          // a LEB128 number
	nearby          // the same, each byte less that byte of the code's last number
	literal         // four bytes of length, and that many bytes
)

// A code stands for fixed bytes and an operand.
type code struct {
	Prefix  []int   `json:"prefix"`
	Operand operand `json:"operand"`
	Length  int     `json:"length"` // of its stream

	index  byte
	stream []byte
	last   [binary.MaxVarintLen64]byte
}

type header struct {
	Size   int     `json:"size"`   // of the program
	SHA256 string  `json:"sha256"` // likewise
	Steps  int     `json:"steps"`  // how many codes follow
	Codes  []*code `json:"codes"`
}

type packer struct {
	reader
	codes  []*code
	known  map[codeKey]*code
	steps  []byte   // indices of codes
	values [][]byte // the operands of the steps that have one
}

type codeKey struct {
	prefix  [4]byte
	length  int
	operand operand
	kind    byte // parts operands that have the same prefix but little else in common
}

// Program packs a module. What unpacks is the same but for its data, which is trimmed.
func Program(module []byte) (packed []byte, err error) {
	// The input is the linker's, so a surprise means that a new Go writes what this does not know.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot pack the WebAssembly: %v", cause)
		}
	}()
	module = trimData(module)
	start, end := findSection(module, codeSection)
	p := &packer{reader: reader{module, start}, known: map[codeKey]*code{}}
	p.uint() // the section's size
	functions := p.uint()
	p.put(nil, literal, 0, module[:p.at])
	for range functions {
		p.function()
	}
	p.put(nil, literal, 0, module[end:])
	if len(p.codes) > maxCodes {
		return nil, errors.New("cannot pack the WebAssembly: it needs more than 256 codes")
	}
	p.fuse()
	p.fillStreams()

	var out bytes.Buffer
	compressed, _ := gzip.NewWriterLevel(&out, gzip.BestCompression-1) // the best is much slower, and gains little
	err = json.NewEncoder(compressed).Encode(header{len(module), fmt.Sprintf("%x", sha256.Sum256(module)), len(p.steps), p.codes})
	_, _ = compressed.Write(p.steps) // Close reports any error
	for _, c := range p.codes {
		if len(c.stream) > 2<<10 {
			_ = compressed.Flush() // starts a Huffman table that fits this stream
		}
		_, _ = compressed.Write(c.stream)
	}
	err = errors.Join(err, compressed.Close())
	return out.Bytes(), err
}

// put appends the code for prefix and value.
func (p *packer) put(prefix []byte, form operand, kind byte, value []byte) {
	key := codeKey{length: len(prefix), operand: form, kind: kind}
	copy(key.prefix[:], prefix)
	c := p.known[key]
	if c == nil {
		c = &code{Prefix: []int{}, Operand: form, index: byte(len(p.codes))}
		for _, b := range prefix {
			c.Prefix = append(c.Prefix, int(b))
		}
		p.known[key], p.codes = c, append(p.codes, c)
	}
	p.steps = append(p.steps, c.index)
	if form != none {
		p.values = append(p.values, value)
	}
}

func (p *packer) fillStreams() {
	for _, step := range p.steps {
		if c := p.codes[step]; c.Operand != none {
			c.add(p.values[0])
			p.values = p.values[1:]
		}
	}
}

func (c *code) add(value []byte) {
	switch c.Operand {
	case nearby:
		for i, b := range value {
			c.stream, c.last[i] = append(c.stream, b-c.last[i]), b
		}
	case literal:
		c.stream = binary.LittleEndian.AppendUint32(c.stream, uint32(len(value)))
		fallthrough
	default:
		c.stream = append(c.stream, value...)
	}
	c.Length = len(c.stream)
}
