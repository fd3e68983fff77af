package tflite

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/flatbuffer"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A model is the tables of one file.
type model struct {
	*format.Contents
	reader *flatbuffer.Reader

	description string
	buffers     []flatbuffer.Range
	subgraphs   []*subgraph
	signatures  []*signature
	entries     []metadataEntry
	metadata

	signatureOf map[*savedmodel.Signature]*signature
}

type subgraph struct {
	name            string
	index           int
	tensors         []*value
	inputs, outputs []int64
	operators       []*operator
}

// A value is a tensor of a subgraph: a constant, a state, or what an operator computes.
type value struct {
	name, key    string
	dtype        tensor.DType
	shape        tensor.Shape // with 1 for each unknown size
	declared     tensor.Shape // with -1 for those
	data         flatbuffer.Range
	quantization *tensor.Quantization // as stored
	sparsity     *sparsity

	isState, isExternal, hasOtherScales bool

	startsLoop bool // is the first value of something that a loop changes, such as an RNN's zero state

	producer *operator
	reader   *operator // the first
	position int       // among that one's inputs

	title string        // of a constant, for people
	node  *weights.Node // likewise
}

func (v *value) isConstant() bool { return v.data.Size > 0 }

type operator struct {
	opCode
	inputs, outputs []int64 // -1 for an input that is left out
	options         []option
	flexNode        []byte // the NodeDef of a Flex op

	name string // of its node
	node *weights.Node
}

type opCode struct {
	op       string
	isCustom bool
	version  int64
}

type signature struct {
	key             string
	subgraph        *subgraph
	inputs, outputs map[string]*value
	isImplied       bool
}

type metadataEntry struct {
	name string
	data flatbuffer.Range
}

var dtypes = []tensor.DType{
	tensor.Float32, tensor.Float16, tensor.Int32, tensor.Uint8, tensor.Int64, tensor.String, tensor.Bool, tensor.Int16, tensor.Complex64,
	tensor.Int8, tensor.Float64, tensor.Complex128, tensor.Uint64, tensor.Resource, tensor.Variant, tensor.Uint32, tensor.Uint16,
	tensor.Int4, tensor.Bfloat16, tensor.Int2, tensor.Uint4, tensor.Float8E4M3FN, tensor.Float8E5M2,
}

const maxRank = 64

// A decoder reads the tables. The numbers of their fields are those of LiteRT's schema.
type decoder struct {
	*model
	codes []opCode
	meter *progress.Meter
}

func decode(ctx context.Context, file *files.File) (*model, error) {
	d := decoder{model: &model{reader: flatbuffer.New(file)}, meter: progress.Start(ctx, "Reading the graph", 0)}
	root := d.reader.Root()
	for code := range root.Tables(1) {
		d.codes = append(d.codes, decodeOpCode(code))
	}
	for buffer := range root.Tables(4) {
		d.buffers = append(d.buffers, insideOrOutside(buffer, 0, 1))
	}
	for stored := range root.Tables(2) {
		if err := d.addSubgraph(stored); err != nil {
			return nil, err
		}
	}
	if len(d.subgraphs) == 0 {
		d.reader.Fail(root.At, "it has no subgraph")
	}
	for entry := range root.Tables(6) {
		d.entries = append(d.entries, metadataEntry{entry.Text(0), item(d, d.buffers, entry, 1, "buffer")})
	}
	d.description = root.Text(3)
	d.giveKeys()
	d.markLoopStarts()
	d.addSignatures(root)
	return d.model, d.reader.Err()
}

// item is the one of a list that a field counts to.
func item[T any](d decoder, list []T, from flatbuffer.Table, field int, what string) (found T) {
	if index := from.Uint(field, 4); index < uint64(len(list)) {
		return list[index]
	}
	d.reader.Fail(from.At, fmt.Sprintf("a table refers to %s %d, and there are only %d", what, from.Uint(field, 4), len(list)))
	return found
}

// insideOrOutside finds bytes that are either a vector, or an offset and a size after the flatbuffer.
func insideOrOutside(table flatbuffer.Table, vectorField, offsetField int) flatbuffer.Range {
	const pastAnyFile = 1 << 60
	if offset := table.Uint(offsetField, 8); offset > 1 {
		return flatbuffer.Range{Offset: int64(min(offset, pastAnyFile)), Size: int64(min(table.Uint(offsetField+1, 8), pastAnyFile))}
	}
	return table.Vector(vectorField, 1)
}

func decodeOpCode(stored flatbuffer.Table) opCode {
	code := opCode{op: enumBuiltinOperator.name(max(stored.Int(0, 1), stored.Int(3, 4))), version: 1}
	if code.op == "CUSTOM" {
		code.op, code.isCustom = cmp.Or(clip(stored.Text(1), maxName), code.op), true
	}
	if stored.Has(2) {
		code.version = stored.Int(2, 4)
	}
	return code
}

