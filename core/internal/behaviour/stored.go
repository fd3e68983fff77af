package behaviour

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A model is one side, with what all its signatures share.
type model struct {
	opened       *core.Model
	ctx          context.Context
	side         int
	family       Family
	graph        *graph.Graph
	list         *weights.List
	links        *link.Table
	effects      *inline.Effects
	assets       map[string]string // the file that each node is fed the path of
	rules        map[string]*opRules
	leaves       map[*graph.Node]*Stored
	layers       *format.Layers // nil unless the family is Layers
	vocabularies map[*kerasconfig.Layer]*Stored
	opensModules bool
	loading      *loading // nil until it is needed
	room         int      // for the nodes and inputs that are still to be flattened
}

func newModel(ctx context.Context, opened *core.Model, side int) (m *model, err error) {
	const usesOfEach = 64
	meta := opened.Main()
	m = &model{
		opened: opened, layers: format.Of(opened).Layers, ctx: ctx, side: side, family: FamilyOf(opened), graph: meta.Graph, effects: inline.NewEffects(meta.Graph),
		vocabularies: map[*kerasconfig.Layer]*Stored{},
		assets:       map[string]string{}, rules: map[string]*opRules{}, leaves: map[*graph.Node]*Stored{}, room: inline.MaxGrowth + usesOfEach*meta.Graph.NodeCount(),
	}
	for _, asset := range meta.Assets {
		node, _ := graph.SplitTensorName(asset.Tensor)
		m.assets[node] = asset.Filename
	}
	m.list, err = opened.Weights(ctx)
	return m, err
}

// A Stored is a variable, a constant, a lookup table or the path of an asset.
type Stored struct {
	Name  string
	DType tensor.DType
	Shape tensor.Shape

	weight                  *weights.Weight // nil for a variable without values, and for a constant until it is asked for
	value                   graph.Constant
	place                   weights.Node
	owner                   *model
	slice                   *link.Slice
	isVariable, wasVariable bool
	isInFrozenGraph         bool
	isRef                   bool // a TF1 variable, which ops take without reading it
	isWritten               bool // by one of the signatures that are flattened so far

	file string                              // of an asset
	fill func() (table *entries, why string) // of a table

	isSampled bool
	sample    []byte // its first values; nil if they cannot be read, or are no numbers
	isWhole   bool   // the sample has every value
}

// Weight is the tensor with its values. It is nil for a variable that no file holds.
func (s *Stored) Weight() *weights.Weight {
	if s.weight != nil || s.isVariable {
		return s.weight
	}
	if at, found := s.owner.list.IndexOfNode(s.place); found {
		s.weight = &s.owner.list.All[at]
	} else {
		s.weight = &weights.Weight{
			Entry: &weights.Entry{Key: s.Name, DType: s.DType, Shape: s.Shape, Size: s.value.StoredSize()}, Name: s.Name, IsConstant: true,
			Storage: &weights.Storage{IsEncoded: true, Open: func(*weights.Entry) (tensor.Tensor, error) { return s.value.Tensor() }},
		}
	}
	return s.weight
}

func (m *model) constant(value graph.Constant, name string) *Stored {
	return &Stored{Name: name, DType: value.DType, Shape: value.Shape, value: value, owner: m}
}

// marker is a constant of the program's own.
func (m *model) marker(number int) *Stored {
	return &Stored{DType: tensor.Uint8, Shape: tensor.Shape{}, owner: m, isSampled: true, isWhole: true, sample: []byte{byte(number)}}
}

// leaf is what a node holds, or nil if it computes.
func (m *model) leaf(node *inline.Node) *Stored {
	stored, body := node.Stored(), node.Frame.Body
	isTable := strings.Contains(stored.Op, "HashTable") && !m.graph.IsBuilt
	file := ""
	if body.Function == nil && !m.graph.IsBuilt {
		file = m.assets[stored.Name]
	}
	if node.Role != inline.Constant && node.Role != inline.Variable && !isTable && file == "" {
		return nil
	}
	s := m.leaves[stored]
	place := weights.Node{MetaGraph: slices.Index(m.opened.MetaGraphs, m.opened.Main()), Function: body.FunctionName(), Name: stored.Name}
	switch {
	case s != nil:
		return s
	case file != "":
		s = &Stored{Name: file, file: file, owner: m}
	case isTable:
		s = &Stored{Name: stored.Name, fill: func() (*entries, string) { return m.readTable(stored) }}
	case node.Role == inline.Constant && (m.family == TensorFlow || m.graph.IsBuilt):
		s = m.constant(stored.Attr("value").Constant(), stored.Name)
		s.place, s.isInFrozenGraph = place, m.list.InConstants
		if isInModule(body) && len(s.Shape) > 0 {
			s.Weight() // only that has the values
		}
	default:
		s = m.variable(node, place)
	}
	m.leaves[stored] = s
	return s
}

