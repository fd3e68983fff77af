// Package export writes tensors in the formats that other tools read: .npy, .npz and .safetensors.
// Every format is streamed, so a tensor may be larger than memory.
package export

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const chunkSize = 1 << 20

// A Note tells the user that some tensors were changed or left out to fit the format.
type Note struct {
	Text  string   // such as "bfloat16 is written as float32, which holds every value"
	Names []string // of the items
}

func (n Note) String() string {
	if len(n.Names) > 1 {
		return fmt.Sprintf("%s: %s and %d more", n.Text, n.Names[0], len(n.Names)-1)
	}
	return n.Text + ": " + n.Names[0]
}

// ErrNothing is returned if the format can hold none of the items.
var ErrNothing = errors.New("there is no tensor that this format can hold")

// A job is the state of one export.
type job struct {
	meter  *progress.Meter
	buffer []byte
	held   []byte // room for a member of an .npz
	notes  []Note
}

func (j *job) note(item Item, text string) {
	i := slices.IndexFunc(j.notes, func(n Note) bool { return n.Text == text })
	if i < 0 {
		i, j.notes = len(j.notes), append(j.notes, Note{Text: text})
	}
	j.notes[i].Names = append(j.notes[i].Names, item.Name)
}

func leftOut(dtype tensor.DType) string {
	return dtype.String() + " tensors are left out, since the format has no such type"
}

func widenedTo(stored, written tensor.DType) string {
	if stored.Base() == written {
		return ""
	}
	return fmt.Sprintf("%s is written as %s, which holds every value", stored.Base(), written)
}

// keep notes what the format makes of each item's type, and returns those that it does not leave out.
func (j *job) keep(items []Item, change func(tensor.DType) string) (kept []Item) {
	for _, item := range items {
		text := change(item.DType)
		if text != "" {
			j.note(item, text)
		}
		if text == "" || text != leftOut(item.DType) {
			kept = append(kept, item)
		}
	}
	return kept
}

// work is what an item counts for on the meter: its bytes as stored, or its number of strings.
func work(items ...Item) (total int64) {
	for _, item := range items {
		count, _ := item.Shape.Elements()
		total += count * int64(max(1, item.DType.Size()))
	}
	return total
}

// copyNumbers writes the elements of values, which may be a widened view of the item.
func (j *job) copyNumbers(w io.Writer, item Item, values tensor.Tensor) error {
	size, ok := values.Shape.Bytes(values.DType)
	if !ok || values.Data == nil {
		return fmt.Errorf("%s: %w", item.Name, tensor.ErrOpaque)
	}
	for offset := int64(0); offset < size; offset += chunkSize {
		n := int(min(chunkSize, size-offset))
		j.buffer = slices.Grow(j.buffer[:0], n)[:n]
		if err := tensor.ReadFull(values.Data, j.buffer, offset); err != nil {
			return err
		}
		if _, err := w.Write(j.buffer); err != nil {
			return err
		}
		if err := j.meter.Add(int64(n / values.DType.Size() * item.DType.Size())); err != nil {
			return err
		}
	}
	return nil
}
