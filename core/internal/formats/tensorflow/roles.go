package tensorflow

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// readLinks takes over what the link table knows: which variables are an optimizer's, and from a
// TF1 graph their names and whether they are trained.
func (l *lister) readLinks(table *link.Table) {
	metaGraph := table.MetaGraph
	for _, variable := range table.Variables {
		if metaGraph == nil && !variable.Optimizer {
			continue
		}
		key := l.key(variable.Key)
		if key == nil {
			continue
		}
		if variable.Optimizer {
			key.Role = weights.Optimizer
		} else if variable.Trainable == link.TrainableYes && isWeight(key) {
			key.Role = weights.Weights
		}
		if metaGraph != nil {
			key.NotTrained = variable.Trainable == link.TrainableNo
			if variable.Name != key.Key && variable.Slice == nil {
				key.Variable = variable.Name
			}
		}
	}
}

// roleByName decides for the keys that the model's structure has left open.
func (l *lister) roleByName(key *weights.Weight) weights.Role {
	name := key.Key
	switch {
	case name == checkpoint.ObjectGraphKey || strings.HasSuffix(name, "/.ATTRIBUTES/OBJECT_CONFIG_JSON"):
		return weights.ObjectGraph
	case l.isHalfOfTable(name):
		return weights.Tables
	case isWeight(key):
		return weights.Weights
	}
	return weights.State
}

func (l *lister) isHalfOfTable(name string) bool {
	if table, found := strings.CutSuffix(name, "-keys"); found {
		return l.key(table+"-values") != nil
	}
	table, found := strings.CutSuffix(name, "-values")
	return found && l.key(table+"-keys") != nil
}

// markSlots knows a TF1 slot of any optimizer: it is named below its variable, and has its shape.
func (l *lister) markSlots() {
	var prefixes []*weights.Weight // the earlier keys that this one starts with; the keys are sorted
	for i := range l.keyed {
		key := &l.keyed[i]
		for len(prefixes) > 0 && !strings.HasPrefix(key.Key, prefixes[len(prefixes)-1].Key) {
			prefixes = prefixes[:len(prefixes)-1]
		}
		for _, variable := range prefixes {
			if key.Role == "" && key.Object < 0 && len(variable.Key) == strings.LastIndexByte(key.Key, '/') && variable.Shape.Equal(key.Shape) {
				key.Role = weights.Optimizer
			}
		}
		prefixes = append(prefixes, key)
	}
}

// isWeight tells parameters from the counters, flags and seeds that are kept in variables too.
func isWeight(key *weights.Weight) bool {
	name := key.Variable
	if key.Object < 0 {
		name = key.Key
	}
	switch last := name[strings.LastIndexByte(name, '/')+1:]; {
	case last == "global_step" || last == "learning_rate" || last == "seed_generator_state" || last == "StateVar":
		return false
	case key.DType.Class() == tensor.ClassSigned || key.DType.Class() == tensor.ClassUnsigned:
		return len(key.Shape) > 0 || last == "count" // Keras counts that of a Normalization layer
	}
	return weights.IsWeightType(key.DType)
}
