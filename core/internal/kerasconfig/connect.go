package kerasconfig

import "slices"

// maxOutputs is the most outputs of one call.
const maxOutputs = 1024

// A reference is [layer, node, tensor] in a config, which cannot be resolved until all are read.
type reference struct {
	from        *Layer // that makes it
	layer       string
	node, index int
	stored      Tensor
	isOutput    bool // of the model
	resolve     func(Source)
}

// A connector wires the layers of a functional model.
type connector struct {
	model      *Layer
	references []reference
	isKeras3   bool
}

func connect(model *Layer) {
	c, g := &connector{model: model}, model.Graph
	for _, l := range g.Layers {
		for node := range l.Entry.Get("inbound_nodes").Items() {
			if l.Kind != Input {
				c.addCall(l, node)
			}
		}
		if l.Kind == Input {
			l.Calls = []*Call{{Layer: l, stored: []Tensor{declaredInput(l.Config)}}}
		}
	}
	c.addPorts(&g.Inputs, "", model.Config.Get("input_layers"))
	c.addPorts(&g.Outputs, "", model.Config.Get("output_layers"))
	c.resolve()
	g.sortCalls()
}

func asReference(v Value) (ref reference, isOne bool) {
	if v.Class() == "__keras_tensor__" {
		v = v.Get("config")
		ref, isOne = asReference(v.Get("keras_history"))
		ref.stored = Tensor{sane(v.Get("shape").Shape()), dtypeNamed(v.Get("dtype").Text())}
		return ref, isOne
	}
	if !v.At(0).IsText() {
		return ref, false
	}
	ref = reference{layer: v.At(0).Text(), node: int(v.At(1).Int(-1)), index: int(v.At(2).Int(-1))}
	return ref, ref.node >= 0 && ref.index >= 0
}

// addCall reads one inbound node, in any of the three ways of writing it.
func (c *connector) addCall(l *Layer, node Value) {
	call := &Call{Layer: l, Number: len(l.Calls)}
	l.Calls = append(l.Calls, call)
	if args := node.Get("args"); args.IsList() {
		c.isKeras3, call.Keywords = true, node.Get("kwargs")
		for argument := range args.Items() {
			if c.addTensors(call, "", argument) {
				argument = Value{}
			}
			call.Constants = append(call.Constants, argument)
		}
	} else {
		// Keras 2 writes the first argument, and repeats the others with each of its tensors.
		first := node
		for !first.At(0).IsText() && first.Exists() {
			first = firstPart(first)
		}
		constant := Value{}
		if call.Keywords = first.At(3); !c.addTensors(call, "", node) {
			constant = first.At(2)
		}
		call.Constants = []Value{constant}
	}
	for keyword, argument := range call.Keywords.Members() {
		c.addTensors(call, keyword, argument)
	}
}

func firstPart(v Value) Value {
	for part := range v.Parts() {
		return part
	}
	return Value{}
}

// addTensors finds those at any depth of an argument, and reports whether there are any.
func (c *connector) addTensors(call *Call, keyword string, argument Value) (found bool) {
	if ref, isOne := asReference(argument); isOne {
		slot := len(call.Inputs)
		call.Inputs = append(call.Inputs, Argument{Keyword: keyword, position: len(call.Constants)})
		ref.from, ref.resolve = call.Layer, func(source Source) { call.Inputs[slot].Source = source }
		c.references = append(c.references, ref)
		return true
	}
	if argument.At(0).Text() == "_CONSTANT_VALUE" {
		return false
	}
	var others []Mixed
	for part := range argument.Parts() {
		if c.addTensors(call, keyword, part) {
			found = true
		} else if part.IsSet() {
			others = append(others, Mixed{part, len(call.Inputs)})
		}
	}
	if found {
		call.Mixed = append(call.Mixed, others...)
	}
	return found
}

