package behaviour

import (
	"context"
	"hash/maphash"
	"slices"
	"sort"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A program is what one call computes, without calls, names and ops that only pass a value on.
type program struct {
	terms   []term
	order   []int32 // the terms that are needed, each after its operands, but where a TF1 loop closes
	inputs  []int32 // as in the call
	mates   []int   // of the inputs
	outputs map[string]ref
	effects []ref
	idle    []term // layers that act only in training

	hasSwitches, hasBlocks bool // control flow as nodes, and as functions

	root func() string // the scope that all its ops share, with its slash
}

// A term is an op, an input, or a leaf that is Stored.
type term struct {
	op       string
	settings []setting // by name
	operands []ref
	stored   *Stored
	doubt    string // what it holds that cannot be compared

	prefix string // of its node's name
	node   *graph.Node
	body   *graph.Body

	isInput, commutes, isRandom, closesLoop, hasFunctions bool

	isPlatforms bool // it stands for the node of a module, whose ops are terms too

	// The rest is set for those that are needed.
	isLive     bool   // it depends on an input
	isWeighted bool   // it takes a weight
	height     int32  // the ops on the longest way to it
	local      uint64 // of its op, settings and constants, and the shapes of its weights
	form       uint64 // of the ops that lead to it
	deep       uint64 // of all that leads to it, with the first values of each weight
}

// A ref is an output of a term.
type ref struct{ term, port int32 }

var noRef = ref{term: -1}

// afterPort stands for a write that an op must wait for.
const afterPort = -2

func (p *program) at(r ref) *term { return &p.terms[r.term] }

func (p *program) add(t term) ref {
	p.terms = append(p.terms, t)
	return ref{term: int32(len(p.terms) - 1)}
}

var seed = maphash.MakeSeed()

func mix(hash, more uint64) uint64 {
	hash = (hash ^ more) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

func mixText(hash uint64, text string) uint64 { return mix(hash, maphash.String(seed, text)) }

func (p *program) deepOf(r ref) uint64 { return mix(p.at(r).deep, uint64(r.port)) }

// settle finds what the outputs and effects need, and hashes it.
func (p *program) settle(ctx context.Context, roots []ref) error {
	type step struct{ term, next int32 }
	var stack []step
	meter, seen := progress.Start(ctx, "Reading the computation", 0), make([]bool, len(p.terms))
	p.order = make([]int32, 0, len(p.terms))
	for i := 0; i < len(roots); i++ {
		if id := roots[i].term; !seen[id] {
			seen[id], stack = true, append(stack, step{id, 0})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			t := &p.terms[top.term]
			if int(top.next) == len(t.operands) {
				p.hash(t)
				p.order, stack = append(p.order, top.term), stack[:len(stack)-1]
				if err := meter.Tick(); err != nil {
					return err
				}
				continue
			}
			operand := t.operands[top.next]
			if top.next++; p.at(operand).closesLoop {
				roots = append(roots, operand)
			} else if !seen[operand.term] {
				seen[operand.term], stack = true, append(stack, step{operand.term, 0})
			}
		}
	}
	return nil
}

func (p *program) hash(t *term) {
	if s := t.stored; s != nil {
		t.form, t.deep = 1, s.hash()
		if t.local = t.deep; s.isWeight() {
			t.local = s.shapeHash()
		}
		return
	}
	if first := slices.IndexFunc(t.operands, func(r ref) bool { return r.port == afterPort }); first >= 0 {
		writes := t.operands[first:] // whose order follows that of a function's captures
		sort.SliceStable(writes, func(i, j int) bool { return p.deepOf(writes[i]) < p.deepOf(writes[j]) })
	}
	p.hasSwitches = p.hasSwitches || t.op == "Switch"
	p.hasBlocks = p.hasBlocks || t.op == "If" || t.op == "While" || t.op == "Case"
	t.form = mixText(0, t.op)
	own := t.form
	for _, s := range t.settings {
		if !s.isForTraining && s.text != unset {
			own = mixText(mixText(own, s.name), s.text)
		}
	}
	var local, form, deep uint64
	t.isLive = t.isLive || t.isInput
	for i, r := range t.operands {
		operand, place := p.at(r), uint64(i)
		if operand.closesLoop {
			continue
		}
		if t.commutes {
			place = 0
		}
		place = mix(place+2, uint64(r.port))
		form, deep, t.isLive = form+mix(place, operand.form), deep+mix(place, operand.deep), t.isLive || operand.isLive
		if t.height = max(t.height, operand.height+1); operand.stored != nil {
			local, t.isWeighted = local+mix(place, operand.local), t.isWeighted || operand.stored.isWeight()
		}
	}
	if t.local, t.form = mix(own, local), mix(t.form, form); t.isInput {
		t.form = t.deep // which tells the inputs apart
	}
	t.deep = mix(mix(own, t.deep), deep)
}

func (t *term) place() link.Place {
	if t.node == nil {
		return link.Place{}
	}
	return link.Place{Function: t.body.FunctionName(), Node: t.node.Name}
}

// shownOp is the op as the file spells it.
func (t *term) shownOp() string {
	switch _, isTraining := t.setting(trainingArgument); {
	case t.node == nil || t.op == loopValue:
		return t.op
	case t.op == "ReadVariableOp":
		return "a read after a write"
	case isTraining:
		return t.op + " with training=True"
	}
	return t.node.Op
}

// name is that of its node, below the scopes of its callers, and without those that freezing adds.
func (t *term) name() string {
	if t.node == nil {
		return t.prefix
	}
	name := t.node.Name
	if !strings.HasPrefix(name, t.prefix) { // the nodes of a loop's body repeat its scope
		name = t.prefix + name
	}
	if !strings.Contains(name, "PartitionedCall") {
		return name
	}
	return strings.Join(slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return inline.IsCall(stem(part)) }), "/")
}

// stem cuts off the numbers that Keras and TensorFlow add to a name: "dense_1_2" gives "dense".
func stem(part string) string {
	for {
		trimmed := strings.TrimRight(part, "0123456789")
		if len(trimmed) == len(part) || !strings.HasSuffix(trimmed, "_") {
			return part
		}
		part = trimmed[:len(trimmed)-1]
	}
}

// findRoot is the scope of the model itself, which Keras puts before every op.
func (p *program) findRoot() (root string) {
	for _, id := range p.order {
		t := &p.terms[id]
		if t.stored != nil || t.isInput || t.node == nil || t.isPlatforms {
			continue
		}
		name := t.name()
		first := name[:strings.IndexByte(name, '/')+1]
		if first == "" || root != "" && first != root {
			return ""
		}
		root = first
	}
	return root
}

// scope is the term's layer. An op that lies in none, like a node that is a whole layer, is its own.
func (p *program) scope(t *term) string {
	name := t.name()
	last := strings.LastIndexByte(name, '/')
	if last < len(p.root()) || t.node == nil || t.body.Graph().IsBuilt && !isInModule(t.body) {
		return name
	}
	return name[:last]
}

func (p *program) layer(t *term) string { return strings.TrimPrefix(p.scope(t), p.root()) }
