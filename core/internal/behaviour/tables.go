package behaviour

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/runs"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// entries is what a lookup table holds, as text.
type entries struct {
	keys, values []string
	file         string // the asset that they come from, if any
}

func (e *entries) add(key, value string) {
	e.keys, e.values = append(e.keys, key), append(e.values, value)
}

// A loading is what a loader runs before any signature: it fills the tables, and keeps the paths of assets.
type loading struct {
	flat    *inline.Graph
	bypass  *inline.Bypass
	fillers map[any][]int32        // by tableKey
	paths   map[*graph.Node]string // of the variables that hold one
}

func tableKey(table *graph.Node) any {
	if name := table.Attr("shared_name").Text(); name != "" {
		return name
	}
	return table
}

func fillsTable(op string) bool {
	return strings.HasPrefix(op, "LookupTableImport") || strings.HasPrefix(op, "InitializeTable")
}

func (m *model) load() *loading {
	if m.loading != nil {
		return m.loading
	}
	meta, request := m.opened.Main(), inline.Request{Body: &m.graph.Body}
	names := runs.Load(meta).Fetches
	for i := range m.graph.Nodes { // whoever runs a bare graph runs these
		if fillsTable(m.graph.Nodes[i].Op) && len(runs.InitOp(meta)) == 0 {
			names = append(names, m.graph.Nodes[i].Name)
		}
	}
	for _, name := range names {
		node, _ := graph.SplitTensorName(name)
		request.Roots = append(request.Roots, "^"+node)
	}
	l := &loading{fillers: map[any][]int32{}, paths: map[*graph.Node]string{}}
	m.loading = l
	flat, err := inline.Expand(m.ctx, request)
	if err != nil { // the comparison ends with the context
		return l
	}
	l.flat, l.bypass = flat, flat.Bypass(func(id int32) bool {
		node := &flat.Nodes[id]
		return node.Role == inline.Passes || node.Role == inline.Reads || node.Op() == "Cast" && node.Stored().Attr("DstT").DType() == tensor.Int64 && node.Stored().Attr("SrcT").DType() == tensor.Int32
	})
	for id := range int32(len(flat.Nodes)) {
		op := flat.Nodes[id].Op()
		if !fillsTable(op) && op != "AssignVariableOp" {
			continue
		}
		switch target, value := l.operand(id, 0).Stored(), l.operand(id, 1).Stored(); {
		case target == nil || value == nil:
		case fillsTable(op):
			l.fillers[tableKey(target)] = append(l.fillers[tableKey(target)], id)
		default:
			l.paths[target] = cmp.Or(m.assets[value.Name], l.paths[target])
		}
	}
	return l
}

func (l *loading) source(id int32, position int) inline.Input {
	if id < 0 || position >= len(l.flat.InputsOf(id)) || l.flat.InputsOf(id)[position].Control {
		return inline.Dangling
	}
	return l.bypass.Source(l.flat.InputsOf(id)[position])
}

func (l *loading) operand(id int32, position int) *inline.Node {
	if source := l.source(id, position); source.Node >= 0 {
		return &l.flat.Nodes[source.Node]
	}
	return &inline.Node{Kind: inline.Start}
}

func (m *model) readTable(table *graph.Node) (found *entries, doubt string) {
	l := m.load()
	fillers, doubt := l.fillers[tableKey(table)], "the table "+table.Name+", whose contents cannot be read"
	if len(fillers) != 1 {
		return nil, doubt
	}
	id := fillers[0]
	if filler := l.flat.Nodes[id].Stored(); strings.HasPrefix(filler.Op, "InitializeTableFromTextFile") {
		path := l.operand(id, 1).Stored()
		if file := cmp.Or(l.paths[path], m.assets[path.Name]); file != "" {
			return m.readLines(file, runs.VocabularyOf(m.graph, filler).Entry)
		}
		return nil, doubt
	}
	keys, hasKeys := m.column(id, 1)
	values, hasValues := m.column(id, 2)
	if counter := l.source(id, 2).Node; hasKeys && l.operand(id, 2).Op() == "Range" && m.isInteger(counter, 0, 0) && m.isInteger(counter, 2, 1) {
		for hasValues = true; len(values) < len(keys); {
			values = append(values, strconv.Itoa(len(values)))
		}
	}
	if !hasKeys || !hasValues || len(keys) == 0 && len(values) > 0 || len(values) < len(keys) {
		return nil, doubt
	}
	for i, width := 0, len(values)/max(1, len(keys)); width > 1 && i < len(keys); i++ {
		values[i] = strings.Join(values[i*width:(i+1)*width], " ")
	}
	return &entries{keys: keys, values: values[:len(keys)]}, ""
}

