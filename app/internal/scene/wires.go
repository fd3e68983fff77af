package scene

import (
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/core/plain"
)

// maxSignals is how many tensors leave a box at ports of their own. More leave as one.
const maxSignals = 4

// A signal is what leaves a box at one port: a tensor, all of its many tensors, or control.
type signal struct {
	from         *shown
	edge, output int // the first edge that carries it
	tensors      int
	control      bool
	minor        bool
	back         bool
	x            int // of its port, from the box's left side
}

// A wire is an edge of the picture. It stands for all edges of one signal into one box.
type wire struct {
	signal *signal
	to     *shown
	traced bool
	hops   []hop
}

// gatherWires finds the edges between different boxes, and threads each through the scopes between them.
func (d *drawing) gatherWires(traced []bool) {
	type tensor struct{ node, output int }
	signals := map[tensor]*signal{}
	tensorOf := func(e *Edge) tensor {
		if e.Output == Control {
			return tensor{d.boxOf[e.From].box.ID, Control}
		}
		return tensor{e.From, e.Output}
	}
	var crossing []*Edge
	for i := range d.graph.Edges {
		e := &d.graph.Edges[i]
		from := d.boxOf[e.From]
		if from.box.Kind == picture.Closed && hides(from, d.boxOf[e.To], e) {
			continue
		}
		crossing = append(crossing, e)
		if t := tensorOf(e); signals[t] == nil {
			signals[t] = &signal{from: from, edge: i, output: e.Output, tensors: 1, control: e.Output == Control, back: e.Back}
			from.signals = append(from.signals, signals[t])
		}
	}
	for _, scope := range d.open {
		for _, child := range scope.inside.children {
			d.addPorts(child)
		}
	}

	type key struct {
		signal *signal
		to     *shown
	}
	wires := map[key]*wire{}
	for _, e := range crossing {
		k := key{signals[tensorOf(e)], d.boxOf[e.To]}
		if ports := k.signal.from.signals; !k.signal.control && len(ports) == 1 {
			k.signal = ports[0]
		}
		if wires[k] == nil {
			wires[k] = &wire{signal: k.signal, to: k.to, hops: thread(k.signal, k.to)}
			d.wires = append(d.wires, wires[k])
		}
		if traced != nil && traced[e.From] && traced[e.To] {
			wires[k].traced = true
		}
	}
}

// hides says whether a closed scope keeps an edge to itself: one within it, or that of an
// assertion in it which every output waits for, since those would run all around the picture.
func hides(closed, to *shown, e *Edge) bool {
	return closed == to || e.Output == Control && to.box.Kind == picture.Output
}

// addPorts spaces a box's signals along its bottom, with their labels between them.
// It leaves only the data signals in the box's list.
func (d *drawing) addPorts(s *shown) {
	const controlX, firstX, labelGap, maxLabelRunes = 16, 32, 12, 120
	s.signals = slices.DeleteFunc(s.signals, func(sig *signal) bool {
		sig.x = controlX
		return sig.control
	})
	slices.SortStableFunc(s.signals, func(a, b *signal) int { return a.output - b.output })
	if len(s.signals) > maxSignals {
		s.signals[0].tensors = len(s.signals)
		s.signals[0].back = !slices.ContainsFunc(s.signals, func(sig *signal) bool { return !sig.back })
		s.signals = s.signals[:1]
	}
	b, x, spread := &s.box, 0, 0
	for _, sig := range s.signals {
		text := plain.Count(sig.tensors, "tensor")
		if sig.tensors == 1 {
			text, sig.minor = d.graph.EdgeText(sig.edge)
			text = picture.Shorten(text, maxLabelRunes)
		}
		if text != "" {
			b.Labels = append(b.Labels, picture.Label{X: x + picture.LabelIndent, Text: text})
		}
		sig.x, spread = x, x
		x += picture.LabelIndent + picture.SmallFont.Width(text) + labelGap
	}
	b.Width = max(b.Width, spread+2*firstX)
	left := b.Width/2 - spread/2
	for _, sig := range s.signals {
		sig.x += left
	}
	for i := range b.Labels {
		b.Labels[i].X += left
	}
	if b.Kind == picture.Closed && len(b.Chips) > 0 {
		b.Chips[0].X = b.Width - b.Chips[0].Width - 6
	}
}

// thread leads a signal out of the scopes around its source, and into those around a target.
func thread(sig *signal, to *shown) []hop {
	var out, in []hop
	from := sig.from
	for from.parent != to.parent {
		if from.depth > to.depth {
			out, from = append(out, from.parent.inside.connect(sig, from, nil)), from.parent
		} else {
			in, to = append(in, to.parent.inside.connect(sig, nil, to)), to.parent
		}
	}
	slices.Reverse(in)
	return append(append(out, from.parent.inside.connect(sig, from, to)), in...)
}
