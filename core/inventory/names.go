package inventory

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// readCollections uses a TF1 graph's own word on which variables are trained.
func (inv *Inventory) readCollections(main *savedmodel.MetaGraph) {
	if main == nil || inv.objects != nil {
		return
	}
	each := func(collection string, visit func(*Key)) {
		variables, _ := main.CollectedVariables(collection) // without it, the names decide
		for _, variable := range variables {
			name := variable.FullName
			if name == "" {
				name, _, _ = strings.Cut(variable.Tensor, ":")
			}
			if key := inv.Key(name); key != nil {
				visit(key)
			}
		}
	}
	each("variables", func(key *Key) { key.NotTrained = true })
	each("trainable_variables", func(key *Key) {
		// Counters and Keras's optimizer variables are often left trainable, so only slots are ruled out.
		if key.NotTrained = false; isWeight(key) && !hasOptimizerName(key.Key) {
			key.Role = Weights
		}
	})
}

// roleByName decides for the keys that the model's structure has left open.
func (inv *Inventory) roleByName(key *Key) Role {
	name := key.Key
	switch {
	case name == checkpoint.ObjectGraphKey || strings.HasSuffix(name, "/.ATTRIBUTES/OBJECT_CONFIG_JSON"):
		return ObjectGraph
	case inv.isHalfOfTable(name):
		return Tables
	case strings.Contains(name, "/.OPTIMIZER_SLOT/"):
		return Optimizer
	case key.Object < 0 && (hasOptimizerName(name) || inv.isSlot(key)):
		return Optimizer
	case isWeight(key):
		return Weights
	}
	return State
}

func (inv *Inventory) isHalfOfTable(name string) bool {
	if table, found := strings.CutSuffix(name, "-keys"); found {
		return inv.Key(table+"-values") != nil
	}
	table, found := strings.CutSuffix(name, "-values")
	return found && inv.Key(table+"-keys") != nil
}

// isSlot knows a TF1 slot of any optimizer: it is named below its variable, and has its shape.
func (inv *Inventory) isSlot(key *Key) bool {
	slash := strings.LastIndexByte(key.Key, '/')
	if slash < 0 {
		return false
	}
	variable := inv.Key(key.Key[:slash])
	return variable != nil && variable.Shape.Equal(key.Shape)
}

// optimizerNames are the scopes and slots that TF1's and Keras's optimizers name their variables with.
var optimizerNames = []string{
	"Adadelta", "Adafactor", "Adagrad", "AdagradDA", "Adam", "Adamax", "AdaMax", "AdamW", "Ftrl", "LAMB", "LazyAdam",
	"Momentum", "Nadam", "ProximalAdagrad", "RMSProp", "RMSprop", "SGD",
	"adam_m", "adam_v", "beta1_power", "beta2_power",
}

func hasOptimizerName(key string) bool {
	for part := range strings.SplitSeq(key, "/") {
		if unnumbered, found := strings.CutSuffix(strings.TrimRight(part, "0123456789"), "_"); found {
			part = unnumbered
		}
		if slices.Contains(optimizerNames, part) {
			return true
		}
	}
	return false
}

// isWeight tells parameters from the counters, flags and seeds that are kept in variables too.
func isWeight(key *Key) bool {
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
	return isWeightType(key.DType)
}
