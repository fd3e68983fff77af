package scene

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/core/progress"
)

// maxDepth is how deep scopes nest. The rest of a longer name stays in the node's title.
const maxDepth = 32

// A prefix is a scope as the names spell it, before those with one child are dropped.
type prefix struct {
	name     string
	parent   int
	children int
	item     int // the scope made for it, or for the nearest prefix around it
}

// prefixes holds every scope that a name spells, each after its parent.
type prefixes struct {
	list   []prefix
	byName map[string]int
}

// of returns the scope that holds the node or scope of the given name.
func (p *prefixes) of(name string) int {
	name = name[:max(strings.LastIndexByte(name, '/'), 0)]
	if last := len(p.list) - 1; p.list[last].name == name {
		return last // neighbours mostly share their scope
	}
	if i, known := p.byName[name]; known {
		return i
	}
	for depth, i := 0, 0; i < len(name); i++ {
		if name[i] != '/' {
			continue
		}
		if depth++; depth == maxDepth {
			return p.of(name[:i+1])
		}
	}
	parent := p.of(name)
	p.list[parent].children++
	p.byName[name] = len(p.list)
	p.list = append(p.list, prefix{name: name, parent: parent})
	return len(p.list) - 1
}

// buildScopes makes a scope of each prefix with several children, so that
// a scope of one op is drawn as that op, and one of one scope as one.
func (s *Scene) buildScopes(meter *progress.Meter) error {
	nodes := s.graph.Nodes
	p := prefixes{list: make([]prefix, 1, 1+len(nodes)/2), byName: make(map[string]int, len(nodes)/2)}
	p.byName[""] = 0
	homes := make([]int, len(nodes))
	for i, node := range nodes {
		if node.Kind == picture.Op {
			homes[i] = p.of(node.Name)
		}
		if err := meter.Tick(); err != nil {
			return err
		}
	}
	for i, node := range nodes {
		if node.Kind != picture.Op {
			continue
		}
		if own, known := p.byName[node.Name]; known {
			homes[i] = own // "while" belongs with "while/Enter"
		}
		p.list[homes[i]].children++
	}

	s.scopes = make([]scope, 0, len(p.list))
	s.parents, s.titles = make([]int, len(nodes), len(nodes)+len(p.list)), make([]string, len(nodes), len(nodes)+len(p.list))
	s.addScope(picture.None, "", "")
	outer := 0
	for i := range p.list {
		switch own := &p.list[i]; {
		case i == 0:
			own.item = s.root()
		case own.parent == outer && p.list[outer].children == 1 && (own.children > 1 || i+1 < len(p.list)):
			outer, own.item, s.outer, s.scopes[0].name = i, s.root(), own.name, own.name
		case own.children == 1:
			own.item = p.list[own.parent].item
		default:
			parent := p.list[own.parent].item
			title, _, _ := strings.Cut(s.relative(own.name, parent), "/")
			own.item = s.addScope(parent, own.name, title)
		}
	}
	for i, node := range nodes {
		s.parents[i], s.titles[i] = p.list[homes[i]].item, node.Name
		if node.Kind == picture.Op {
			s.titles[i] = s.relative(node.Name, s.parents[i])
		}
	}
	s.listChildren()
	return nil
}

func (s *Scene) addScope(parent int, name, title string) (item int) {
	s.scopes = append(s.scopes, scope{name: name})
	s.parents, s.titles = append(s.parents, parent), append(s.titles, title)
	return len(s.parents) - 1
}

// relative is what a name adds to that of the scope around it.
func (s *Scene) relative(name string, parent int) string {
	return strings.TrimPrefix(name[len(s.scope(parent).name):], "/")
}

// listChildren gives each scope its children, in the order in which their first nodes can run.
func (s *Scene) listChildren() {
	listed := make([]bool, len(s.parents))
	listed[s.root()] = true
	sources := func(node int) int { return len(s.incoming[node]) }
	source := func(node, i int) int {
		if e := &s.graph.Edges[s.incoming[node][i]]; !e.Back {
			return e.From
		}
		return node
	}
	for _, item := range sourcesFirst(len(s.graph.Nodes), sources, source) {
		for ; !listed[item]; item = s.parents[item] {
			listed[item] = true
			parent := s.scope(s.parents[item])
			parent.children = append(parent.children, item)
		}
	}
}

// sourcesFirst orders vertices so that each comes soon after its sources, and branches stay together.
func sourcesFirst(vertices int, sources func(v int) int, source func(v, i int) int) []int {
	feeds := make([]bool, vertices)
	for v := range vertices {
		for i := range sources(v) {
			if u := source(v, i); u != v {
				feeds[u] = true
			}
		}
	}
	sorted, next := make([]int, 0, vertices), slices.Repeat([]int{-1}, vertices)
	var path []int
	for _, inCycles := range []bool{false, true} {
		for start := range vertices {
			if next[start] < 0 && feeds[start] == inCycles {
				path, next[start] = append(path, start), 0
			}
			for len(path) > 0 {
				v := path[len(path)-1]
				if next[v] == sources(v) {
					path, sorted = path[:len(path)-1], append(sorted, v)
					continue
				}
				u := source(v, next[v])
				if next[v]++; next[u] < 0 {
					path, next[u] = append(path, u), 0
				}
			}
		}
	}
	return sorted
}

// numberNodes gives each scope its range of s.nodes.
func (s *Scene) numberNodes() {
	s.nodes = make([]int, 0, len(s.graph.Nodes))
	var visit func(item int)
	visit = func(item int) {
		if s.isNode(item) {
			s.nodes = append(s.nodes, item)
			return
		}
		scope := s.scope(item)
		scope.first = len(s.nodes)
		for _, child := range scope.children {
			visit(child)
		}
		scope.end = len(s.nodes)
	}
	visit(s.root())
}
