package keras

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/plain"
)

var titles = map[string]string{archiveID: "Keras model", legacyID: "Keras HDF5 model", weightsID: "Keras weights", configID: "Keras config"}

func (m *model) about() format.About {
	about := format.About{
		Title: titles[m.ID], Headline: m.headline(), Node: "layer", Origin: "The file does not say which Keras wrote it.",
		NoGraph:      "Open the .keras or .h5 file of the whole model to see its layers. To see whether these weights fit it, compare the two.",
		NoWeights:    "A config has none. Open the .keras or .h5 file of the whole model, or its file of weights.",
		ToSavedModel: m.exportAdvice(),
	}
	if m.root != nil {
		about.NoGraph = m.root.Class + " is a subclassed model: its layers are connected by its Python code, which the file does not hold."
	}
	if m.version != "" {
		about.Writer = "Keras " + m.version
		about.Origin = "Written by " + about.Writer + "."
	}
	if m.root != nil && !m.hasGraph() {
		about.Origin += " " + about.NoGraph
	}
	totals := m.totals()
	if m.hasGraph() {
		about.Figures = append(about.Figures, format.Fact{Label: "Layers", Text: plain.Number(kerasgraph.LayerCount(m.root))})
	}
	if m.store == nil && totals.Params != nil {
		about.Figures = append(about.Figures, format.Fact{Label: "Parameters", Text: plain.Number(*totals.Params)})
	}
	if totals.TrainableParams != nil {
		about.Figures = append(about.Figures, format.Fact{Label: "Trainable", Text: plain.Number(*totals.TrainableParams)})
	}
	about.AddSection("Model", m.modelFacts())
	about.AddSection("Compiled with", m.compileFacts())
	return about
}

func (m *model) headline() string {
	switch {
	case m.root == nil && m.ID == weightsID && !m.store.isLegacy && m.store.tree.inner == nil && m.store.tree.own == nil && !m.store.isPartial:
		return "HDF5 file with " + plain.Count(len(m.store.all), "dataset") + ", not laid out as Keras saves weights"
	case m.root == nil && m.ID == weightsID:
		return "Keras weights with " + plain.Count(len(m.store.all), "tensor") + " and no config"
	case m.root == nil:
		return "Keras model whose config cannot be read"
	}
	kind, parts := "Subclassed", "no graph"
	if m.hasGraph() {
		if kind, parts = "Functional", plain.Count(kerasgraph.LayerCount(m.root), "layer"); m.root.Graph.IsSequential {
			kind = "Sequential"
		}
	}
	if m.ID == configID {
		parts += ", config only"
	}
	return kind + " Keras model with " + parts
}

func (m *model) exportAdvice() string {
	const export = `model.export("exported") in Keras 3, or model.save("exported") in Keras 2, and open that folder.`
	switch m.ID {
	case weightsID:
		return "Export a SavedModel first: build the model in code, call its load_weights, then " + export
	case configID:
		return "Export a SavedModel first: build the model with keras.models.model_from_json, load its weights, then call " + export
	}
	return "Export a SavedModel first: if you trust the file, load it with keras.models.load_model, then call " + export
}

func (m *model) modelFacts() (f format.Facts) {
	if m.root != nil {
		f.Add("Name", m.root.Name)
		f.Add("Class", m.root.Class)
		if !m.hasGraph() {
			f.Add("Graph", "None: the model is subclassed, so only its code connects its layers")
		}
		for key, value := range m.root.Config.Members() {
			if !m.hasGraph() && key != "name" && len(f) < 100 {
				f.Add(key, kerasgraph.Spell(value))
			}
		}
		if built := m.root.Entry.Get("build_config").Get("input_shape").Shape(); !m.hasGraph() && built != nil {
			f.Add("Built for the shape", built.String())
		}
	}
	f.Add("Backend", m.backend)
	f.Add("Saved", strings.Replace(m.savedAt, "@", " ", 1))
	return f
}

func (m *model) compileFacts() (f format.Facts) {
	optimizer := m.compile.Get("optimizer_config", "optimizer")
	f.Add("Optimizer", strings.TrimPrefix(kerasgraph.NameOf(optimizer), "Custom>"))
	if rate := optimizer.Get("config").Get("learning_rate", "lr"); rate.IsSet() {
		f.Add("Learning rate", shortNumber(kerasgraph.Spell(rate)))
	}
	f.Add("Loss", brief(m.compile.Get("loss")))
	f.Add("Loss weights", brief(m.compile.Get("loss_weights")))
	f.Add("Metrics", brief(m.compile.Get("metrics")))
	f.Add("Weighted metrics", brief(m.compile.Get("weighted_metrics")))
	return f
}

// shortNumber turns a float32 that Python printed as a float64, 0.0010000000474974513, back into 0.001.
func shortNumber(text string) string {
	if number, err := strconv.ParseFloat(text, 32); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 32)
	}
	return text
}

// brief names the losses or metrics in a value, with the outputs that they are for.
func brief(v kerasconfig.Value) string {
	var parts []string
	switch config := v.Get("config"); {
	case !v.IsSet():
	case v.IsList():
		for item := range v.Items() {
			parts = append(parts, brief(item))
		}
	case v.Class() == "MeanMetricWrapper":
		return cmp.Or(kerasgraph.NameOf(config.Get("fn")), v.Class())
	case config.Get("from_logits").Bool(false):
		return v.Class() + "(from_logits=True)"
	case v.Class() != "" || !v.IsObject():
		return cmp.Or(kerasgraph.NameOf(v), v.JSON())
	default:
		for output, member := range v.Members() {
			parts = append(parts, output+": "+brief(member))
		}
	}
	return strings.Trim(strings.Join(parts, ", "), ", ")
}
