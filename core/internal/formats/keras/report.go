package keras

import (
	"iter"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

type layerRecord struct {
	Path            string         `json:"path"`
	Name            string         `json:"name"`
	Class           *string        `json:"class"`
	Inputs          []string       `json:"inputs"`
	OutputShapes    []tensor.Shape `json:"output_shapes"`
	Params          *int64         `json:"params"`
	TrainableParams *int64         `json:"trainable_params"`
	Weights         []weightRecord `json:"weights"`
}

type weightRecord struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

// totals has nil for what cannot be told.
type totals struct {
	Params          *int64 `json:"params"`
	TrainableParams *int64 `json:"trainable_params"`
	OptimizerParams int64  `json:"optimizer_params"`
}

// layers gives those of the config, each nested model followed by its own.
func (m *model) layers() iter.Seq[*kerasconfig.Layer] {
	if m.root == nil {
		return func(func(*kerasconfig.Layer) bool) {}
	}
	return m.root.All()
}

func (m *model) hasGraph() bool { return m.root != nil && m.root.Graph != nil }

func (m *model) reportFields() []format.Field {
	records := []layerRecord{}
	for l := range m.layers() {
		if !l.IsImplied {
			records = append(records, m.recordOf(l))
		}
	}
	if m.store != nil && !m.hasGraph() {
		for _, g := range m.store.layerGroups() {
			record := layerRecord{Path: g.name, Name: g.name, Params: new(int64), Weights: []weightRecord{}}
			for _, w := range g.weights {
				*record.Params += elements(w.Shape)
				record.Weights = append(record.Weights, weightRecord{kerasgraph.ShortName(w.Key), w.Key})
			}
			records = append(records, record)
		}
	}
	for _, record := range records {
		slices.SortFunc(record.Weights, func(a, b weightRecord) int { return strings.Compare(a.Key, b.Key) })
	}
	return []format.Field{{Name: "keras_version", Value: m.version}, {Name: "layers", Value: records}, {Name: "totals", Value: m.totals()}}
}

func (m *model) recordOf(l *kerasconfig.Layer) layerRecord {
	record := layerRecord{Path: l.Path, Name: l.Name, Class: &l.Class, Inputs: []string{}, OutputShapes: []tensor.Shape{}, Weights: []weightRecord{}}
	for _, call := range l.Calls {
		for _, argument := range call.Inputs {
			if from := argument.Call; from != nil && from.Layer != l && !from.Layer.IsImplied {
				record.Inputs = append(record.Inputs, from.Layer.Path)
			}
		}
		for _, output := range l.Parent.Graph.Declared.Outputs[call.Index] {
			record.OutputShapes = append(record.OutputShapes, output.Shape)
		}
	}
	slices.Sort(record.Inputs)
	record.Inputs = slices.Compact(record.Inputs)
	record.Params, record.TrainableParams = m.count(l)
	for _, v := range m.variables[l] {
		if v.Stored != nil && l.Graph == nil {
			record.Weights = append(record.Weights, weightRecord{v.Name, v.Stored.Key})
		}
	}
	return record
}

// count sums the elements of a layer's weights, those of its inner layers too, each once.
func (m *model) count(outer *kerasconfig.Layer) (all, trainable *int64) {
	all, trainable = new(int64), new(int64)
	isCounted := map[any]bool{}
	hasStored := m.store != nil && (len(m.store.all) > 0 || !m.store.isPartial)
	for _, l := range append(slices.Collect(outer.All()), outer) {
		if !hasStored && l.Graph == nil && !l.WeightsAreKnown && (l.Kind == kerasconfig.Custom || len(l.Weights) > 0) {
			return nil, nil
		}
		if isCounted[m.original(l)] {
			continue
		}
		isCounted[m.original(l)] = true
		for _, v := range m.variables[l] {
			size, isKnown := v.Shape.Elements()
			if !isKnown {
				return nil, nil
			}
			if v.Stored != nil && isCounted[v.Stored] {
				continue
			}
			if isCounted[v.Stored], *all = true, *all+size; v.IsTrainable && outer.Trainable {
				*trainable += size
			}
		}
	}
	return all, trainable
}

func (m *model) totals() (t totals) {
	if m.hasGraph() {
		t.Params, t.TrainableParams = m.count(m.root)
	}
	if m.store == nil {
		return t
	}
	var stored int64
	for _, w := range m.store.all {
		if strings.HasPrefix(w.Key, "optimizer/") || strings.HasPrefix(w.Key, "optimizer_weights/") {
			t.OptimizerParams += elements(w.Shape)
		} else if w.Role == weights.Weights {
			stored += elements(w.Shape)
		}
	}
	// A subclass may hold weights that no layer of its config has.
	if !m.hasGraph() || !kerasconfig.IsModelClass(m.root.Class) && (t.Params == nil || *t.Params != stored) {
		t.Params, t.TrainableParams = &stored, nil
	}
	return t
}
