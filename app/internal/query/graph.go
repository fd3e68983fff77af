package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/scene"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// DrawParams asks for the picture of a graph.
type DrawParams struct {
	Source GraphSource
	Open   []int // the IDs of the open scopes; nil for those that start open
	Find   string
	Trace  *Trace
	Shade  Measure
}

// A Trace lights all that feeds a box, or all that it feeds.
type Trace struct {
	Bodies    string // of the graph where it starts
	ID        int
	Direction picture.Direction
}

// A Drawing is a picture, and what its boxes stand for.
type Drawing struct {
	Source         GraphSource
	Picture        *picture.Picture
	Targets        map[int]Target // by ID, for each box but the scopes
	Open           []int
	Crumbs         []Crumb
	Function       string // that is shown; "" for the top level
	Outer          string // the scope around every op
	Nodes, Inlined int
	Traced         int // nodes, beside those where the trace starts
}

// A Target is what a click on a node's box, or on one of its chips, leads to.
type Target struct {
	Ref    Ref
	Chips  []Ref    `json:",omitempty"`
	Bodies []string `json:",omitempty"` // their chips come first
}

// Draw lays out the open scopes of a graph.
var Draw = Define("draw", func(ctx context.Context, s *Scope, params DrawParams) (Drawing, error) {
	dg, err := s.diagram(ctx, params.Source)
	if err != nil {
		return Drawing{}, err
	}
	d := Drawing{
		Source: params.Source, Open: params.Open, Targets: map[int]Target{},
		Crumbs: dg.crumbs, Function: dg.flow.Body.FunctionName(), Outer: dg.scene.Outer(), Nodes: len(dg.flow.Nodes), Inlined: dg.flow.Inlined,
	}
	if d.Open == nil {
		d.Open = dg.scene.FirstOpen()
	}
	view := scene.View{Open: d.Open}
	if view.Hits, err = s.hitsIn(ctx, dg, params.Find); err != nil {
		return Drawing{}, err
	}
	if trace := params.Trace; trace != nil {
		start, err := s.diagram(ctx, params.Source.At(trace.Bodies))
		if err != nil {
			return Drawing{}, err
		}
		if start.scene.Has(trace.ID) {
			view.Traced, d.Traced = dg.traced(start, *trace)
		}
	}
	if d.Picture, err = dg.scene.Draw(ctx, view); err != nil {
		return Drawing{}, err
	}
	if err := s.shade(ctx, dg, d.Picture, params.Shade); err != nil {
		return Drawing{}, err
	}
	for _, box := range d.Picture.Boxes {
		if !box.IsScope() {
			d.Targets[box.ID] = dg.target(box.ID, len(box.Chips))
		}
	}
	return d, nil
})

func (dg *diagram) target(node, chips int) Target {
	target := Target{Ref: dg.nodeRef(node)}
	for _, chip := range dg.scene.Chips(node)[:chips] {
		ref := target.Ref
		if chip.IsInput() {
			ref = originRef(dg.flow.Nodes[node].Chips[chip.Position].Origin)
		}
		target.Chips = append(target.Chips, ref)
	}
	for _, body := range dg.flow.Bodies(node) {
		target.Bodies = append(target.Bodies, scene.BodyName(body))
	}
	return target
}

func originRef(origin flow.Origin) Ref {
	if origin.Node == nil {
		return Ref{}
	}
	return NodeRef(origin.Body.FunctionName(), origin.Node.Name)
}

// nodeRef names the signature's port or the stored node behind a box. A function's port stands for the function.
func (dg *diagram) nodeRef(position int) Ref {
	node := &dg.flow.Nodes[position]
	if dg.signature != nil && node.Kind != flow.Op {
		kind, ports := KindInput, dg.signature.Inputs
		if node.Kind == flow.Output {
			kind, ports = KindOutput, dg.signature.Outputs
		}
		if i := slices.IndexFunc(ports, func(port savedmodel.Port) bool {
			return port.Key == node.Key || port.Encoding != savedmodel.Dense && strings.HasPrefix(node.Key, port.Key+".")
		}); i >= 0 {
			return Ref{kind, ports[i].Key, dg.signature.Key}
		}
	}
	if function := dg.flow.Body.Function; function != nil && node.Kind != flow.Op {
		return FunctionRef(function.Name)
	}
	return originRef(node.Origin)
}

// BoxParams names a box of a graph.
type BoxParams struct {
	Source GraphSource
	Ref    Ref
}

// Contents sums up a scope.
type Contents struct {
	Nodes        int
	Ops          []OpTally // the commonest
	OpCount      int
	Weights      []Hit // the first few, each with its type and shape
	WeightCount  int
	WeightValues int64
}

// An OpTally says how many nodes have an op.
type OpTally struct {
	graph.OpCount
	Category ops.Category
}

// ScopeContents tells what a scope of a graph holds. It has no nodes if the graph lacks the scope.
var ScopeContents = Define("scope contents", func(ctx context.Context, s *Scope, params BoxParams) (c Contents, _ error) {
	const maxListed = 16
	dg, err := s.diagram(ctx, params.Source)
	if err != nil || dg.scene.ScopeNamed(params.Ref.Name) == picture.None {
		return c, err
	}
	counts, seen := map[string]int{}, map[flow.Origin]bool{}
	for _, node := range dg.scene.NodesOf(dg.scene.ScopeNamed(params.Ref.Name)) {
		c.Nodes++
		counts[cmp.Or(dg.flow.Nodes[node].Op, "port")]++
		for _, chip := range dg.flow.Nodes[node].Chips {
			if _, isWeight := scene.WeightShape(chip); !isWeight || seen[chip.Origin] {
				continue
			}
			dtype, shape := chip.Type()
			values, _ := shape.Elements()
			seen[chip.Origin], c.WeightValues = true, c.WeightValues+values
			if c.WeightCount++; c.WeightCount <= maxListed {
				c.Weights = append(c.Weights, Hit{originRef(chip.Origin), chip.Name, dtype.String() + " " + shape.String()})
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for _, op := range names[:min(len(names), maxListed)] {
		c.Ops = append(c.Ops, OpTally{graph.OpCount{Op: op, Count: counts[op]}, flow.DialectWith(s.Meta.Graph).Category(op)})
	}
	c.OpCount = len(names)
	return c, nil
})

// An XLAModule describes the program inside an XlaCallModule node.
type XLAModule struct {
	Size      int64
	Version   int64
	Platforms []string
	Results   []string
	Producer  string
	Ops       int
	Main      string // the function that the node runs
	Obstacle  string // in its place, why that is not drawn: it completes "The module "
}

// XLAModuleOf is nil for anything but an XlaCallModule node.
var XLAModuleOf = Define("xla module", func(_ context.Context, s *Scope, ref Ref) (*XLAModule, error) {
	body, position := s.Node(ref)
	if body == nil || flow.ModuleOf(body, &body.Nodes[position]) == nil {
		return nil, nil
	}
	node := &body.Nodes[position]
	module := &XLAModule{Size: node.Attr("module").TextSize(), Version: node.Attr("version").Int(), Platforms: node.Attr("platforms").Texts()}
	program := flow.ModuleOf(body, node).Program()
	module.Producer, module.Ops = program.Producer, program.OpCount
	if module.Obstacle, _ = program.Obstacle(); program.Main != nil {
		module.Main = program.Main.Name
	}
	dtypes, shapes := node.Attr("Tout").DTypes(), node.Attr("Sout").Shapes()
	for i := range min(len(dtypes), len(shapes)) {
		module.Results = append(module.Results, dtypes[i].String()+" "+shapes[i].String())
	}
	return module, nil
})
