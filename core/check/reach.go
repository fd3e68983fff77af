package check

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/progress"
)

// wiring says what must run for each node to run. Its vertices are the nodes of all bodies in
// order, and after them one for each function. A function that is called counts whole, since
// TensorFlow may keep a stateful node that no result needs.
type wiring struct {
	graph     *graph.Graph
	firstNode map[*graph.Body]int32
	functions map[*graph.Function]int32
	starts    []int32 // of each node's needs
	needs     []need
	visited   []int32 // the last walk that came to each vertex
	walks     int32
}

// A need is an output of a vertex, or with -1 only that it runs.
type need struct{ vertex, output int32 }

func newWiring(g *graph.Graph) *wiring {
	w := &wiring{graph: g, firstNode: map[*graph.Body]int32{}, functions: map[*graph.Function]int32{}}
	var count int32
	for body := range g.Bodies() {
		w.firstNode[body] = count
		count += int32(len(body.Nodes))
	}
	for i, function := range g.Functions {
		w.functions[function] = count + int32(i)
	}
	w.starts, w.visited = make([]int32, 1, count+1), make([]int32, int(count)+len(g.Functions))
	return w
}

func (w *wiring) vertex(ref nodeRef) int32 { return w.firstNode[ref.body] + int32(ref.index) }

func (w *wiring) addInput(body *graph.Body, source graph.Source) {
	w.needs = append(w.needs, need{w.vertex(nodeRef{body, source.Node}), int32(source.Output)})
}

func (w *wiring) addCall(function *graph.Function) {
	w.needs = append(w.needs, need{w.functions[function], -1})
}

func (w *wiring) endNode() { w.starts = append(w.starts, int32(len(w.needs))) }

// walk marks all that runs on an occasion, for reached to tell until the next walk.
func (w *wiring) walk(meter *progress.Meter, o occasion) error {
	w.walks++
	fed := map[need]bool{}
	for _, name := range o.fed {
		fed[w.topLevel(name)] = true
	}
	var stack []int32
	push := func(n need) {
		if n.vertex >= 0 && w.visited[n.vertex] != w.walks && !fed[n] {
			w.visited[n.vertex] = w.walks
			stack = append(stack, n.vertex)
		}
	}
	for _, name := range o.fetched {
		push(w.topLevel(name))
	}
	for _, name := range o.functions {
		if function := w.graph.FunctionNamed(name); function != nil {
			push(need{w.functions[function], -1})
		}
	}
	for _, ref := range o.nodes {
		push(need{w.vertex(ref), -1})
	}
	nodeCount := int32(len(w.starts) - 1)
	for len(stack) > 0 {
		vertex := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if vertex < nodeCount {
			for _, n := range w.needs[w.starts[vertex]:w.starts[vertex+1]] {
				push(n)
			}
		} else {
			body := &w.graph.Functions[vertex-nodeCount].Body
			first := w.firstNode[body]
			for i := range int32(len(body.Nodes)) {
				push(need{first + i, -1})
			}
		}
		if err := meter.Tick(); err != nil {
			return err
		}
	}
	return nil
}

func (w *wiring) topLevel(name string) need {
	source := w.graph.Resolve(name)
	return need{int32(source.Node), int32(source.Output)}
}

func (w *wiring) reached(ref nodeRef) bool { return w.visited[w.vertex(ref)] == w.walks }
