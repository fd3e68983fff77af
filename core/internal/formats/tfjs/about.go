package tfjs

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// describe adds what both kinds of model have to the About.
func (m *model) describe() {
	about := &m.About
	about.NoWeights = "Its JSON has no weightsManifest."
	about.ToSavedModel = "Open the model that it was converted from."
	about.Origin = "The file does not say which program wrote it."
	generator, converter := m.json.Get("generatedBy").Text(), m.json.Get("convertedBy").Text()
	if generator != "" && '0' <= generator[0] && generator[0] <= '9' {
		generator = "TensorFlow " + generator
	}
	if version := m.json.Get("modelTopology").Get("keras_version").Text(); generator == "" && version != "" {
		generator = "Keras " + version
	}
	if about.Writer = shortened(generator); generator != "" {
		about.Origin = "Written by " + about.Writer + "."
	}
	if converter != "" {
		about.Origin += " Converted by " + shortened(converter) + "."
	}
	if stored := m.storage(); stored != nil {
		about.Sections = append(about.Sections, format.Section{Title: "Storage", Facts: stored})
	}
}

func shortened(text string) string { return strings.ToValidUTF8(text[:min(len(text), 100)], "") }

func (m *model) storage() []format.Fact {
	if m.Store == nil {
		return nil
	}
	counts := map[string]int{}
	for _, w := range m.tensors {
		if w.Quantization != nil || w.DType == tensor.Float16 {
			counts[w.DType.String()]++
		}
	}
	var kinds []string
	for _, dtype := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, plain.Number(counts[dtype])+" as "+dtype)
	}
	quantized := "None"
	if kinds != nil {
		quantized = "Of " + plain.Count(len(m.tensors), "tensor") + ", " + prose.Series(kinds, 3) + ". They are expanded on loading, so only the download is smaller"
	}
	return []format.Fact{{Label: "Shards", Text: plain.Number(len(m.Store.Shards))}, {Label: "Quantized", Text: quantized}}
}
