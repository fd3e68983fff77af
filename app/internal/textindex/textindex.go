// Package textindex finds the items of a long list that contain some words, in any letter case.
package textindex

import (
	"context"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/progress"
)

// An Index has the items end to end in one text, so that a search is one pass over memory.
type Index struct {
	Preferred []bool // by item, those that Best puts before their equals; may be nil

	text   []byte
	starts []int32 // of each item, and the end of the last
}

// New indexes count items. For each, fields appends its texts to the given list.
func New(ctx context.Context, count int, fields func(item int, to []string) []string) (*Index, error) {
	index := &Index{starts: make([]int32, 1, count+1)}
	meter := progress.Start(ctx, "Indexing", int64(count))
	var texts []string
	for item := range count {
		if item == 1024 { // by now the size of the whole can be guessed
			index.text = slices.Grow(index.text, min(len(index.text)/item, 128)*count*9/8)
		}
		texts = fields(item, texts[:0])
		for _, text := range texts {
			index.text = append(appendLower(index.text, text), '\n')
		}
		index.starts = append(index.starts, int32(len(index.text)))
		if err := meter.Tick(); err != nil {
			return nil, err
		}
	}
	return index, nil
}

func appendLower(to []byte, text string) []byte {
	start := len(to)
	to = append(to, text...)
	for i, b := range to[start:] {
		if b >= utf8.RuneSelf {
			return append(to[:start], strings.ToLower(text)...)
		}
		if 'A' <= b && b <= 'Z' {
			to[start+i] = b + 'a' - 'A'
		}
	}
	return to
}

// Words splits what the user typed into the lower-case words that must all occur.
func Words(typed string) []string { return strings.Fields(strings.ToLower(typed)) }

// Match lists the items that contain every word of what was typed, in order.
func (x *Index) Match(typed string) []int32 { return slices.Collect(x.matches(typed)) }

// matches looks for the longest word in the whole text, which is much faster than trying item after item.
func (x *Index) matches(typed string) iter.Seq[int32] {
	words := Words(typed)
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	return func(yield func(int32) bool) {
		for item := int32(0); int(item) < len(x.starts)-1; item++ {
			if len(words) > 0 {
				ahead := find(x.text[x.starts[item]:], words[0])
				if ahead < 0 {
					return
				}
				for at := x.starts[item] + int32(ahead); x.starts[item+1] <= at; {
					item++
				}
			}
			if (len(words) < 2 || hasAll(x.item(item), words[1:])) && !yield(item) {
				return
			}
		}
	}
}

func (x *Index) item(item int32) []byte { return x.text[x.starts[item]:x.starts[item+1]] }

func hasAll(text []byte, words []string) bool {
	for _, word := range words {
		if find(text, word) < 0 {
			return false
		}
	}
	return true
}

// find is bytes.Index, which in WebAssembly tries one place at a time. This tries eight, by the
// word's first byte and its last.
func find(text []byte, word string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	last := len(word) - 1
	firsts, lasts := ones*uint64(word[0]), ones*uint64(word[last])
	at := 0
	for ; at+last+8 <= len(text); at += 8 {
		differing := (binary.LittleEndian.Uint64(text[at:]) ^ firsts) | (binary.LittleEndian.Uint64(text[at+last:]) ^ lasts)
		for zeros := (differing - ones) &^ differing & highs; zeros != 0; zeros &= zeros - 1 {
			if start := at + bits.TrailingZeros64(zeros)/8; text[start+last/2] == word[last/2] && string(text[start:start+len(word)]) == word {
				return start
			}
		}
	}
	for ; at+last < len(text); at++ {
		if text[at] == word[0] && string(text[at:at+len(word)]) == word {
			return at
		}
	}
	return -1
}

// Best returns the first few matches. A first field that is just what was typed beats a last part of
// any field that is, and that beats the rest. An item that is not preferred drops by more than one of these steps.
func (x *Index) Best(typed string, limit int) (best []int32, total int) {
	const whole, lastPart, anywhere, notPreferred = 0, 2, 4, 3
	end := strings.ToLower(strings.TrimSpace(typed)) + "\n"
	var ranks [anywhere + notPreferred + 1][]int32
	for item := range x.matches(typed) {
		total++
		text, rank := x.item(item), 0
		if x.Preferred != nil && !x.Preferred[item] {
			rank = notPreferred
		}
		switch {
		case len(text) >= len(end) && text[len(end)-1] == '\n' && string(text[:len(end)]) == end:
			rank += whole
		case len(ranks[rank+lastPart]) < limit && hasLastPart(text, end):
			rank += lastPart
		default:
			rank += anywhere
		}
		if len(ranks[rank]) < limit {
			ranks[rank] = append(ranks[rank], item)
		}
	}
	best = slices.Concat(ranks[:]...)
	return best[:min(len(best), limit)], total
}

func hasLastPart(text []byte, end string) bool {
	at := find(text, end)
	return at > 0 && (text[at-1] == '/' || text[at-1] == '\n')
}
