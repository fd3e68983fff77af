package keras

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

type variable = kerasgraph.Variable

// A mismatch is why Keras could not give a layer its weights.
type mismatch struct {
	layer   *kerasconfig.Layer
	problem string // completes a sentence that starts with the layer
}

// A binder finds which tensor is which weight, as Keras does on loading.
type binder struct {
	model        *kerasconfig.Layer
	tensors      *store
	isKeras1     bool // whose layers have other weights than the rules say
	ignoresNames bool

	variables     map[*kerasconfig.Layer][]variable
	paths         map[*kerasconfig.Layer]string // in a file by path
	first         map[string]*kerasconfig.Layer // of the entries that are one Python object
	isUnlinked    map[*kerasconfig.Layer]bool   // has the weights of an earlier entry, though no id says so
	mismatches    []mismatch
	hasUnverified bool // the rules do not know some layer's weights
}

func newBinder(model *kerasconfig.Layer, tensors *store, major int) *binder {
	return &binder{
		model: model, tensors: tensors, isKeras1: major == 1, variables: map[*kerasconfig.Layer][]variable{},
		paths: map[*kerasconfig.Layer]string{}, first: map[string]*kerasconfig.Layer{}, isUnlinked: map[*kerasconfig.Layer]bool{},
	}
}

func (b *binder) bind() {
	switch {
	case b.model == nil || b.model.Graph == nil:
	case b.tensors == nil:
		for l := range b.model.All() {
			for _, wanted := range l.Weights {
				b.variables[l] = append(b.variables[l], variableOf(l, wanted, nil))
			}
		}
	case b.tensors.isLegacy:
		b.bindGroups()
	default:
		b.bindModel(b.model, b.tensors.tree, "")
	}
}

func variableOf(l *kerasconfig.Layer, wanted kerasconfig.Weight, stored *weights.Weight) variable {
	v := variable{Owner: wanted.Owner, Name: wanted.Name, Shape: wanted.Shape, IsTrainable: wanted.Trainable && l.IsTrainable(), Stored: stored}
	if stored != nil {
		v.Shape = stored.Shape
	}
	return v
}

// original is the first entry that is the same Python object, as a layer in two nested models is.
func (b *binder) original(l *kerasconfig.Layer) *kerasconfig.Layer {
	id := l.Entry.Get("shared_object_id").JSON()
	if id == "" {
		return l
	}
	b.first[id] = cmp.Or(b.first[id], l)
	return b.first[id]
}

// knowsWeights is false in a subclass too, which may store its layers elsewhere.
func (b *binder) knowsWeights(l *kerasconfig.Layer) bool {
	for outer := l.Parent; outer != nil && !b.tensors.isLegacy; outer = outer.Parent {
		if !kerasconfig.IsModelClass(outer.Class) {
			return false
		}
	}
	return l.WeightsAreKnown && !b.isKeras1
}

func (b *binder) misfit(l *kerasconfig.Layer, format string, args ...any) {
	if last := len(b.mismatches) - 1; last < 0 || b.mismatches[last].layer != l {
		b.mismatches = append(b.mismatches, mismatch{l, fmt.Sprintf(format, args...)})
	}
}

// compare notes what is wrong with the tensor that was found for a weight.
func (b *binder) compare(l *kerasconfig.Layer, wanted kerasconfig.Weight, stored *weights.Weight, place string) {
	switch name := strings.TrimPrefix(wanted.Owner+"/"+wanted.Name, "/"); {
	case !b.knowsWeights(l):
	case stored != nil && !stored.Shape.Fits(wanted.Shape):
		b.misfit(l, "needs a %s of shape %s, but %s has the shape %s", name, wanted.Shape, stored.Key, stored.Shape)
	case stored == nil && !b.tensors.isPartial && !b.isUnbuilt():
		b.misfit(l, "needs a %s, but there is no %s", name, place)
	}
}

// isUnbuilt reports whether a Sequential model was saved before it had seen an input, and so has no weights yet.
func (b *binder) isUnbuilt() bool {
	g := b.model.Graph
	return g.IsSequential && len(g.Inputs) > 0 && g.Declared.At(g.Inputs[0].Source).Shape == nil && len(b.tensors.all) == 0
}

