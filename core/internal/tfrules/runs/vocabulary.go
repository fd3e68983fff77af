package runs

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"strconv"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// The values of key_index and value_index that are no column.
const (
	wholeLine  = -2
	lineNumber = -1
)

// A Vocabulary says how an InitializeTableFromTextFile node reads its file.
type Vocabulary struct {
	key, value int64
	size       int64 // the lines that are read, or -1 for all
	delimiter  string
	offset     int64 // of the first line's number
}

// VocabularyOf reads a node's attributes.
func VocabularyOf(g *graph.Graph, node *graph.Node) Vocabulary {
	return Vocabulary{node.Attr("key_index").Int(), node.Attr("value_index").Int(), g.AttrOf(node, "vocab_size").Int(), g.AttrOf(node, "delimiter").Text(), node.Attr("offset").Int()}
}

// Check says why TensorFlow would refuse the file, and what to do. The problem is "" if it would not.
func (v Vocabulary) Check(ctx context.Context, file io.Reader) (problem, advice string, err error) {
	type entry struct {
		value uint64
		line  int64
	}
	// Hashes stand for the words, so that a vocabulary of millions takes little memory.
	seed, entries, meter := maphash.MakeSeed(), map[uint64]entry{}, progress.Start(ctx, "Checking a vocabulary", 0)
	lines, count := bufio.NewScanner(file), int64(0)
	for lines.Buffer(nil, math.MaxInt32); count != v.size && lines.Scan(); {
		count++
		line := lines.Bytes()
		if len(line) == 0 {
			return "Line " + plain.Number(count) + " is empty.", "Remove that line, or put a word of its own there to keep the numbers of the later ones.", nil
		}
		key, hasKey := v.part(line, v.key, count)
		value, hasValue := v.part(line, v.value, count)
		if !hasKey || !hasValue {
			return fmt.Sprintf("Line %s has fewer than %d columns.", plain.Number(count), max(v.key, v.value)+1), "Separate its columns with " + strconv.Quote(v.delimiter) + ".", nil
		}
		if v.key != lineNumber {
			hash, next := maphash.Bytes(seed, key), entry{maphash.Bytes(seed, value), count}
			if first, found := entries[hash]; found && first.value != next.value {
				const maxShown = 60
				shown := tfrules.Quote(string(bytes.ToValidUTF8(key[:min(len(key), maxShown)], nil)))
				return fmt.Sprintf("The key %s is on lines %s and %s, with different values.", shown, plain.Number(first.line), plain.Number(count)), "Remove or rename one of the two.", nil
			}
			entries[hash] = next
		}
		if err := meter.Tick(); err != nil {
			return "", "", err
		}
	}
	const copyAgain = "Copy the file again from the original export."
	switch {
	case lines.Err() != nil:
	case count == 0 && v.size != 0:
		return "The file is empty.", copyAgain, nil
	case count < v.size:
		return fmt.Sprintf("The table is to have %s, but the file has only %s.", plain.Count(v.size, "line"), plain.Number(count)), copyAgain, nil
	}
	return "", "", lines.Err()
}

// Entry is the key and the value that a line gives, whose number starts at 0. It is not ok if the line is not read.
func (v Vocabulary) Entry(line []byte, number int64) (key, value string, ok bool) {
	first, _ := v.part(line, v.key, number+v.offset)
	second, _ := v.part(line, v.value, number+v.offset)
	return string(first), string(second), v.size < 0 || number < v.size
}

func (v Vocabulary) part(line []byte, index, number int64) ([]byte, bool) {
	switch {
	case index == lineNumber:
		return strconv.AppendInt(nil, number, 10), true
	case index <= wholeLine || len(v.delimiter) != 1:
		return line, true
	}
	for column := range bytes.SplitSeq(line, []byte(v.delimiter)) {
		if index--; index < 0 {
			return column, true
		}
	}
	return nil, false
}