func (m *model) variable(node *inline.Node, place weights.Node) *Stored {
	stored := node.Stored()
	s := &Stored{Name: stored.Name, DType: stored.Attr("dtype").DType(), Shape: stored.Attr("shape").Shape(), owner: m, isVariable: true, isRef: stored.Op != "VarHandleOp"}
	if m.family != TensorFlow {
		if at, found := m.list.IndexOfNode(place); found {
			s.weight = &m.list.All[at]
		} else if node.Role == inline.Constant { // TensorFlow.js keeps most constants in its shards, but not all
			return m.constant(stored.Attr("value").Constant(), stored.Name)
		} else if m.family == Lite { // the state of a recurrent op, which starts at zero
			s.isVariable, s.isSampled, s.isWhole = false, true, true
		}
	} else if variable := m.variables().At(node); variable != nil {
		s.Name, s.weight, s.slice = variable.Name, m.list.Key(variable.Key), variable.Slice
	}
	if w := s.weight; w != nil {
		s.Name, s.DType, s.Shape = NameOf(w), w.DType.Base(), w.Shape
	} else if s.DType == tensor.String && len(m.assets) > 0 {
		s.file = m.load().paths[stored]
	}
	return s
}

func (m *model) variables() *link.Table {
	if m.links == nil {
		if m.links, _ = format.Of(m.opened).Variables(m.ctx, m.opened.Main()); m.links == nil { // the comparison ends with the context
			m.links = link.OfWeights(m.list, nil)
		}
	}
	return m.links
}

// NameOf prefers the variable's own name even if several have it, since a numbered key says less.
func NameOf(w *weights.Weight) string {
	if stem(w.Variable) == "Variable" {
		return w.Name
	}
	return cmp.Or(w.Variable, w.Name)
}

func (s *Stored) isTensor() bool { return s.fill == nil && s.file == "" }

// isWeight tells what training sets from what the code does. In a frozen graph, both are constants.
func (s *Stored) isWeight() bool {
	const fewValues = 16
	isReal := weights.IsWeightType(s.DType) || s.weight != nil && s.weight.Quantization != nil
	count, _ := s.Shape.Elements()
	if s.isVariable {
		return isReal && (s.weight == nil || s.weight.Role != weights.Graph)
	}
	return isReal && (s.wasVariable || s.isInFrozenGraph && count > fewValues)
}

func (s *Stored) open() (tensor.Tensor, error) {
	if s.weight != nil {
		return s.weight.Tensor()
	}
	return s.value.Tensor()
}

// read takes the sample. Whatever cannot be read is compared in full later, which says why not.
func (s *Stored) read() {
	const sampleSize = 256
	if s.isSampled || !s.isTensor() || s.isVariable && s.weight == nil {
		return
	}
	s.isSampled = true
	values, err := s.open()
	size, isKnown := s.Shape.Bytes(s.DType)
	if err != nil || values.Data == nil || !isKnown {
		return
	}
	if sample := make([]byte, min(size, sampleSize)); len(sample) == 0 || tensor.ReadFull(values.Data, sample, 0) == nil {
		s.sample, s.isWhole = sample, size <= sampleSize
	}
}

func (s *Stored) shapeHash() uint64 {
	hash := mix(3, uint64(s.DType))
	for _, size := range s.Shape {
		hash = mix(hash, uint64(size)+1)
	}
	return hash
}

func (s *Stored) hash() uint64 {
	s.read()
	if !s.isTensor() {
		return 5
	}
	return mixText(s.shapeHash(), string(s.sample))
}

// isInteger reports whether it is a scalar of that value. It may be nil.
func (s *Stored) isInteger(value int64) bool {
	if s == nil || s.isVariable || len(s.Shape) > 0 || s.DType.Class() != tensor.ClassSigned {
		return false
	}
	values := s.values(1)
	return len(values) == 1 && values[0].Int() == value
}

// values is nil unless it can be read and has at most so many.
func (s *Stored) values(limit int64) []tensor.Value {
	const maxText = 1 << 16
	count, isKnown := s.Shape.Elements()
	if !isKnown || count > limit || s.isVariable && s.weight == nil {
		return nil
	}
	opened, err := s.open()
	if err != nil {
		return nil
	}
	values, err := opened.Values(0, int(count), maxText)
	isCut := func(v tensor.Value) bool { _, size := v.Text(); return s.DType == tensor.String && size > maxText }
	if err != nil || slices.ContainsFunc(values, isCut) {
		return nil
	}
	return append([]tensor.Value{}, values...)
}