func (d decoder) addSubgraph(stored flatbuffer.Table) error {
	g := &subgraph{name: stored.Text(4), index: len(d.subgraphs)}
	d.subgraphs = append(d.subgraphs, g)
	for table := range stored.Tables(0) {
		if g.tensors = append(g.tensors, d.decodeValue(table)); d.meter.Tick() != nil {
			break
		}
	}
	g.inputs, g.outputs = d.indexes(g, stored, 1, 0), d.indexes(g, stored, 2, 0)
	for table := range stored.Tables(3) {
		op := &operator{opCode: item(d, d.codes, table, 0, "operator code"), inputs: d.indexes(g, table, 1, -1), outputs: d.indexes(g, table, 2, -1)}
		d.decodeOptions(op, table)
		for position, input := range g.values(op.inputs) {
			if input.reader == nil {
				input.reader, input.position = op, position
			}
		}
		for _, output := range g.values(op.outputs) {
			output.producer = cmp.Or(output.producer, op)
		}
		if g.operators = append(g.operators, op); d.meter.Tick() != nil {
			break
		}
	}
	return d.meter.Add(0)
}

// values yields the tensors at some indexes, with their positions, but none that is left out.
func (g *subgraph) values(indexes []int64) iter.Seq2[int, *value] {
	return func(yield func(int, *value) bool) {
		for position, index := range indexes {
			if index >= 0 && !yield(position, g.tensors[index]) {
				return
			}
		}
	}
}

func (d decoder) indexes(g *subgraph, from flatbuffer.Table, field int, least int64) []int64 {
	indexes := from.Ints(field, 4)
	for _, index := range indexes {
		if index < least || index >= int64(len(g.tensors)) {
			d.reader.Fail(from.At, fmt.Sprintf("a table refers to tensor %d, and subgraph %d has only %d", index, g.index, len(g.tensors)))
			return nil
		}
	}
	return indexes
}

func (d decoder) decodeValue(stored flatbuffer.Table) *value {
	v := &value{name: stored.Text(3), shape: stored.Ints(0, 4), declared: stored.Ints(7, 4), isState: stored.Uint(5, 1) != 0, isExternal: stored.Uint(10, 4) != 0}
	if len(v.declared) == 0 {
		v.declared = v.shape
	}
	if max(len(v.shape), len(v.declared)) > maxRank {
		d.reader.Fail(stored.At, fmt.Sprintf("a tensor has more than %d axes", maxRank))
	}
	if number := stored.Uint(1, 1); number < uint64(len(dtypes)) {
		v.dtype = dtypes[number]
	}
	if stored.Has(2) || len(d.buffers) > 0 {
		v.data = item(d, d.buffers, stored, 2, "buffer")
	}
	scaling := stored.Table(4)
	if scales := scaling.Floats(2); len(scales) > 0 {
		v.quantization = &tensor.Quantization{Scales: scales, ZeroPoints: scaling.Ints(3, 8), Axis: int(scaling.Int(6, 4))}
	}
	v.hasOtherScales = scaling.Uint(4, 1) != 0
	if table := stored.Table(6); table.Exists() {
		v.sparsity = decodeSparsity(table)
	}
	return v
}

// scaling is the quantization as a runtime applies it. It is nil if the stored one does not fit the tensor.
func (v *value) scaling() *tensor.Quantization {
	if class := v.dtype.Class(); v.quantization == nil || v.hasOtherScales || class != tensor.ClassSigned && class != tensor.ClassUnsigned {
		return nil
	}
	applied := *v.quantization
	if len(applied.Scales) == 1 || len(v.shape) == 1 { // some biases have the axis of their kernel
		applied.Axis = 0
	}
	if len(applied.Scales) > 1 && (applied.Axis < 0 || applied.Axis >= len(v.shape) || v.shape[applied.Axis] != int64(len(applied.Scales))) {
		return nil
	}
	return &applied
}

func (d decoder) giveKeys() {
	uses := map[string]int{}
	for v := range d.allValues() {
		uses[v.name]++
	}
	for _, g := range d.subgraphs {
		for i, v := range g.tensors {
			if v.key = v.name; v.name == "" || uses[v.name] > 1 {
				v.key = fmt.Sprintf("%s#%d.%d", v.name, g.index, i)
			}
		}
	}
}

func (m *model) allValues() iter.Seq[*value] {
	return func(yield func(*value) bool) {
		for _, g := range m.subgraphs {
			for _, v := range g.tensors {
				if !yield(v) {
					return
				}
			}
		}
	}
}

func (m *model) allOperators() iter.Seq2[*subgraph, *operator] {
	return func(yield func(*subgraph, *operator) bool) {
		for _, g := range m.subgraphs {
			for _, op := range g.operators {
				if !yield(g, op) {
					return
				}
			}
		}
	}
}

func (d decoder) addSignatures(root flatbuffer.Table) {
	for stored := range root.Tables(7) {
		g := item(d, d.subgraphs, stored, 4, "subgraph")
		if g == nil {
			return
		}
		ports := func(field int) map[string]*value {
			byKey := map[string]*value{}
			for port := range stored.Tables(field) {
				byKey[port.Text(0)] = item(d, g.tensors, port, 1, "tensor")
			}
			return byKey
		}
		d.signatures = append(d.signatures, &signature{stored.Text(2), g, ports(0), ports(1), false})
	}
	if len(d.signatures) > 0 || d.reader.Err() != nil {
		return
	}
	g := d.subgraphs[0]
	ports := func(indexes []int64) map[string]*value {
		byKey := map[string]*value{}
		for _, v := range g.values(indexes) {
			byKey[v.key] = v
		}
		return byKey
	}
	d.signatures = []*signature{{"serving_default", g, ports(g.inputs), ports(g.outputs), true}}
}

// maxName bounds the text that is repeated at each use of an op or a tensor.
const maxName = 200

func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}