func (c *connector) addPorts(ports *[]Port, key string, v Value) {
	if ref, isOne := asReference(v); isOne {
		slot := len(*ports)
		*ports = append(*ports, Port{Key: key})
		ref.from, ref.isOutput, ref.resolve = c.model, true, func(source Source) { (*ports)[slot].Source = source }
		c.references = append(c.references, ref)
		return
	}
	for item := range v.Items() {
		c.addPorts(ports, key, item)
	}
	for name, member := range v.Members() {
		if !v.IsList() {
			c.addPorts(ports, name, member)
		}
	}
}

func (c *connector) resolve() {
	g, named, usesFirstNode := c.model.Graph, map[string]*Layer{}, map[string]bool{}
	for _, l := range g.Layers {
		named[l.Name] = l
	}
	for _, ref := range c.references {
		usesFirstNode[ref.layer] = usesFirstNode[ref.layer] || ref.node == 0 && !ref.isOutput
	}
	for _, ref := range c.references {
		l := named[ref.layer]
		if l != nil && ref.node > 0 && c.countsFromOne(l, ref, usesFirstNode[ref.layer]) {
			ref.node, l.IsCountedFromOne = ref.node-1, true
		}
		if l != nil && c.isKeras3 && len(l.Calls) == 1 {
			ref.node = 0 // early releases also counted a layer's calls in other models
		}
		if l == nil || ref.node >= len(l.Calls) || ref.index >= maxOutputs {
			g.Problems = append(g.Problems, Problem{Layer: ref.from, Target: ref.layer})
			continue
		}
		call := l.Calls[ref.node]
		call.stored = append(call.stored, make([]Tensor, max(0, ref.index+1-len(call.stored)))...)
		if ref.stored.Shape != nil {
			call.stored[ref.index] = ref.stored
		}
		call.IsConsumed = call.IsConsumed || !ref.isOutput
		ref.resolve(Source{call, ref.index})
	}
}

// countsFromOne reports whether a reference counts the call by which a nested model was built.
func (c *connector) countsFromOne(l *Layer, ref reference, usesFirstNode bool) bool {
	switch {
	case l.Kind != Model && l.Kind != Custom:
		return false
	case c.isKeras3 && ref.isOutput:
		return l.Kind == Model && !l.Graph.isSequential()
	case l.Kind == Model && !c.isKeras3:
		return !usesFirstNode && (!l.Graph.isSequential() || l.Graph.hasDeclaredInput())
	}
	return !usesFirstNode && (!ref.isOutput || len(l.Calls) == 1)
}

func (g *Graph) isSequential() bool { return g != nil && g.IsSequential }

func (g *Graph) hasDeclaredInput() bool {
	return len(g.Calls) > 0 && g.Calls[0].stored[0].Shape != nil || len(g.Layers) > 0 && g.Layers[0].Entry.Exists()
}

// sortCalls puts each call after those that feed it, and otherwise keeps the order of the config.
func (g *Graph) sortCalls() {
	const unseen, waiting, placed = 0, 1, 2
	type visit struct {
		call *Call
		next int
	}
	state := map[*Call]int{}
	for _, l := range g.Layers {
		for _, start := range l.Calls {
			for path := []visit{{call: start}}; len(path) > 0 && state[start] != placed; {
				top := &path[len(path)-1]
				if state[top.call] = waiting; top.next == len(top.call.Inputs) {
					state[top.call], top.call.Index = placed, len(g.Calls)
					g.Calls, path = append(g.Calls, top.call), path[:len(path)-1]
					continue
				}
				feeder := top.call.Inputs[top.next].Call
				if top.next++; feeder != nil && state[feeder] == waiting {
					g.Problems = append(g.Problems, Problem{Layer: top.call.Layer, IsCycle: true, Target: feeder.Layer.Name})
				} else if feeder != nil && state[feeder] == unseen {
					path = append(path, visit{call: feeder})
				}
			}
		}
	}
	g.Problems = slices.Compact(g.Problems)
}
