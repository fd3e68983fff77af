package tflite

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func (m *model) about() format.About {
	p, operators := m.precision(), 0
	for _, g := range m.subgraphs {
		operators += len(g.operators)
	}
	scheme, _ := p.scheme()
	about := format.About{
		Title: "TFLite model", Headline: "TFLite model with " + plain.Count(operators, "operator"),
		Node: "operator", Function: "subgraph", Origin: "The file does not say which converter wrote it.",
		NoWeights:    "None of its tensors has stored values.",
		ToSavedModel: "Open the SavedModel that it was converted from.",
		Figures:      []format.Fact{{Label: "Operators", Text: plain.Number(operators)}},
	}
	if scheme != "" {
		about.Headline += ", " + scheme
	}
	if m.converter != "" {
		about.Writer = "TensorFlow " + m.converter
		about.Origin = "Converted by " + about.Writer + "."
	}
	if len(m.subgraphs) > 1 {
		about.Figures = append(about.Figures, format.Fact{Label: "Subgraphs", Text: plain.Number(len(m.subgraphs))})
	}
	about.AddSection("Quantization", slices.Concat(p.facts(), m.formulas()))
	about.AddSection("Runtime", m.runtimeFacts(p))
	about.AddSection("Metadata", m.metadataFacts())
	return about
}

// formulas say how to feed and read the quantized ports.
func (m *model) formulas() (f format.Facts) {
	const few = 24
	add := func(s *signature, kind string, ports map[string]*value, formula func(*value) string) {
		for _, key := range slices.Sorted(maps.Keys(ports)) {
			if label := kind + " " + clip(key, maxName); ports[key].scaling() != nil && len(f) < few {
				if len(m.signatures) > 1 {
					label += " of " + clip(s.key, maxName)
				}
				f.Add(label, formula(ports[key]))
			}
		}
	}
	for _, s := range m.signatures {
		add(s, "Input", s.inputs, func(v *value) string { return v.scaling().Inverse(v.dtype) })
		add(s, "Output", s.outputs, func(v *value) string { return v.scaling().Formula() })
	}
	if other := m.countValues(func(v *value) bool { return v.isQuantized() && v.scaling() == nil }); other > 0 {
		f.Add("Stored values only", plain.Count(other, "tensor")+", whose scales are by blocks or do not fit the shape")
	}
	return f
}

func (m *model) runtimeFacts(p precision) (f format.Facts) {
	var flex, custom []string
	for _, op := range m.allOperators() {
		if name, isFlex := op.flexOp(); isFlex {
			flex = append(flex, name)
		} else if op.needsOtherCode() {
			custom = append(custom, name)
		}
	}
	list := func(names []string) string {
		return prose.Series(slices.Compact(slices.Sorted(slices.Values(names))), 12)
	}
	switch {
	case m.minRuntime == "":
		f.Add("Oldest runtime", "The file does not say")
	case m.lastMinRuntime == "" || p.activations[tensor.Int16] > 0: // the quantizer does not work the version out again
		f.Add("Oldest runtime", "TensorFlow Lite "+m.minRuntime+" before it was quantized; the integer ops may need a later one")
	case flex != nil:
		f.Add("Oldest runtime", "TensorFlow Lite "+m.minRuntime+" for the builtins; the Flex ops may need a later one")
	default:
		f.Add("Oldest runtime", "TensorFlow Lite "+m.minRuntime)
	}
	if flex == nil && custom == nil {
		f.Add("Ops", "Builtins only")
	}
	if flex != nil {
		f.Add("Needs Flex for", list(flex))
	}
	if custom != nil {
		f.Add("Needs custom code for", list(custom))
	}
	if external := m.countValues(func(v *value) bool { return v.isExternal }); external > 0 {
		f.Add("Weights in other files", plain.Count(external, "tensor")+", which tfloupe does not read")
	}
	return f
}

func (m *model) metadataFacts() (f format.Facts) {
	if m.info != nil {
		f.Add("Name", m.info.Name)
		f.Add("Description", m.info.Description)
		f.Add("Version", m.info.Version)
		f.Add("Author", m.info.Author)
		f.Add("Licence", m.info.License)
	}
	const few = 16
	for _, port := range m.inputs[:min(len(m.inputs), few)] {
		f.Add(strings.TrimSpace("Input "+clip(port.name, maxName)), port.String())
	}
	for _, port := range m.outputs[:min(len(m.outputs), few)] {
		f.Add(strings.TrimSpace("Output "+clip(port.name, maxName)), port.String())
	}
	var attached []string
	for _, file := range m.files {
		attached = append(attached, file.Name)
	}
	f.Add("Files", strings.Join(attached, ", "))
	f.Add("Converter's note", m.description)
	var names []string
	for _, entry := range m.entries {
		names = append(names, entry.name)
	}
	f.Add("Entries", strings.Join(slices.Compact(names), ", "))
	f.Add("Could not be read", strings.Join(m.unreadable, ", "))
	return f
}

func (p portInfo) String() string {
	numbers := func(stored []float64) string {
		var items []any
		for _, number := range stored {
			items = append(items, float32(number))
		}
		if len(items) == 1 {
			return spell(items[0])
		}
		return spell(items)
	}
	var sentences []string
	if description := strings.TrimSuffix(strings.TrimSpace(p.description), "."); description != "" {
		sentences = append(sentences, description+".")
	}
	if len(p.means) > 0 && len(p.deviations) > 0 {
		sentences = append(sentences, "Normalized as (value − "+numbers(p.means)+") / "+numbers(p.deviations)+".")
	}
	if p.files != nil {
		sentences = append(sentences, "Goes with "+prose.Series(p.files, 4)+".")
	}
	return strings.Join(sentences, " ")
}
