package link

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/inline"
)

// slotNames are the names that TF1's optimizers give their slots, before any "_1".
var slotNames = []string{
	"Adam", "AdaMax", "Adamax", "AdamW", "Nadam", "Momentum", "RMSProp", "Adagrad", "AdagradDA", "Adadelta", "Ftrl",
	"ProximalAdagrad", "LazyAdam", "Adafactor", "LAMB", "RMSprop", "SGD", "adam_m", "adam_v",
}

// counterNames are the variables that those optimizers keep beside their slots.
var counterNames = []string{"beta1_power", "beta2_power"}

func (t *Table) markOptimizers() {
	if t.Objects != nil {
		t.markByObjects()
		return
	}
	if t.MetaGraph != nil {
		t.markByUpdates()
	}
	t.markByNames()
}

// markByObjects marks slots, and the variables that only an optimizer holds. Since Keras 2.11 an
// optimizer keeps its slots as plain children, beside a list of the weights that it trains.
func (t *Table) markByObjects() {
	all := t.Objects.Objects
	isOptimizer := make([]bool, len(all))
	for id := range all {
		isOptimizer[id] = isOptimizer[id] || len(all[id].Slots) > 0 || strings.HasSuffix(all[id].Class, "optimizer")
		for _, child := range all[id].Children {
			if child.Name == "_iterations" && t.byObject[child.Object] != nil {
				isOptimizer[id] = isOptimizer[id] || id != 0
			}
			if strings.HasSuffix(child.Name, "optimizer") && t.Objects.Object(child.Object) != nil {
				isOptimizer[child.Object] = true
			}
		}
		for _, slot := range all[id].Slots {
			if variable := t.byObject[slot.Object]; variable != nil {
				variable.Optimizer, variable.Slot, variable.SlotOf = true, slot.Name, t.byObject[slot.Original]
			}
		}
	}
	if !slices.Contains(isOptimizer, true) {
		return
	}
	inModel := make([]bool, len(all))
	inModel[0] = true
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		for _, child := range all[queue[0]].Children {
			isTrained := child.Name == "_trainable_variables"
			if t.Objects.Object(child.Object) != nil && !inModel[child.Object] && (isTrained || !isOptimizer[queue[0]]) {
				inModel[child.Object] = true
				queue = append(queue, child.Object)
			}
		}
	}
	for id, variable := range t.byObject {
		variable.Optimizer = variable.Optimizer || !inModel[id]
	}
}

// markByUpdates marks what an op such as ApplyAdam changes beside the variable that it trains.
func (t *Table) markByUpdates() {
	g := t.MetaGraph.Graph
	for i := range g.Nodes {
		node := &g.Nodes[i]
		if len(node.Inputs) < 2 || !strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(node.Op, "Resource"), "Sparse"), "Apply") {
			continue
		}
		trained, slots := t.byNode[g.Resolve(node.Inputs[0]).Node], g.InputSlots(node)
		for position := 1; position < min(len(slots), inline.DataInputs(node)); position++ {
			if state := t.byNode[g.Resolve(node.Inputs[position]).Node]; state != nil && trained != nil && state.Shape.Equal(trained.Shape) && slots[position].Name != "lr" {
				state.Optimizer, state.Slot, state.SlotOf = true, slots[position].Name, trained
			}
		}
	}
}

// markByNames relies on TF1's habit of calling a slot "<variable>/<optimizer>".
func (t *Table) markByNames() {
	var byName map[string]*Variable
	for _, variable := range t.Variables {
		slash := strings.LastIndexByte(variable.Name, '/')
		last := variable.Name[slash+1:]
		stem := unnumbered(last)
		if slices.Contains(counterNames, stem) || strings.Contains(variable.Key, slotMarker) || isOptimizerScope(variable.Name[:slash+1]) {
			variable.Optimizer = true
		}
		if slash < 0 || variable.Trainable == TrainableYes || !slices.Contains(slotNames, stem) {
			continue
		}
		if byName == nil {
			byName = make(map[string]*Variable, len(t.Variables))
			for _, other := range t.Variables {
				byName[other.Name] = other
			}
		}
		// An optimizer that runs inside a scope puts that scope in front.
		for name, tries := variable.Name[:slash], 0; name != "" && variable.SlotOf == nil && tries < 4; tries++ {
			variable.SlotOf = byName[name]
			_, name, _ = strings.Cut(name, "/")
		}
		if variable.SlotOf != nil {
			variable.Optimizer, variable.Slot = true, last
		}
	}
}

func unnumbered(name string) string {
	end := len(name)
	for end > 0 && '0' <= name[end-1] && name[end-1] <= '9' { // TrimRight would make a set of the digits for each key
		end--
	}
	return strings.TrimSuffix(name[:end], "_")
}

// isOptimizerScope knows Keras's habit under TF1: "Adam/iterations", "training/Adam/dense/kernel/m".
func isOptimizerScope(scope string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(scope, "training/"), "/")
	return slices.Contains(slotNames, unnumbered(first))
}
