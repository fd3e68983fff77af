package behaviour

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/progress"
)

// loopValue is the op of what a loop hands to its functions anew in each round.
const loopValue = "loop value"

// A builder fills a program.
type builder struct {
	*model
	*program
	ctx   context.Context
	meter *progress.Meter
	err   error

	lastWrites map[*Stored]ref
	foundWrite bool // to a variable or table that was taken for unchanging
}

// A block is the top level, or one use of a function that is not simply called.
type block struct {
	*builder
	flat      *inline.Graph
	bypass    *inline.Bypass
	scopes    map[*inline.Frame]string
	prefix    string
	depth     int
	arguments []ref
	ids       []int32         // 1 + the term of each node
	results   map[int32][]ref // of the loops and branches
	values    []ref           // of each node that only reads a variable; otherwise noRef
	effects   []ref
}

func (m *model) flatten(ctx context.Context, c call) (*program, error) {
	p := &program{outputs: map[string]ref{}}
	p.root = sync.OnceValue(p.findRoot)
	b := &builder{model: m, program: p, ctx: ctx, meter: progress.Start(ctx, "Reading the computation", 0), lastWrites: map[*Stored]ref{}}
	request := inline.Request{Body: &m.graph.Body}
	for _, e := range c.inputs {
		request.Feeds, p.mates = append(request.Feeds, e.tensor), append(p.mates, e.mate)
	}
	for _, e := range c.outputs {
		request.Roots = append(request.Roots, e.tensor)
	}
	top := b.open(request, "", 0, nil)
	if top == nil {
		top = &block{builder: b, flat: &inline.Graph{}}
	}
	for i, e := range c.inputs {
		p.inputs = append(p.inputs, top.feed(e, i).term)
	}
	roots := top.fill(len(c.outputs))
	for i, e := range c.outputs {
		p.outputs[e.key] = roots[i]
	}
	if p.effects = top.effects; b.err != nil {
		return nil, b.err
	}
	if b.foundWrite { // a loop may have read it before
		return m.flatten(ctx, c)
	}
	return p, p.settle(ctx, slices.Concat(roots, p.effects))
}

// open returns nil past the limits that keep a small file from describing billions of ops.
func (b *builder) open(request inline.Request, prefix string, depth int, arguments []ref) *block {
	if b.err != nil || depth > inline.MaxDepth || b.room < 0 {
		return nil
	}
	if b.opensModules {
		request.Opens = xla.Main
	}
	flat, err := inline.Expand(b.ctx, request)
	if b.err = err; err != nil {
		return nil
	}
	b.room -= len(flat.Nodes) + len(flat.Inputs) + len(request.Body.Nodes)/16
	k := &block{builder: b, flat: flat, scopes: flat.Scopes(), prefix: prefix, depth: depth, arguments: arguments, ids: make([]int32, len(flat.Nodes)), results: map[int32][]ref{}}
	k.bypass, k.values = flat.Bypass(k.passes), slices.Repeat([]ref{noRef}, len(flat.Nodes))
	if depth == 0 {
		b.terms = slices.Grow(b.terms, len(flat.Nodes)/2)
	}
	return k
}

func (k *block) feed(e end, position int) ref {
	identity := position // which a pair of inputs shares
	if k.side == 1 {
		if identity = e.mate; e.mate < 0 {
			identity = -1 - position
		}
	}
	t := term{op: "input", isInput: true, prefix: e.key, settings: []setting{{name: "dtype", text: e.kind}}, deep: mix(7, uint64(identity))}
	if e.fallback != nil {
		t.operands = []ref{k.add(term{stored: k.constant(*e.fallback, "default")})}
	}
	r := k.add(t)
	if position < len(k.flat.Feeds) && k.flat.Feeds[position].Node >= 0 {
		k.ids[k.flat.Feeds[position].Node] = r.term + 1
	}
	return r
}

// fill adds the block's terms, and returns its first so many roots.
func (k *block) fill(count int) (roots []ref) {
	if len(k.flat.Roots) < count {
		return slices.Repeat([]ref{k.add(term{op: "call", doubt: "functions that are nested too deeply or used too often"})}, count)
	}
	walk, isAwaited := k.flat.Walk(func(_ int32, input inline.Input) int32 { return input.Node }), make([]bool, len(k.flat.Nodes))
	for _, inputs := range [][]inline.Input{k.flat.Roots, k.flat.Inputs} {
		for _, input := range inputs {
			if input.Control && input.Node >= 0 {
				isAwaited[input.Node] = true
			}
		}
	}
	for _, root := range k.flat.Roots {
		for _, id := range walk.From(root.Node) {
			if k.err == nil {
				k.err = k.meter.Tick()
			}
			if k.flat.Nodes[id].Kind == inline.Op && k.err == nil {
				k.addNode(id, isAwaited[id])
			}
		}
	}
	k.addPlatforms()
	for _, root := range k.flat.Roots[:count] {
		roots = append(roots, k.value(root))
	}
	return roots
}

