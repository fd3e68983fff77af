package query

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/progress"
)

// A TextIndex finds the items of a long list that contain some words, in any letter case.
// The items lie end to end in one text, so that a search is one pass over memory.
type TextIndex struct {
	Preferred []bool // by item, those that Best puts before their equals; may be nil

	text   []byte
	starts []int32 // of each item, and the end of the last
}

// NewTextIndex indexes count items. For each, fields appends its texts to the given list.
func NewTextIndex(ctx context.Context, count int, fields func(item int, to []string) []string) (*TextIndex, error) {
	index := &TextIndex{starts: make([]int32, 1, count+1)}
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
func (x *TextIndex) Match(typed string) []int32 {
	var words [][]byte
	for _, word := range Words(typed) {
		words = append(words, []byte(word))
	}
	var matches []int32
	for item := range int32(len(x.starts) - 1) {
		text := x.text[x.starts[item]:x.starts[item+1]]
		if !slices.ContainsFunc(words, func(word []byte) bool { return !bytes.Contains(text, word) }) {
			matches = append(matches, item)
		}
	}
	return matches
}

// Best returns the first few matches, one whose first field is just what was typed, then the
// preferred ones and the others, of each those first that have a field which ends in it.
func (x *TextIndex) Best(typed string, limit int) (best []int32, total int) {
	matches := x.Match(typed)
	end := []byte(strings.ToLower(strings.TrimSpace(typed)) + "\n")
	var ranks [5][]int32
	for _, item := range matches {
		text, rank := x.text[x.starts[item]:x.starts[item+1]], 4
		if x.Preferred == nil || x.Preferred[item] {
			rank = 2
		}
		if bytes.HasPrefix(text, end) {
			rank = 0
		} else if len(ranks[rank-1]) < limit && bytes.Contains(text, end) {
			rank--
		}
		if len(ranks[rank]) < limit {
			ranks[rank] = append(ranks[rank], item)
		}
	}
	best = slices.Concat(ranks[:]...)
	return best[:min(len(best), limit)], len(matches)
}