// bindModel is for a file by path, in which a layer's place follows from its class and not from its name.
func (b *binder) bindModel(model *kerasconfig.Layer, stored *branch, path string) {
	var names kerasconfig.Paths
	for _, l := range model.Graph.Layers {
		if l.Kind == kerasconfig.Operator && l.Class == l.Function() { // those of Keras 3 are no layers
			continue
		}
		place := "layers/" + names.Next(l.Class)
		if b.tensors.hasOldPaths && stored.at(place) == nil { // Keras 2.13 counts a layer with weights twice
			place = "layers/" + names.Next(l.Class)
		}
		b.paths[l] = path + place
		switch original := b.original(l); {
		case original != l && stored.at(place) == nil:
			b.share(l, original)
		case l.Graph != nil:
			b.bindModel(l, stored.at(place), path+place+"/")
		default:
			b.bindLayer(l, stored.at(place))
		}
	}
}

func (b *binder) share(l, original *kerasconfig.Layer) {
	b.variables[l] = b.variables[original]
	if l.Graph != nil && original.Graph != nil {
		for i, inner := range l.Graph.Layers[:min(len(l.Graph.Layers), len(original.Graph.Layers))] {
			b.share(inner, original.Graph.Layers[i])
		}
	}
}

func (b *binder) bindLayer(l *kerasconfig.Layer, stored *branch) {
	// Where no id says that two entries are one layer, the name does: Keras stores it only at its first place.
	key := l.Class + " " + l.Name
	if b.first[key] = cmp.Or(b.first[key], l); stored == nil && b.first[key] != l {
		b.share(l, b.first[key])
		b.isUnlinked[l] = len(b.variables[l]) > 0
		return
	}
	counts, isTaken := map[string]int{}, map[*weights.Weight]bool{}
	if inner := stored.at("layer"); l.Class == "SpectralNormalization" && inner != nil && len(stored.own) == 2 {
		if repeated, kernel := stored.own["0"], inner.own["0"]; repeated != nil && kernel != nil {
			counts[""], repeated.Role, repeated.Original = 1, weights.SecondCopy, kernel.Key
		}
	}
	for _, wanted := range l.Weights {
		if wanted.IsAdapter {
			b.variables[l] = append(b.variables[l], variableOf(l, wanted, nil))
			continue
		}
		var found *weights.Weight
		number := strconv.Itoa(counts[wanted.Owner])
		if owner := stored.at(wanted.Owner); owner != nil {
			found = cmp.Or(owner.own[number], owner.own[wanted.Name])
		}
		b.compare(l, wanted, found, strings.ReplaceAll(b.paths[l]+"/"+wanted.Owner+"/vars/"+number, "//", "/"))
		if counts[wanted.Owner]++; found != nil || b.knowsWeights(l) {
			b.variables[l], isTaken[found] = append(b.variables[l], variableOf(l, wanted, found)), true
		}
	}
	stored.each("", func(owner, name string, w *weights.Weight) {
		if name == "idf_weights" && l.Kind == kerasconfig.Stock { // part of the vocabulary, which Keras does not count
			w.Role = weights.Tables
		}
		if isTaken[w] || w.Role != weights.Weights {
			return
		}
		if b.knowsWeights(l) && counts[owner] > 0 {
			b.misfit(l, "has %s, but %s is stored as well", plain.Count(counts[owner], "weight"), w.Key)
		}
		b.variables[l] = append(b.variables[l], variable{Owner: owner, Name: name, Shape: w.Shape, IsTrainable: l.IsTrainable() && !kerasgraph.IsStatistic(name), Stored: w})
	})
	// The file has no name for a weight that a custom layer makes itself. If there is only one, the layer's name will do.
	if own := b.variables[l]; len(own) == 1 && own[0].Owner == "" && own[0].Name == "0" {
		own[0].Name = l.Name
	}
	if !b.knowsWeights(l) && (l.Kind == kerasconfig.Custom || len(b.variables[l]) > 0) {
		b.hasUnverified = true
	}
}

// each visits the tensors in and below a branch, with the best names that can be had without a config.
func (b *branch) each(path string, visit func(owner, name string, w *weights.Weight)) {
	if b == nil {
		return
	}
	for _, number := range sortedKeys(b.own) {
		visit(path, usualName(path, number, len(b.own)), b.own[number])
	}
	for _, attribute := range sortedKeys(b.inner) {
		b.inner[attribute].each(strings.TrimPrefix(path+"/"+attribute, "/"), visit)
	}
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.SortedFunc(maps.Keys(m), plain.CompareNaturally)
}
