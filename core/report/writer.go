package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A writer streams nested JSON with one record to a line, which suits grep and diff.
// Keys are ignored inside lists. It keeps the first error, and writes nothing after it.
type writer struct {
	out     *bufio.Writer
	err     error
	closers []byte // of the open objects and lists
	isEmpty bool   // the innermost of them
	scratch bytes.Buffer
	encoder *json.Encoder
}

func newWriter(out io.Writer) *writer {
	w := &writer{out: bufio.NewWriterSize(out, 256<<10)}
	w.encoder = json.NewEncoder(&w.scratch)
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *writer) write(text string) {
	if w.err == nil {
		_, w.err = w.out.WriteString(text)
	}
}

func (w *writer) encode(value any) {
	w.scratch.Reset()
	w.fail(w.encoder.Encode(value))
	w.write(plain.JSON(string(bytes.TrimSuffix(w.scratch.Bytes(), []byte("\n")))))
}

func (w *writer) newLine() {
	w.write("\n")
	for range w.closers {
		w.write("  ")
	}
}

func (w *writer) startItem(key string) {
	if len(w.closers) == 0 {
		return
	}
	if !w.isEmpty {
		w.write(",")
	}
	w.isEmpty = false
	w.newLine()
	if w.closers[len(w.closers)-1] == '}' {
		w.encode(key)
		w.write(": ")
	}
}

func (w *writer) value(key string, value any) {
	w.startItem(key)
	w.encode(value)
}

func (w *writer) fields(fields []format.Field) {
	for _, field := range fields {
		w.value(field.Name, field.Value)
	}
}

// record writes a struct with some fields added, or put in place of its own.
func (w *writer) record(key string, record any, fields []format.Field) {
	var stored map[string]json.RawMessage
	encoded, err := json.Marshal(record)
	w.fail(cmp.Or(err, json.Unmarshal(encoded, &stored)))
	members := map[string]any{}
	for name, value := range stored {
		members[name] = value
	}
	for _, field := range fields {
		members[field.Name] = field.Value
	}
	w.value(key, members)
}

func (w *writer) object(key string, fill func()) { w.nest(key, "{}", fill) }

func (w *writer) list(key string, fill func()) { w.nest(key, "[]", fill) }

func (w *writer) nest(key, brackets string, fill func()) {
	w.startItem(key)
	w.write(brackets[:1])
	w.closers, w.isEmpty = append(w.closers, brackets[1]), true
	fill()
	if w.closers = w.closers[:len(w.closers)-1]; !w.isEmpty {
		w.newLine()
	}
	w.isEmpty = false
	w.write(brackets[1:])
}

func (w *writer) finish() error {
	if w.write("\n"); w.err != nil {
		return w.err
	}
	return w.out.Flush()
}
