package keras

import (
	"fmt"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// loadWeights says whether the release that wrote this model would load the other file's weights into it.
// It is nil unless this is a model and that has Keras's weights.
func (m *model) loadWeights(other *format.Contents) *format.Loading {
	from, isKeras := other.Native.(*model)
	if !isKeras || m.root == nil || from.store == nil {
		return nil
	}
	loading := &format.Loading{IsKnown: true, Rule: "Weights go by each layer's class and position; layer names do not matter."}
	if from.store.isLegacy {
		loading.Rule = "Weights go by order among the layers that have any; layer names do not matter."
	}
	problem := m.refusesFile(from)
	switch {
	case problem != "":
		loading.Problems = []string{problem}
	case m.store == nil || m.store.isLegacy != from.store.isLegacy || m.store.isPartial || len(m.mismatches) > 0:
		loading.Problems, loading.IsKnown = m.misfitsByConfig(from.store)
	case m.store.isLegacy:
		loading.Problems = misfitsByOrder(m.store, from.store)
	default:
		loading.Problems = misfitsByPath(m.store, from.store)
	}
	if from.store.isPartial || from.isCutOff() {
		loading.Problems, loading.IsKnown = append(loading.Problems, from.fileName()+" is not whole."), true
	}
	return loading
}

func (m *model) isCutOff() bool {
	for _, w := range m.store.all {
		if w.Problem() != nil {
			return true
		}
	}
	return false
}

// refusesFile knows that load_weights chooses its reader by the file's name.
func (m *model) refusesFile(from *model) string {
	major, minor := m.release()
	readsPaths := m.major() == 3 || major == 2 && minor >= 12 || m.ID == archiveID
	isNamedByPath := from.isNamed(".weights.h5") || from.isZip && from.isNamed(".keras") || m.major() == 3 && from.isNamed(".weights.json")
	switch isLegacy := from.store.isLegacy; {
	case !isLegacy && !readsPaths && major != 0:
		return "Keras " + m.version + " cannot read weights that are stored by path, as those of " + from.fileName() + " are."
	case !isLegacy && !isNamedByPath:
		return "Keras reads weights that are stored by path only from a file whose name ends in .weights.h5, .weights.json or .keras."
	case isLegacy && readsPaths && from.isNamed(".weights.h5"):
		return from.fileName() + " has the legacy layout, which Keras does not expect under a name that ends in .weights.h5. Rename it so that it ends in just .h5."
	case isLegacy && m.major() == 3 && !from.isNamed(".h5", ".hdf5"):
		return "Keras 3 reads the legacy layout only from a file whose name ends in .h5 or .hdf5."
	case !isLegacy && major != 0 && from.store.hasOldPaths != (major == 2 && minor < 15):
		return "Keras 2.13 and 2.14 store layers under other paths than later releases do."
	}
	return ""
}

// misfitsByConfig is not sure of a fit if there are layers whose weights only their code knows.
func (m *model) misfitsByConfig(from *store) (problems []string, isKnown bool) {
	if !m.hasGraph() {
		return nil, false
	}
	b := newBinder(m.root, from, m.major())
	b.ignoresNames = true
	b.bind()
	for _, found := range b.mismatches {
		if found.layer == m.root && len(m.customNames()) > 0 {
			return nil, false
		}
		problems = append(problems, object{layer: found.layer}.place()+" "+found.problem+".")
	}
	return problems, len(problems) > 0 || !b.hasUnverified
}

func shapeMisfit(own, other *weights.Weight) string {
	return fmt.Sprintf("%s has the shape %s, but %s has %s.", own.Name, own.Shape, other.Key, other.Shape)
}

func misfitsByOrder(own, other *store) (problems []string) {
	wanted, offered := withWeights(own.layerGroups()), withWeights(other.layerGroups())
	if len(wanted) != len(offered) {
		return []string{fmt.Sprintf("The model has %s with weights, but the file has %d.", plain.Count(len(wanted), "layer"), len(offered))}
	}
	for i, g := range wanted {
		if len(g.weights) != len(offered[i].weights) {
			problems = append(problems, fmt.Sprintf("%s has %s, but %s has %d.", g.name, plain.Count(len(g.weights), "weight"), offered[i].name, len(offered[i].weights)))
			continue
		}
		for j, w := range g.weights {
			if !w.Shape.Equal(offered[i].weights[j].Shape) {
				problems = append(problems, shapeMisfit(w, offered[i].weights[j]))
			}
		}
	}
	return problems
}

// misfitsByPath ignores the groups that the model does not have, as Keras does.
func misfitsByPath(own, other *store) (problems []string) {
	var compare func(path string, wanted, offered *branch)
	compare = func(path string, wanted, offered *branch) {
		if offered == nil {
			offered = &branch{}
		}
		var last *weights.Weight
		for _, number := range sortedKeys(wanted.own) {
			switch w, found := wanted.own[number], offered.own[number]; {
			case w.Role != weights.Weights:
			case found == nil:
				problems = append(problems, fmt.Sprintf("%s needs %s, which the file does not have.", w.Name, w.Key))
			case !w.Shape.Equal(found.Shape):
				problems = append(problems, shapeMisfit(w, found))
			default:
				last = w
			}
		}
		if last != nil && len(offered.own) > len(wanted.own) {
			problems = append(problems, fmt.Sprintf("%s has %s, but the file has %d.", strings.TrimPrefix(path, "/"), plain.Count(len(wanted.own), "weight"), len(offered.own)))
		}
		for _, attribute := range sortedKeys(wanted.inner) {
			compare(path+"/"+attribute, wanted.inner[attribute], offered.inner[attribute])
		}
	}
	compare("", own.tree, other.tree)
	return problems
}
