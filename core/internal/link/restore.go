package link

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Restore is a read of a checkpoint key that the graph makes when it is loaded.
// A partitioned key has several, and a TF2 model has one for checkpoint.ObjectGraphKey.
type Restore struct {
	Key      string
	DType    tensor.DType
	Shape    tensor.Shape // that the whole key must have; nil if the graph does not say
	Slice    *Slice       // nil if the whole key is read
	Variable *Variable    // nil if the value goes elsewhere, as into a table
}

// A Slice is a box within a tensor.
type Slice struct {
	Whole tensor.Shape // of the tensor
	Start []int64
	Shape tensor.Shape // of the box
}

// parseSlice reads a whole shape followed by "start,length" or "-" for each axis, as in
// "4 2 0,2:-". It is nil for anything else.
func parseSlice(spec string) *Slice {
	fields := strings.Fields(spec)
	if len(fields) < 2 {
		return nil
	}
	extents := strings.Split(fields[len(fields)-1], ":")
	if len(extents) != len(fields)-1 {
		return nil
	}
	slice := &Slice{}
	for axis, extent := range extents {
		if extent == "-" {
			extent = "0," + fields[axis]
		}
		from, length, _ := strings.Cut(extent, ",")
		var numbers [3]int64
		for i, text := range [3]string{fields[axis], from, length} {
			number, err := strconv.ParseUint(text, 10, 62)
			if numbers[i] = int64(number); err != nil {
				return nil
			}
		}
		slice.Whole, slice.Start, slice.Shape = append(slice.Whole, numbers[0]), append(slice.Start, numbers[1]), append(slice.Shape, numbers[2])
	}
	return slice
}

func isRestore(op string) bool { return op == "RestoreV2" || op == "Restore" || op == "RestoreSlice" }

func isAssign(op string) bool { return op == "AssignVariableOp" || op == "Assign" }

// restoreRoots names what a loader runs. A bare GraphDef does not say, so its savers are looked for.
func (t *Table) restoreRoots() []string {
	g := t.MetaGraph.Graph
	if saver := t.MetaGraph.Saver; saver != nil && saver.RestoreOp != "" {
		name, _ := graph.SplitTensorName(saver.RestoreOp)
		return []string{"^" + name}
	}
	var savers, others []string
	for i := range g.Nodes {
		node := &g.Nodes[i]
		if node.Op == "NoOp" && strings.HasSuffix(node.Name, "/restore_all") {
			savers = append(savers, "^"+node.Name)
		} else if inline.IsCall(node.Op) {
			if callee := inline.Callee(g, node); callee != nil && slices.ContainsFunc(callee.Nodes, func(n graph.Node) bool { return isRestore(n.Op) }) {
				others = append(others, "^"+node.Name)
			}
		}
	}
	return append(savers[:min(1, len(savers))], others...)
}

func (t *Table) followRestores(ctx context.Context) error {
	if roots := t.restoreRoots(); len(roots) > 0 {
		flat, err := inline.Expand(ctx, inline.Request{Body: &t.MetaGraph.Graph.Body, Roots: roots})
		if err != nil {
			return err
		}
		t.readRestores(flat)
	}
	if len(t.Restores) == 0 { // a Saver made later would use the names of the nodes
		for _, variable := range t.Variables {
			if t.checkpoint.Entry(variable.Node) != nil {
				variable.Key = variable.Node
			}
		}
	}
	return nil
}

func (t *Table) readRestores(flat *inline.Graph) {
	exact := flat.Bypass(func(id int32) bool { return flat.Nodes[id].Role == inline.Passes })
	// A Saver may cast or reshape what it read, and then the key need not look like the variable.
	loose := flat.Bypass(func(id int32) bool {
		node := &flat.Nodes[id]
		return node.Role == inline.Passes || node.Op() == "Reshape" || node.Op() == "Cast"
	})
	ranges := map[int32][2]int{}
	for id := range int32(len(flat.Nodes)) {
		if isRestore(flat.Nodes[id].Op()) {
			first := len(t.Restores)
			t.addRestores(flat, exact, id)
			ranges[id] = [2]int{first, len(t.Restores)}
		}
	}
	for id := range int32(len(flat.Nodes)) {
		inputs := flat.InputsOf(id)
		if !isAssign(flat.Nodes[id].Op()) || len(inputs) < 2 {
			continue
		}
		variable, read := t.variableAt(flat, exact.Source(inputs[0]).Node), loose.Source(inputs[1])
		span := ranges[read.Node]
		if variable == nil || read.Output < 0 || int(read.Output) >= span[1]-span[0] {
			continue
		}
		restore := &t.Restores[span[0]+int(read.Output)]
		restore.Variable, variable.Key, variable.Slice = variable, restore.Key, restore.Slice
		checked := flat.Nodes[id].Stored().Attr("validate_shape")
		mayDiffer := flat.Nodes[id].Op() == "Assign" && checked.Present && !checked.Bool()
		if restore.Slice == nil && !mayDiffer && exact.Source(inputs[1]) == read {
			restore.Shape = variable.Shape
		}
	}
}

func (t *Table) variableAt(flat *inline.Graph, id int32) *Variable {
	if id < 0 || flat.Nodes[id].Kind != inline.Op {
		return nil
	}
	return t.At(&flat.Nodes[id])
}

// At returns the variable that a stored node is, or nil.
func (t *Table) At(node *inline.Node) *Variable {
	if body := node.Frame.Body; body.Function != nil {
		return t.inFunction[body][int(node.Index)]
	}
	return t.byNode[int(node.Index)]
}

func (t *Table) addRestores(flat *inline.Graph, bypass *inline.Bypass, id int32) {
	node, inputs := flat.Nodes[id].Stored(), flat.InputsOf(id)
	dtypes := node.Attr("dtypes").DTypes()
	if node.Op != "RestoreV2" {
		dtypes = node.Attr("dt").DTypes()
	}
	texts := func(position int) (texts []string) {
		if position >= len(inputs) {
			return nil
		}
		source := bypass.Source(inputs[position])
		if source.Node < 0 || source.Control || flat.Nodes[source.Node].Op() != "Const" {
			return nil
		}
		// A constant that cannot be read names no keys.
		if values, err := flat.Nodes[source.Node].Stored().Attr("value").Constant().Tensor(); err == nil && values.DType == tensor.String {
			_ = values.EachString(int64(len(dtypes)), func(_ int64, text string) error {
				texts = append(texts, text)
				return nil
			})
		}
		return texts
	}
	keys, specs := texts(1), texts(2)
	for i, key := range keys {
		restore := Restore{Key: key, DType: dtypes[i]}
		if i < len(specs) {
			if restore.Slice = parseSlice(specs[i]); restore.Slice != nil {
				restore.Shape = restore.Slice.Whole
			}
		}
		t.Restores = append(t.Restores, restore)
	}
}
