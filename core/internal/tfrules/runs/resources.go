package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A resource is a variable or a table as a session knows it: nodes with one shared name are the same.
type resource struct{ container, name string }

func resourceOf(at graph.NodeAt) resource {
	node := at.Node()
	return resource{node.Attr("container").Text(), cmp.Or(node.Attr("shared_name").Text(), node.Name)}
}

// isFixedTable leaves out the mutable tables, which start empty and work all the same.
func isFixedTable(op string) bool { return op == "HashTable" || op == "HashTableV2" }

func readsHandle(op string) bool {
	switch op {
	case "ReadVariableOp", "ResourceGather", "ResourceGatherNd", "AssignAddVariableOp", "AssignSubVariableOp", "LookupTableFind", "LookupTableFindV2", "AssignAdd", "AssignSub":
		return true
	}
	return false
}

// mayFill lists the resources that the run gives to any op that is not known only to read them. That takes in
// custom ops, and a test for whether a variable has a value.
func (r *run) mayFill() map[resource]bool {
	var handles []value
	takesHandles := map[string]bool{}
	for _, at := range r.needed {
		op := at.Node().Op
		takes, known := takesHandles[op]
		if !known {
			takes = r.takesHandles(op)
			takesHandles[op] = takes
		}
		for position := 0; takes && position < len(at.Node().Inputs); position++ {
			if position == 0 || !strings.HasPrefix(op, "Assign") {
				handles = append(handles, input(at, position))
			}
		}
	}
	filled := map[resource]bool{}
	for _, at := range r.makers(handles) {
		if op := at.Node().Op; inline.IsVariable(op) || isFixedTable(op) {
			filled[resourceOf(at)] = true
		}
	}
	return filled
}

func (r *run) takesHandles(op string) bool {
	def := r.graph.Def(op)
	if def == nil || readsHandle(op) || r.handsOn(op) || inline.IsIdentity(op) || strings.HasPrefix(op, "Ref") || op == "DisableCopyOnRead" {
		return def == nil
	}
	for _, arg := range def.Inputs {
		if arg.IsRef || arg.DType == tensor.Resource {
			return true
		}
	}
	return false
}

func filledOnLoad(ctx context.Context, meta *savedmodel.MetaGraph) (map[resource]bool, error) {
	load, err := newRun(ctx, meta.Graph, Load(meta))
	if err != nil {
		return nil, err
	}
	load.needed = slices.Collect(load.reach.Nodes(graph.MayRun)) // old functions do not say which nodes must run
	filled := load.mayFill()
	if meta.Saver == nil { // Python's loader makes one
		names, _ := meta.CollectedVariables("variables")
		for _, name := range names {
			if node := meta.Graph.Resolve(name).Node; node >= 0 {
				filled[resourceOf(graph.NodeAt{Body: &meta.Graph.Body, Index: node})] = true
			}
		}
	}
	return filled, nil
}

// read lists the variables and tables that the run reads.
func (r *run) read() []graph.NodeAt {
	var handles []value
	for _, at := range r.needed {
		if op := at.Node().Op; readsHandle(op) {
			handles = append(handles, input(at, 0))
		} else if op == "VariableV2" || op == "Variable" { // any op reads one of these
			handles = append(handles, value{at.Body, graph.Source{Node: at.Index, Argument: -1}})
		}
	}
	return r.makers(handles)
}

func (c *call) checkResources(filledOnLoad map[resource]bool) {
	var variables []graph.NodeAt
	var names []string
	var filledByCall map[resource]bool
	for _, at := range c.read() {
		op := at.Node().Op
		if !inline.IsVariable(op) && !isFixedTable(op) || filledOnLoad[resourceOf(at)] {
			continue
		}
		if filledByCall == nil {
			filledByCall = c.mayFill()
		}
		switch {
		case filledByCall[resourceOf(at)]:
		case isFixedTable(op):
			c.report(tfrules.TableNotInitialized, tfrules.Name(at), c.name()+" looks up this table, but neither the init op nor the restore op fills it.", c.tableAdvice(), at)
		default:
			variables, names = append(variables, at), append(names, tfrules.Quote(at.Node().Name))
		}
	}
	if variables != nil {
		problem := fmt.Sprintf("It reads %s that neither the restore op nor the init op assigns: %s.", plain.Count(len(names), "variable"), prose.Series(names, 2))
		c.report(tfrules.VariableNotRestored, c.signature.Key, problem, c.variableAdvice(), variables...)
	}
}

func (c *call) tableAdvice() string {
	if c.meta.Objects != nil {
		return "Make the table an attribute of the object that you save, and export again."
	}
	return "Export again with main_op=tf.compat.v1.tables_initializer()."
}

func (c *call) variableAdvice() string {
	if c.meta.Objects != nil {
		return "tf.saved_model.save does that to a Keras 3 model. Save it with model.export(path), or with keras.export.ExportArchive, instead."
	}
	return "For local variables, export again with main_op=tf.compat.v1.local_variables_initializer(). Give any others to the Saver."
}