func (m *model) isInteger(id int32, position int, value int64) bool {
	node := m.loading.operand(id, position)
	return node.Kind == inline.Op && m.leaf(node).isInteger(value)
}

// column reads an operand of a loader's op that is a constant, a variable or a key of the checkpoint.
func (m *model) column(id int32, position int) (texts []string, ok bool) {
	const batch, maxEntries = 4096, 1 << 25
	var s *Stored
	switch source, node := m.loading.source(id, position), m.loading.operand(id, position); {
	case node.Op() == "RestoreV2" && m.loading.operand(source.Node, 1).Role == inline.Constant:
		if keys, _ := m.column(source.Node, 1); source.Output >= 0 && int(source.Output) < len(keys) {
			s = &Stored{weight: m.list.Key(keys[source.Output]), isVariable: true}
		}
	case node.Kind == inline.Op:
		s = m.leaf(node)
	}
	if s == nil || !s.isTensor() || s.isVariable && s.weight == nil {
		return nil, false
	}
	values, err := s.open()
	if err != nil || values.Len() > min(maxEntries, values.StoredLen()+batch) {
		return nil, false
	}
	if values.DType == tensor.String {
		err = values.EachString(values.Len(), func(_ int64, text string) error {
			texts = append(texts, text)
			return nil
		})
		return texts, err == nil
	}
	for first := int64(0); first < values.Len() && err == nil; first += batch {
		var numbers []tensor.Value
		numbers, err = values.Values(first, batch, 0)
		for _, number := range numbers {
			texts = append(texts, number.String())
		}
	}
	return texts, err == nil
}

// readLines reads an asset as a table. The entry of a line, which is numbered from 0, is not ok if the line is left out.
func (m *model) readLines(file string, entryOf func(line []byte, number int64) (key, value string, ok bool)) (table *entries, doubt string) {
	table = &entries{file: file}
	err := format.Of(m.opened).ReadAsset(file, func(text *io.SectionReader) error {
		lines, meter := bufio.NewScanner(text), progress.Start(m.ctx, "Reading a vocabulary", 0)
		lines.Buffer(nil, math.MaxInt32)
		for number := int64(0); lines.Scan(); number++ {
			if key, value, ok := entryOf(lines.Bytes(), number); ok {
				table.add(key, value)
			}
			if err := meter.Tick(); err != nil {
				return err
			}
		}
		return lines.Err()
	})
	if err != nil {
		return nil, "the asset " + file + ", which cannot be read"
	}
	return table, ""
}

// maxRows bounds the entries or elements that a Change lists.
const maxRows = 200

// changeOfEntries words the keys that came, went or got another value. It is not ok if there are none.
func changeOfEntries(a, b *entries) (c Change, ok bool) {
	if slices.Equal(a.keys, b.keys) && slices.Equal(a.values, b.values) {
		return c, false
	}
	left := make(map[string]string, len(a.keys))
	for i, key := range slices.Backward(a.keys) { // of a repeated key, the first counts
		left[key] = a.values[i]
	}
	var came, went, moved []Row
	isSeen := make(map[string]bool, len(b.keys))
	for i, key := range b.keys {
		switch value, found := left[key]; {
		case isSeen[key]:
		case !found:
			came = append(came, Row{key, "", b.values[i]})
		case value != b.values[i]:
			moved = append(moved, Row{key, value, b.values[i]})
		}
		isSeen[key] = true
	}
	for i, key := range a.keys {
		if !isSeen[key] {
			went, isSeen[key] = append(went, Row{key, a.values[i], ""}), true
		}
	}
	const few = 8
	var parts []string
	for i, rows := range [][]Row{came, went, moved} {
		words := make([]string, len(rows))
		for at := range rows[:min(len(rows), maxRows)] {
			row := &rows[at]
			row.Label, row.A, row.B = strconv.Quote(clip(row.Label)), clip(row.A), clip(row.B)
			if words[at] = row.Label; i == 2 {
				words[at] += " (" + row.A + " → " + row.B + ")"
			}
		}
		if len(rows) > 0 {
			parts = append(parts, prose.Series(words, few)+[]string{" came", " went", " got another value"}[i])
			c.Rows, c.More = append(c.Rows, rows[:min(len(rows), maxRows)]...), c.More+max(0, len(rows)-maxRows)
		}
	}
	c.Kind, c.Subject, c.Detail = Table, "the table", strings.Join(parts, "; ")
	c.A, c.B = plain.Count(len(a.keys), "key"), plain.Count(len(b.keys), "key")
	return c, len(parts) > 0
}

// clip keeps a model's text short enough for a sentence.
func clip(text string) string {
	const maxBytes = 200
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
