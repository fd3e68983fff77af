package query

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A nodeList numbers the nodes of the top level and of all functions, those of modules too, in one sequence.
type nodeList struct {
	bodies []*graph.Body
	ends   []int
	count  int
}

func (s *Scope) allNodes() *nodeList {
	list, _ := Once(s, "nodes", func() (*nodeList, error) {
		list := &nodeList{}
		if s.Meta != nil {
			for _, body := range flow.AllBodies(s.Meta.Graph) {
				list.count += len(body.Nodes)
				list.bodies, list.ends = append(list.bodies, body), append(list.ends, list.count)
			}
		}
		return list, nil
	})
	return list
}

func (l *nodeList) at(number int) (*graph.Body, *graph.Node) {
	i := sort.SearchInts(l.ends, number+1)
	body := l.bodies[i]
	return body, &body.Nodes[number-l.ends[i]+len(body.Nodes)]
}

// number is that of the node that ref names, or -1.
func (l *nodeList) number(ref Ref) int {
	for i, body := range l.bodies {
		if ref.Kind == KindNode && body.FunctionName() == ref.In {
			if position, found := body.Index(ref.Name); found {
				return l.ends[i] - len(body.Nodes) + position
			}
		}
	}
	return -1
}

func (s *Scope) nodeIndex(ctx context.Context) (*textindex.Index, error) {
	return Once(s, "node index", func() (*textindex.Index, error) {
		all := s.allNodes()
		return textindex.New(ctx, all.count, func(i int, to []string) []string {
			_, node := all.at(i)
			if to = append(to, node.Name, node.Op); node.Device != "" {
				to = append(to, node.Device)
			}
			return to
		})
	})
}

// A NodeFilter picks and sorts nodes.
type NodeFilter struct {
	Text     string // words in the name, op or device
	Op       string // exactly this op; "" for any
	RunBy    string // only what this signature runs; "" for all
	OneBody  bool
	Function string // of that body
	Order    Order  // by "name", "op", "function", "shape" or "device"
}

// NodesParams asks for a window of the nodes that pass a filter.
type NodesParams struct {
	Filter   NodeFilter
	Window   Window
	Selected Ref
}

// A NodeRow is a node in the list.
type NodeRow struct {
	Ref        Ref
	Op, Device string
	Category   ops.Category
	Shapes     string
}

// Nodes lists nodes, those inside functions too.
var Nodes = Define("nodes", func(ctx context.Context, s *Scope, params NodesParams) (Rows[NodeRow], error) {
	all := s.allNodes()
	shown, err := Latest(s, "shown nodes", params.Filter, func() ([]int32, error) { return s.filterNodes(ctx, params.Filter) })
	if err != nil {
		return Rows[NodeRow]{}, err
	}
	selected := slices.Index(shown, int32(all.number(params.Selected)))
	return RowsIn(params.Window, len(shown), selected, func(position int) NodeRow {
		body, node := all.at(int(shown[position]))
		return NodeRow{NodeRef(body.FunctionName(), node.Name), node.Op, node.Device, body.Graph().Dialect.Category(node.Op), listedShapes(body, node)}
	}), nil
})

func (s *Scope) filterNodes(ctx context.Context, filter NodeFilter) ([]int32, error) {
	all := s.allNodes()
	var shown []int32
	if strings.TrimSpace(filter.Text) == "" {
		shown = make([]int32, all.count)
		for i := range shown {
			shown[i] = int32(i)
		}
	} else if index, err := s.nodeIndex(ctx); err != nil {
		return nil, err
	} else {
		shown = index.Match(filter.Text)
	}
	if filter.Op != "" || filter.OneBody {
		shown = slices.DeleteFunc(shown, func(number int32) bool {
			body, node := all.at(int(number))
			return filter.Op != "" && node.Op != filter.Op || filter.OneBody && body.FunctionName() != filter.Function
		})
	}
	if filter.RunBy != "" {
		signature := s.Meta.Signature(filter.RunBy)
		if signature == nil {
			return nil, missing(s, SignatureRef(filter.RunBy))
		}
		reach, err := s.reachOf(ctx, signature)
		if err != nil {
			return nil, err
		}
		runs := map[*graph.Node]bool{}
		for at := range reach.Nodes(graph.Fed) {
			runs[at.Node()] = true
		}
		shown = slices.DeleteFunc(shown, func(number int32) bool {
			body, node := all.at(int(number))
			if host := body.Graph().Host; host.Body != nil {
				node = host.Node()
			}
			return !runs[node]
		})
	}
	if filter.Order.By == "" {
		return shown, nil
	}
	keys, meter := make([]string, all.count), progress.Start(ctx, "Sorting", int64(len(shown)))
	for _, number := range shown {
		body, node := all.at(int(number))
		keys[number] = sortKey(body, node, filter.Order.By)
		if err := meter.Tick(); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(shown, func(a, b int32) int {
		order := plain.CompareNaturally(keys[a], keys[b])
		if filter.Order.Descending {
			order = -order
		}
		return cmp.Or(order, int(a-b))
	})
	return shown, nil
}

func sortKey(body *graph.Body, node *graph.Node, column string) string {
	switch column {
	case "op":
		return node.Op
	case "function":
		return body.FunctionName()
	case "shape":
		return listedShapes(body, node)
	case "device":
		return node.Device
	}
	return node.Name
}

// listedShapes spells the first few shapes that the node itself stores.
func listedShapes(body *graph.Body, node *graph.Node) string {
	const maxShapes = 2
	var spelled []string
	for i, shape := range body.Graph().DeclaredShapes(node) {
		if i == maxShapes {
			return strings.Join(spelled, " ") + " +" + plain.Number(len(node.StoredShapes())-i)
		}
		spelled = append(spelled, shape.String())
	}
	return strings.Join(spelled, " ")
}
