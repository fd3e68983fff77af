// Package tfrules is what TensorFlow demands of a model. Each package below it asks one question:
// will the file parse, will the graph import, will a signature run.
package tfrules

import "github.com/tfloupe/tfloupe/core/graph"

// A Fault is a broken rule, or something that the user should know. Several may share a code and a subject.
type Fault struct {
	Code    Code
	Subject string
	Problem string // whole sentences
	Advice  string
	Nodes   []graph.NodeAt
}

// A Code names a rule, as package check reports it.
type Code string

// The codes.
const (
	DanglingInput Code = "dangling-input"
	DuplicateNode Code = "duplicate-node"
	Cycle         Code = "cycle"
	BadNode       Code = "bad-node"
	BadEdge       Code = "bad-edge"
	ShapeConflict Code = "shape-conflict"

	VariableNotRestored Code = "variable-not-restored"
	TableNotInitialized Code = "table-not-initialized"
	UnfedPlaceholder    Code = "unfed-placeholder"
	NeedsGPU            Code = "needs-gpu"
	TrainingMode        Code = "training-mode"
	ChannelsFirst       Code = "channels-first"
	NeedsXLA            Code = "needs-xla"
)

// ExportAgain is the advice for a graph that TensorFlow itself would not have written.
const ExportAgain = "Export the graph again, or fix the step that edited it."

// At is a fault whose subject is its one node.
func At(node graph.NodeAt, code Code, problem, advice string) Fault {
	return Fault{code, Name(node), problem, advice, []graph.NodeAt{node}}
}

// Name is "node" or "function/node".
func Name(node graph.NodeAt) string {
	if function := node.Body.Function; function != nil {
		return function.Name + "/" + node.Node().Name
	}
	return node.Node().Name
}

// Quote sets a model's text off from our sentence around it.
func Quote(text string) string { return `"` + text + `"` }
