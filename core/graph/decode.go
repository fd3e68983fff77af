package graph

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/progress"
)

// maxProblems keeps a library that is damaged throughout from listing every function.
const maxProblems = 100

type decoder struct {
	*Graph
	meter       *progress.Meter
	spareInputs []string // input lists are cut from larger allocations
	recentOps   [128]string
}

// Decode reads a GraphDef. Several messages are merged,
// as protobuf requires of a field that occurs twice. It is for this module only.
func Decode(ctx context.Context, messages ...wire.Message) (*Graph, error) {
	g := &Graph{Dialect: TensorFlow, stored: messages, functions: map[string]*Function{}}
	g.graph = g
	d := decoder{Graph: g, meter: progress.Start(ctx, "Reading the graph", 0)}
	var err error
	for _, message := range messages {
		g.Nodes = slices.Grow(g.Nodes, d.count(message.Read(&err), wire.Bytes|1))
		for r := message.Read(&err); r.Next(); {
			switch r.Tag {
			case wire.Bytes | 1:
				g.Nodes = append(g.Nodes, d.node(&r))
			case wire.Bytes | 2:
				d.library(r.Nested())
			case wire.Bytes | 4:
				d.versions(r.Nested())
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

// count is a cheap first pass that saves growing a long list of nodes many times.
func (d *decoder) count(r wire.Reader, tag wire.Tag) int {
	count := 0
	for r.Next() {
		// An empty node takes two bytes here and sixty times that in memory.
		if r.Tag == tag && r.Uint() == 0 {
			r.Fail("a node is empty")
		}
		if r.Tag == tag {
			count++
		}
		if err := d.meter.Tick(); err != nil {
			r.Stop(err)
		}
	}
	return count
}

func (d *decoder) node(field *wire.Reader) Node {
	node := Node{stored: field.Message()}
	if cap(d.spareInputs) < 8 {
		d.spareInputs = make([]string, 0, 512)
	}
	inputs := d.spareInputs
	for r := field.Nested(); r.Next(); {
		switch r.Tag {
		case wire.Bytes | 1:
			node.Name = r.Text()
		case wire.Bytes | 2:
			node.Op = d.op(&r)
		case wire.Bytes | 3:
			inputs = append(inputs, r.Text())
		case wire.Bytes | 4:
			node.Device = r.Text()
		}
	}
	node.Inputs, d.spareInputs = slices.Clip(inputs), inputs[len(inputs):]
	if err := d.meter.Tick(); err != nil {
		field.Stop(err)
	}
	return node
}

// op lets nodes share their op's name. Reading a copy in each node's own part of the file would miss the processor's cache.
func (d *decoder) op(r *wire.Reader) string {
	op := r.RawString()
	if op == "" {
		return ""
	}
	recent := &d.recentOps[(len(op)+7*int(op[0])+31*int(op[len(op)-1]))%len(d.recentOps)]
	if *recent != op {
		*recent = r.Text()
	}
	return *recent
}

func (d *decoder) versions(r wire.Reader) {
	for r.Next() {
		switch {
		case r.Tag == wire.Varint|1:
			d.Producer = r.Int32()
		case r.Tag == wire.Varint|2:
			d.MinConsumer = r.Int32()
		case r.Tag.Number() == 3:
			r.Scalars(wire.Varint, func(version uint64) { d.BadConsumers = append(d.BadConsumers, int(int32(version))) })
		}
	}
}

func (d *decoder) library(r wire.Reader) {
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			if err := d.addFunction(r.Message()); err != nil {
				r.Stop(err)
			}
		case wire.Bytes | 2:
			if d.Gradients == nil {
				d.Gradients = map[string]string{}
			}
			function, gradient := r.TextEntry()
			d.Gradients[function] = gradient
		}
	}
}

// addFunction turns damage into a Problem, so that the rest of the graph still opens.
func (d *decoder) addFunction(message wire.Message) error {
	function, err := d.function(message)
	if err == nil && function.Name == "" {
		err = message.Damaged("a function has no name")
	}
	if err == nil {
		d.Functions = append(d.Functions, function)
		if d.functions[function.Name] == nil {
			d.functions[function.Name] = function
		}
		return nil
	}
	problem := *fault.From(message.File(), err)
	if problem.Kind != fault.Damaged {
		return err
	}
	problem.Detail = "One function is left out."
	if function.Name != "" {
		problem.Detail = fmt.Sprintf("Function %q is left out.", function.Name)
	}
	if len(d.Problems) < maxProblems {
		d.Problems = append(d.Problems, &problem)
	}
	return nil
}

func (d *decoder) function(message wire.Message) (function *Function, err error) {
	function = &Function{stored: message}
	function.Function, function.graph = function, d.Graph
	returns, controlReturns := map[string]string{}, map[string]string{}
	var countErr error // the second pass meets the same fault, by when it knows the function's name
	function.Nodes = make([]Node, 0, d.count(message.Read(&countErr), wire.Bytes|3))
	for r := message.Read(&err); r.Next(); {
		switch r.Tag {
		case wire.Bytes | 1:
			function.Signature = ops.DecodeDef(r.Nested())
			function.Name = function.Signature.Name
			if countErr != nil {
				return function, countErr
			}
		case wire.Bytes | 3:
			if countErr == nil {
				function.Nodes = append(function.Nodes, d.node(&r))
			}
		case wire.Bytes | 4:
			output, tensor := r.TextEntry()
			returns[output] = tensor
		case wire.Bytes | 6:
			output, node := r.TextEntry()
			controlReturns[output] = node
		}
	}
	function.Returns = make([]string, len(function.Signature.Outputs))
	for i, output := range function.Signature.Outputs {
		function.Returns[i] = returns[output.Name]
	}
	function.ControlReturns = slices.Sorted(maps.Values(controlReturns))
	if countErr != nil {
		return function, countErr
	}
	return function, err
}