func (k *block) passes(id int32) bool {
	switch node := &k.flat.Nodes[id]; {
	case node.Kind != inline.Op:
		return node.Role == inline.Passes
	case k.family == Layers:
		return k.isIdle(node.Stored())
	case node.Role == inline.Reads: // an Enter, since a ReadVariableOp may have to wait for a write
		return node.Frame.Body.Graph().Role(node.Op()) != graph.Reads
	default:
		return node.Role == inline.Passes || node.Op() == inline.Sharding
	}
}

func (k *block) value(input inline.Input) ref {
	if input = k.bypass.Source(input); input.Node < 0 {
		return k.add(term{op: "missing", doubt: "an input that names no node"})
	}
	if node := &k.flat.Nodes[input.Node]; node.Kind == inline.Parameter {
		return k.arguments[node.Index]
	}
	if value := k.values[input.Node]; value != noRef {
		return value
	}
	if results := k.results[input.Node]; input.Output >= 0 && int(input.Output) < len(results) {
		return results[input.Output]
	}
	return ref{k.termOf(input.Node), input.Output}
}

// termOf makes room for a node, which a TF1 loop uses before it is added.
func (k *block) termOf(id int32) int32 {
	if k.ids[id] == 0 {
		k.ids[id] = k.add(term{op: "cycle", doubt: "a cycle"}).term + 1
	}
	return k.ids[id] - 1
}

func (k *block) addNode(id int32, isAwaited bool) {
	node := &k.flat.Nodes[id]
	stored := node.Stored()
	t := term{op: stored.Op, prefix: k.prefix + k.scopes[node.Frame], node: stored, body: node.Frame.Body, closesLoop: node.Role == inline.LoopEnd}
	if k.passes(id) && k.bypass.Source(inline.Input{Node: id}).Node != id {
		k.notePassed(id, t)
		return
	}
	hasEffect := false
	if t.stored = k.leaf(node); t.stored == nil {
		if k.addOperands(id, &t); k.readsFirstValue(&t) && k.ids[id] == 0 {
			k.values[id] = t.operands[0]
			return
		}
		k.describe(&t)
		state, targets := k.stateOf(&t), k.writtenBy(&t)
		after := k.lastWritesOf(state)
		hasEffect = isAwaited && k.model.effects.Has(stored) && !areSeeds(targets)
		if calls := k.functionsOf(&t); len(calls) > 0 {
			if len(state) > 0 { // an earlier round may have written it
				k.noteWrite(state, k.loopValue(&t, -1, after))
			}
			hasEffect, targets = k.addFunctions(id, &t, calls), state
		}
		if t.operands = append(t.operands, after...); len(targets) > 0 {
			k.noteWrite(targets, ref{term: k.termOf(id)})
		}
	}
	own := k.termOf(id)
	if k.terms[own] = t; hasEffect {
		k.effects = append(k.effects, ref{term: own})
	}
}

func (k *block) notePassed(id int32, t term) {
	if k.family == Layers {
		k.describe(&t)
		k.idle = append(k.idle, t)
		return
	}
	// Freezing leaves the read of a variable behind, as an Identity of that name.
	if last := stem(t.node.Name[strings.LastIndexByte(t.node.Name, '/')+1:]); t.op == "Identity" && (last == "ReadVariableOp" || last == "read") {
		if source := k.value(inline.Input{Node: id}); k.at(source).stored != nil {
			k.at(source).stored.wasVariable = true
		}
	}
}

func (k *block) addOperands(id int32, t *term) {
	inputs := k.flat.InputsOf(id)
	t.operands = make([]ref, 0, len(inputs))
	for i, input := range inputs {
		if input.Control {
			continue
		}
		r := k.value(input)
		if source := k.bypass.Source(input); source.Node >= 0 && source.Output < 0 { // of an op that is not declared
			spelling := t.node.Inputs[i]
			r.port = int32(mixText(0, spelling[strings.IndexByte(spelling, ':')+1:]) >> 34)
		}
		t.operands = append(t.operands, r)
	}
	if words := k.vocabulary(t.node); words != nil {
		t.operands = append(t.operands, k.add(term{stored: words}))
	}
	switch last := len(t.operands) - 1; {
	case t.op == "Assert" && last > 0: // its message names nodes
		t.operands = t.operands[:1]
	case t.op == "GatherV2" && last == 2 && k.at(t.operands[last]).stored.isInteger(t.node.Attr("batch_dims").Int()): // as a frozen ResourceGather
		t.operands = t.operands[:last]
	}
}

