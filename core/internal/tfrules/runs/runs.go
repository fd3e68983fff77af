// Package runs tells whether a model's signatures will run, and give the same answer twice. The judge is a
// session, as TensorFlow Serving has one: it uses the graph, the restore op and the init op, and no Python objects.
package runs

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Check judges the public signatures of a meta graph, and says how many. That is fewer than all only if hundreds
// of them run most of a large graph. Unless isLoaded, it is up to the user to restore variables and fill tables.
// It fails only if ctx ends.
func Check(ctx context.Context, meta *savedmodel.MetaGraph, isLoaded bool) (faults []tfrules.Fault, checked int, err error) {
	signatures := meta.PublicSignatures()
	var filled map[resource]bool
	if isLoaded && len(signatures) > 0 {
		if filled, err = filledOnLoad(ctx, meta); err != nil {
			return nil, 0, err
		}
	}
	budget := 32*meta.Graph.NodeCount() + 1<<22
	for ; checked < len(signatures) && budget > 0; checked++ {
		c := call{meta: meta, signature: signatures[checked]}
		if c.run, err = newRun(ctx, meta.Graph, c.signature.Run()); err != nil {
			return nil, 0, err
		}
		if c.checkPlaceholders(); isLoaded {
			c.checkResources(filled)
		}
		c.checkCompiled()
		c.checkArguments()
		if err := c.checkCertainOps(ctx); err != nil {
			return nil, 0, err
		}
		faults, budget = append(faults, c.faults...), budget-len(c.needed)-len(meta.Graph.Functions)-len(meta.Graph.Nodes)/16
	}
	return faults, checked, nil
}

// InitOp names what a session's loader runs after the restore op. The collection of table initializers is not among it.
func InitOp(meta *savedmodel.MetaGraph) (names []string) {
	if signature := meta.Signature(savedmodel.InitSignatureKey); signature != nil {
		names = signature.Run().Fetches
	}
	for _, collection := range []string{"saved_model_main_op", "legacy_init_op", "serving_init_op"} {
		if len(names) == 0 {
			names, _ = meta.CollectedNodes(collection) // the loader refuses a damaged collection, and runs nothing
		}
	}
	return names
}

// Load is all that a session's loader runs.
func Load(meta *savedmodel.MetaGraph) graph.Run {
	run := graph.Run{Fetches: InitOp(meta)}
	if meta.Saver != nil {
		run.Fetches = append(run.Fetches, meta.Saver.RestoreOp)
	}
	return run
}

// A call is one signature that is being judged.
type call struct {
	*run
	meta      *savedmodel.MetaGraph
	signature *savedmodel.Signature
	faults    []tfrules.Fault
}

func (c *call) report(code tfrules.Code, subject, problem, advice string, nodes ...graph.NodeAt) {
	c.faults = append(c.faults, tfrules.Fault{Code: code, Subject: subject, Problem: problem, Advice: advice, Nodes: nodes})
}

func (c *call) name() string { return "Signature " + tfrules.Quote(c.signature.Key) }

func (c *call) checkPlaceholders() {
	for _, at := range c.needed {
		node := at.Node()
		if !inline.IsPlaceholder(node.Op) || c.isFed[at] {
			continue
		}
		// Whoever calls such a signature from a session feeds the paths of its assets.
		if !slices.ContainsFunc(c.meta.Assets, func(asset savedmodel.Asset) bool { return at.Body.Resolve(asset.Tensor).Node == at.Index }) {
			c.report(tfrules.UnfedPlaceholder, tfrules.Name(at), c.name()+" needs this placeholder, but does not have it among its inputs.",
				"Add it to the signature's inputs, or give it a value with tf.compat.v1.placeholder_with_default, and export again.", at)
		}
	}
}

func (c *call) checkCompiled() {
	var compiled []graph.NodeAt
	for _, function := range c.graph.Functions {
		for _, caller := range c.reach.Callers(function) {
			if caller.Node().Attr("_XlaMustCompile").Bool() || function.Attr("_XlaMustCompile").Bool() {
				compiled = append(compiled, caller.NodeAt)
			}
		}
	}
	if compiled != nil {
		c.report(tfrules.NeedsXLA, c.signature.Key, "It calls a function that must be compiled with XLA.",
			"Serve it with a build that has XLA, or export again with jit_compile=False.", compiled...)
	}
}

// checkArguments compares each call with its function, which TensorFlow does only when the call runs.
func (c *call) checkArguments() {
	for _, function := range c.graph.Functions {
		for _, caller := range c.reach.Callers(function) {
			if !inline.IsCall(caller.Node().Op) || caller.Call.Attr != "f" || len(function.Signature.Attrs) > 0 {
				continue
			}
			passed, declared := caller.Node().Attr("Tin"), function.Signature.Inputs
			if passed.Present && !slices.EqualFunc(passed.DTypes(), declared, func(dtype tensor.DType, arg ops.Arg) bool { return dtype.Base() == arg.DType.Base() }) {
				problem := "The number or the types of this call's inputs are not those of the arguments of function " + tfrules.Quote(function.Name) + "."
				c.report(tfrules.BadEdge, tfrules.Name(caller.NodeAt), problem, tfrules.ExportAgain, caller.NodeAt)
			}
		}
	}
}
