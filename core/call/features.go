package call

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Feature is an entry of a tf.Example that the graph reads.
type Feature struct {
	Name     string
	Layout   Layout
	DType    tensor.DType
	Shape    tensor.Shape // of its values in one example, or in one step of a feature list
	Required bool
	Default  string // its first values, or the padding, spelled for people; "" if it has none
	InList   bool   // it is a feature list of a tf.SequenceExample
	Image    bool   // its strings are encoded images
}

// Layout says how many values a Feature takes, and what the graph makes of them.
type Layout string

// The layouts, with the classes of tf.io that ask for them.
const (
	FixedLength    Layout = "fixed length"    // FixedLenFeature
	Padded         Layout = "padded sequence" // FixedLenSequenceFeature
	VariableLength Layout = "variable length" // VarLenFeature, SparseFeature
	Ragged         Layout = "ragged"          // RaggedFeature
)

// A featureGroup names the inputs or attributes in which a parsing op lists features of one layout.
type featureGroup struct {
	layout      Layout
	prefix      string // of the names of the keys, shapes, defaults and values
	typesAttr   string
	featureList bool
}

var exampleGroups = []featureGroup{
	{FixedLength, "dense_", "Tdense", false},
	{VariableLength, "sparse_", "sparse_types", false},
	{Ragged, "ragged_", "ragged_value_types", false},
}

var sequenceGroups = []featureGroup{
	{FixedLength, "context_dense_", "Tcontext_dense", false},
	{VariableLength, "context_sparse_", "context_sparse_types", false},
	{Ragged, "context_ragged_", "context_ragged_value_types", false},
	{FixedLength, "feature_list_dense_", "feature_list_dense_types", true},
	{VariableLength, "feature_list_sparse_", "feature_list_sparse_types", true},
	{Ragged, "feature_list_ragged_", "feature_list_ragged_value_types", true},
}

// parsers is keyed by op, without its version.
var parsers = map[string][]featureGroup{
	"ParseExample": exampleGroups, "ParseSingleExample": exampleGroups, "ParseExampleDataset": exampleGroups,
	"ParseSequenceExample": sequenceGroups, "ParseSingleSequenceExample": sequenceGroups,
}

// A readFeature is a feature with the output of its parser that holds its values, or -1.
type readFeature struct {
	Feature
	output int
}

// A parserNode reads what its op keeps in attributes in some versions, and in inputs in others.
type parserNode struct {
	site
	inputs, outputs map[string][]int // positions by argument name
	constantAt      func(user site, input int) (graph.Constant, bool)
}

func readFeatures(at site, constantAt func(site, int) (graph.Constant, bool)) []readFeature {
	g, node := at.body.Graph(), at.node()
	parser := parserNode{at, positions(g.InputSlots(node)), positions(g.OutputSlots(node)), constantAt}
	var features []readFeature
	for _, group := range parsers[unversioned(node.Op)] {
		dtypes, shapes := node.Attr(group.typesAttr).DTypes(), node.Attr(group.prefix+"shapes").Shapes()
		keys, outputs := parser.texts(group.prefix+"keys", len(dtypes)), parser.outputs[group.prefix+"values"]
		var mayBeMissing []bool
		if group.featureList && group.layout == FixedLength {
			mayBeMissing = parser.optionalLists(keys)
		}
		for i, key := range keys {
			read := readFeature{Feature{Name: key, Layout: group.layout, DType: dtypes[i], Shape: tensor.Shape{-1}, InList: group.featureList}, -1}
			if i < len(outputs) {
				read.output = outputs[i]
			}
			if group.layout == FixedLength {
				if read.Shape = (tensor.Shape{}); i < len(shapes) {
					read.Shape = shapes[i]
				}
				if group.featureList {
					read.Required = !mayBeMissing[i]
				} else {
					parser.readDefault(&read.Feature, group.prefix+"defaults", i)
				}
			}
			features = append(features, read)
		}
	}
	return features
}

func positions(slots []graph.Slot) map[string][]int {
	byName := map[string][]int{}
	for i, slot := range slots {
		byName[slot.Name] = append(byName[slot.Name], i)
	}
	return byName
}

// values reads at most limit values from the inputs of that name, up to the first that is not constant.
func (p parserNode) values(name string, limit int) []tensor.Value {
	const maxKeyBytes = 1 << 12
	var all []tensor.Value
	for _, input := range p.inputs[name] {
		constant, ok := p.constantAt(p.site, input)
		source, err := constant.Tensor()
		if !ok || err != nil {
			break
		}
		values, err := source.Values(0, limit-len(all), maxKeyBytes)
		if err != nil {
			break
		}
		all = append(all, values...)
	}
	return all
}

func (p parserNode) texts(name string, limit int) []string {
	texts := p.node().Attr(name).Texts()
	for _, value := range p.values(name, limit) {
		text, _ := value.Text()
		texts = append(texts, text)
	}
	return texts[:min(len(texts), limit)]
}

// optionalLists tells which feature lists may be left out. One op has a flag for each, the others name them.
func (p parserNode) optionalLists(keys []string) []bool {
	const name = "feature_list_dense_missing_assumed_empty"
	optional := make([]bool, len(keys))
	if p.node().Op == "ParseSequenceExampleV2" {
		for i, flag := range p.values(name, len(keys)) {
			optional[i] = flag.Int() != 0
		}
		return optional
	}
	named := slices.Sorted(slices.Values(p.texts(name, len(keys))))
	for i, key := range keys {
		_, optional[i] = slices.BinarySearch(named, key)
	}
	return optional
}

// readDefault tells a required feature by its empty default.
func (p parserNode) readDefault(feature *Feature, name string, position int) {
	if len(feature.Shape) > 0 && feature.Shape[0] < 0 {
		feature.Layout = Padded
	}
	feature.Default = "computed by the graph"
	if inputs := p.inputs[name]; position < len(inputs) {
		if constant, ok := p.constantAt(p.site, inputs[position]); ok {
			if count, _ := constant.Shape.Elements(); count == 0 {
				feature.Default, feature.Required = "", feature.Layout == FixedLength
			} else {
				feature.Default = preview(constant)
			}
		}
	}
}
