package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A Signature is a signature key that one or both models have.
type Signature struct {
	Key  string
	A, B *savedmodel.Signature // nil where it is absent

	ports []Port // if both have it
}

// A Port is an input or output of a signature that both models have.
type Port struct {
	Signature, Key string
	IsOutput       bool
	A, B           *savedmodel.Port // nil where it is absent

	hasDefaultInA, hasDefaultInB bool
}

// A taggedSignature is one meta graph's signature of some key.
type taggedSignature struct {
	*savedmodel.Signature
	owner *savedmodel.MetaGraph
}

func compareSignatures(a, b *core.Model) []Signature {
	inA, inB := signaturesByKey(a), signaturesByKey(b)
	var all []Signature
	for _, key := range unionOfKeys(inA, inB) {
		all = append(all, compareSignature(key, inA[key], inB[key]))
	}
	return all
}

// signaturesByKey lists the signatures of every meta graph, that of the main one first.
func signaturesByKey(model *core.Model) map[string][]taggedSignature {
	byKey, main := map[string][]taggedSignature{}, model.Main()
	for i, metaGraph := range slices.Concat([]*savedmodel.MetaGraph{main}, model.MetaGraphs) {
		if i > 0 && metaGraph == main {
			continue
		}
		for _, s := range metaGraph.PublicSignatures() {
			byKey[s.Key] = append(byKey[s.Key], taggedSignature{s, metaGraph})
		}
	}
	return byKey
}

func unionOfKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// compareSignature compares the first signature of the key on each side. If those are the same,
// it goes on to the other meta graphs whose tags both sides have.
func compareSignature(key string, inA, inB []taggedSignature) Signature {
	switch {
	case len(inA) == 0:
		return Signature{Key: key, B: inB[0].Signature}
	case len(inB) == 0:
		return Signature{Key: key, A: inA[0].Signature}
	}
	first := comparePorts(inA[0].Signature, inB[0].Signature)
	if first.isChanged() {
		return first
	}
	byTags := map[string]*savedmodel.Signature{}
	for _, b := range slices.Backward(inB) {
		byTags[b.tags()] = b.Signature
	}
	for _, a := range inA {
		if b := byTags[a.tags()]; b != nil {
			if other := comparePorts(a.Signature, b); other.isChanged() {
				return other
			}
			delete(byTags, a.tags())
		}
	}
	return first
}

func (s taggedSignature) tags() string {
	return strings.Join(slices.Sorted(slices.Values(s.owner.Tags)), ",")
}

func comparePorts(a, b *savedmodel.Signature) Signature {
	s := Signature{Key: a.Key, A: a, B: b}
	add := func(portsA, portsB []savedmodel.Port, isOutput bool) {
		inA, inB := portsByKey(portsA), portsByKey(portsB)
		for _, key := range unionOfKeys(inA, inB) {
			port := Port{Signature: s.Key, Key: key, IsOutput: isOutput, A: inA[key], B: inB[key]}
			_, port.hasDefaultInA = a.Defaults[key]
			_, port.hasDefaultInB = b.Defaults[key]
			s.ports = append(s.ports, port)
		}
	}
	add(a.Inputs, b.Inputs, false)
	add(a.Outputs, b.Outputs, true)
	return s
}

func portsByKey(ports []savedmodel.Port) map[string]*savedmodel.Port {
	byKey := map[string]*savedmodel.Port{}
	for i := range ports {
		byKey[ports[i].Key] = &ports[i]
	}
	return byKey
}

func (s *Signature) isChanged() bool {
	return slices.ContainsFunc(s.ports, func(p Port) bool { return p.isChanged() })
}

func (s *Signature) breaksCallers() bool {
	return s.B == nil || slices.ContainsFunc(s.ports, func(p Port) bool { return p.breaksCallers() })
}

func (p *Port) inBoth() bool { return p.A != nil && p.B != nil }

func (p *Port) isChanged() bool {
	return !p.inBoth() || p.isRetyped() || !p.everyPart(func(a, b *savedmodel.Port) bool { return a.Shape.Equal(b.Shape) })
}

func (p *Port) isRetyped() bool {
	return !p.everyPart(func(a, b *savedmodel.Port) bool {
		return a.DType == b.DType && a.Encoding == b.Encoding && len(a.Components) == len(b.Components)
	})
}

// everyPart tests the port on both sides, and then the components that both have.
func (p *Port) everyPart(test func(a, b *savedmodel.Port) bool) bool {
	holds := test(p.A, p.B)
	for i := range min(len(p.A.Components), len(p.B.Components)) {
		holds = holds && test(&p.A.Components[i], &p.B.Components[i])
	}
	return holds
}

func (p *Port) isMoved() bool {
	return p.inBoth() && !slices.EqualFunc(p.A.Tensors(), p.B.Tensors(), func(a, b string) bool {
		return strings.TrimSuffix(a, ":0") == strings.TrimSuffix(b, ":0")
	})
}

func (p *Port) lostDefault() bool { return !p.IsOutput && p.hasDefaultInA && !p.hasDefaultInB }

// breaksCallers reports whether a call that works with A can fail with B, or give what the
// caller does not expect. It leaves out the callers that use tensor names.
func (p *Port) breaksCallers() bool {
	switch {
	case p.B == nil:
		return true
	case p.A == nil:
		return !p.IsOutput && !p.hasDefaultInB
	case p.isRetyped() || p.lostDefault():
		return true
	}
	return !p.everyPart(func(a, b *savedmodel.Port) bool {
		if p.IsOutput {
			return b.Shape.Fits(a.Shape)
		}
		return a.Shape.Fits(b.Shape)
	})
}