func (k *block) functionsOf(t *term) []graph.Call {
	if t.stored != nil || !t.hasFunctions {
		return nil
	}
	return t.body.Graph().Calls(t.node)
}

// addFunctions puts the ops of a node's functions into the program, and reports whether they have effects.
func (k *block) addFunctions(id int32, t *term, calls []graph.Call) (hasEffects bool) {
	var effects []ref
	use := func(function *graph.Function, arguments []ref) []ref {
		request := inline.Request{Body: &function.Body, Roots: slices.Clone(function.Returns)}
		for _, name := range function.ControlReturns {
			request.Roots = append(request.Roots, "^"+name)
		}
		name := t.name()
		inner := k.open(request, name[:strings.LastIndexByte(name, '/')+1], k.depth+1, arguments)
		if inner == nil {
			inner = &block{builder: k.builder, flat: &inline.Graph{}}
		}
		results := inner.fill(len(function.Returns))
		effects = append(effects, inner.effects...)
		return results
	}
	g, functions := t.body.Graph(), make([]*graph.Function, len(calls))
	for i, call := range calls {
		if functions[i] = g.FunctionNamed(call.Function); functions[i] == nil || inline.Callee(g, t.node) != nil {
			t.doubt = "a call of " + call.Function + ", which cannot be followed"
			return true
		}
	}
	data := t.operands[:min(len(t.operands), inline.DataInputs(t.node))]
	fit := func(inputs, results int) bool {
		return !slices.ContainsFunc(functions, func(f *graph.Function) bool {
			return len(f.Signature.Inputs) != inputs || results >= 0 && len(f.Returns) != results
		})
	}
	body, cond := g.FunctionNamed(t.node.Attr("body").Func().Name), g.FunctionNamed(t.node.Attr("cond").Func().Name)
	switch role := g.Role(t.node.Op); {
	case role == graph.Loop && body != nil && cond != nil && fit(len(data), -1) && len(body.Returns) == len(data):
		arguments, varying := k.enterLoop(id, t, data, body)
		results := use(body, arguments)
		t.operands = use(cond, arguments)
		for _, i := range varying {
			t.operands = append(t.operands, arguments[i], results[i])
		}
	case role == graph.Branch && len(data) > 0 && fit(len(data)-1, len(functions[0].Returns)):
		var branches [][]ref
		for _, function := range functions {
			branches = append(branches, use(function, data[1:]))
			effects = append(effects, k.add(term{stored: k.marker(len(branches))})) // tells whose effects they are
		}
		k.chooseAmong(id, *t, data[0], branches)
		if t.operands = data[:1:1]; len(effects) == len(functions) {
			effects = nil
		}
	default:
		for _, function := range functions {
			arguments := make([]ref, len(function.Signature.Inputs))
			for i := range arguments {
				arguments[i] = k.loopValue(t, i, nil)
			}
			t.operands = append(t.operands, use(function, arguments)...)
		}
	}
	t.operands = append(t.operands, effects...)
	return len(effects) > 0
}

func (k *block) loopValue(owner *term, position int, first []ref) ref {
	place := []setting{{name: "position", text: strconv.Itoa(position) + " at depth " + strconv.Itoa(k.depth)}}
	return k.add(term{op: loopValue, settings: place, operands: first, prefix: owner.prefix, node: owner.node, body: owner.body, isLive: true})
}

// enterLoop lets what a loop never changes stand for itself, so that the order of its captures does not matter.
func (k *block) enterLoop(id int32, t *term, data []ref, body *graph.Function) (arguments []ref, varying []int) {
	arguments, results := slices.Clone(data), slices.Clone(data)
	for i := range data {
		if !inline.IsInvariant(body, i) {
			arguments[i], results[i] = k.loopValue(t, len(varying), data[i:i+1:i+1]), ref{k.termOf(id), int32(len(varying))}
			varying = append(varying, i)
		}
	}
	k.results[id] = results
	return arguments, varying
}

// chooseAmong makes a term for each result of a branch, so that those which nothing needs drop out.
func (k *block) chooseAmong(id int32, t term, chooser ref, branches [][]ref) {
	for result := range branches[0] {
		t.operands = []ref{chooser}
		for _, branch := range branches {
			t.operands = append(t.operands, branch[result])
		}
		k.results[id] = append(k.results[id], k.add(t))
	}
}
