package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// NumPy pads every string to the longest, so one long string among many short ones can make a
// small tensor huge. Padding past this many bytes is refused.
const maxPadding = 4 << 30

// NPY writes one tensor as NumPy's .npy. Strings become fixed-width bytes, which need no pickle.
func NPY(ctx context.Context, w io.Writer, item Item) ([]Note, error) {
	var j job
	if len(j.keep([]Item{item}, NumPyChange)) == 0 {
		return nil, fmt.Errorf("%s is a %s tensor, which NumPy cannot hold", item.Name, item.DType)
	}
	j.meter = progress.Start(ctx, "Exporting", work(item))
	buffered := bufio.NewWriter(w)
	if err := j.writeNPY(buffered, item); err != nil {
		return nil, err
	}
	return j.notes, buffered.Flush()
}

// NumPyChange says what NPY and NPZ make of a type, or is "" if they keep it. It is for this module only.
func NumPyChange(dtype tensor.DType) string {
	if dtype.Class() == tensor.ClassOpaque {
		return leftOut(dtype)
	}
	return widenedTo(dtype, dtype.Plain())
}

var numpyKinds = map[tensor.Class]string{
	tensor.ClassBool: "b", tensor.ClassSigned: "i", tensor.ClassUnsigned: "u", tensor.ClassFloat: "f", tensor.ClassComplex: "c",
}

func (j *job) writeNPY(w io.Writer, item Item) error {
	values, err := item.Open()
	if err != nil {
		return err
	}
	if values.Strings != nil {
		return j.writeStrings(w, item, values)
	}
	values = values.Plain()
	order := "<"
	if values.DType.Size() == 1 {
		order = "|"
	}
	descr := order + numpyKinds[values.DType.Class()] + strconv.Itoa(values.DType.Size())
	if _, err := w.Write(npyHeader(descr, values.Shape)); err != nil {
		return err
	}
	return j.copyNumbers(w, item, values)
}

func npyHeader(descr string, shape tensor.Shape) []byte {
	sizes := strings.Trim(shape.String(), "[]")
	if len(shape) == 1 {
		sizes += ","
	}
	fields := "{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + sizes + "), }"
	const alignment = 64
	magic, lengthSize := "\x93NUMPY\x01\x00", 2
	if len(fields) > math.MaxUint16-alignment {
		magic, lengthSize = "\x93NUMPY\x02\x00", 4
	}
	fields += strings.Repeat(" ", alignment-1-(len(magic)+lengthSize+len(fields))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(fields)))
	return append(header[:len(magic)+lengthSize], fields...)
}

func (j *job) writeStrings(w io.Writer, item Item, values tensor.Tensor) error {
	width, err := j.longestString(item, values)
	if err != nil {
		return err
	}
	if _, err := w.Write(npyHeader("|S"+strconv.FormatInt(width, 10), values.Shape)); err != nil {
		return err
	}
	endsInZero, cell, buffered := false, make([]byte, width), bufio.NewWriterSize(w, int(min(chunkSize, width*values.Len())))
	err = values.EachString(values.Len(), func(_ int64, text string) error {
		endsInZero = endsInZero || strings.HasSuffix(text, "\x00")
		clear(cell[copy(cell, text):])
		if _, err := buffered.Write(cell); err != nil {
			return err
		}
		return j.meter.Tick()
	})
	if endsInZero {
		j.note(item, "NumPy hides the zero bytes that end a string")
	}
	return cmp.Or(err, buffered.Flush())
}

func (j *job) longestString(item Item, values tensor.Tensor) (int64, error) {
	const batchLen = 16 << 10
	longest, total := int64(1), 0.0
	for first := int64(0); first < values.Len(); first += batchLen {
		batch, err := values.Values(first, batchLen, 0)
		if err != nil {
			return 0, err
		}
		for _, value := range batch {
			_, size := value.Text()
			longest, total = max(longest, size), total+float64(size)
		}
		if float64(longest)*float64(first+int64(len(batch)))-total > maxPadding || longest > math.MaxInt32 {
			return 0, fmt.Errorf("%s is too uneven for NumPy, which would pad each of its %d strings to %d bytes; export a slice of it", item.Name, values.Len(), longest)
		}
		if err := j.meter.Add(0); err != nil {
			return 0, err
		}
	}
	return longest, nil
}
