package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A survey holds what is known of each top-level node.
type survey struct {
	flat  *inline.Graph
	nodes []graph.Node
	facts []nodeFacts

	hasVariables bool // a frozen graph has none, and so no nodes for training
}

type nodeFacts struct {
	depth       int32 // the longest chain of ops from an input; 0 if no input feeds it
	auxiliary   bool  // it trains, saves, initializes, logs or checks
	scoring     bool  // it is, or follows from, a loss or a metric
	used        bool  // by a node that is not auxiliary
	usedPlainly bool  // by one that is not scoring either
}

func newSurvey(metaGraph *savedmodel.MetaGraph, flat *inline.Graph) *survey {
	s := &survey{flat: flat, nodes: metaGraph.Graph.Nodes, facts: make([]nodeFacts, len(flat.Nodes))}
	walk, auxiliaryOps := flat.Walk(inline.ByData), map[string]bool{}
	s.hasVariables = slices.ContainsFunc(s.nodes, func(node graph.Node) bool { return inline.IsVariable(node.Op) })
	if s.hasVariables {
		s.markLosses()
	}
	for start := range int32(len(s.nodes)) {
		for _, id := range walk.From(start) {
			node, facts := &s.nodes[id], &s.facts[id]
			isAuxiliary, known := auxiliaryOps[node.Op]
			if !known {
				isAuxiliary = isAuxiliaryOp(metaGraph.Graph.Def(node.Op), node.Op)
				auxiliaryOps[node.Op] = isAuxiliary
			}
			facts.auxiliary = isAuxiliary || s.hasVariables && hasScope(node.Name, auxiliaryScopes) || isSaverCall(metaGraph, node)
			facts.scoring = facts.scoring || s.hasVariables && (strings.Contains(node.Op, "CrossEntropy") || hasScope(node.Name, scoringScopes))
			if inline.IsSource(node.Op) {
				facts.depth = 1
				continue
			}
			s.inherit(id)
		}
	}
	for _, id := range walk.Order {
		s.noteUses(id)
	}
	return s
}

// lossOps are those that a loss is commonly written with by hand.
var lossOps = []string{"Mean", "Sum", "Neg", "RealDiv", "Div", "Mul", "Sub", "Square", "Pow", "SquaredDifference", "Abs", "Log", "Sqrt"}

// markLosses finds what is minimized, whatever its name: TF1 begins with the gradient of that node.
// From there it goes back through the arithmetic, until that ends at a prediction.
func (s *survey) markLosses() {
	walk := s.flat.Walk(func(_ int32, input inline.Input) int32 {
		if input.Node >= 0 && !input.Control && slices.Contains(lossOps, s.nodes[input.Node].Op) {
			return input.Node
		}
		return -1
	})
	body := s.flat.Frames[0].Body
	for id := range s.nodes {
		if s.nodes[id].Op != "Fill" {
			continue
		}
		scope := path.Dir(s.nodes[id].Name)
		if !hasScope(path.Base(scope), []string{"gradients"}) {
			continue
		}
		for _, use := range body.Uses(id) {
			name, _, _ := strings.Cut(strings.TrimPrefix(s.nodes[use.Node].Name, scope+"/"), "_grad/")
			if loss, found := body.Index(name); found {
				walk.From(int32(loss))
			}
		}
	}
	for _, id := range walk.Order {
		s.facts[id].scoring = true
	}
}

func (s *survey) inherit(id int32) {
	facts := &s.facts[id]
	for _, input := range s.flat.InputsOf(id) {
		if input.Node >= 0 && !input.Control {
			from := s.facts[input.Node]
			if from.depth > 0 {
				facts.depth = max(facts.depth, from.depth+1)
				facts.scoring = facts.scoring || from.scoring
			}
			facts.auxiliary = facts.auxiliary || from.auxiliary && from.depth > 0 && !inline.IsSource(s.nodes[input.Node].Op)
		}
	}
}

func (s *survey) noteUses(id int32) {
	facts := s.facts[id]
	for _, input := range s.flat.InputsOf(id) {
		if input.Node < 0 {
			continue
		}
		from := &s.facts[input.Node]
		// A check, or an update of a moving average, is no sign that what it takes is a result.
		if !facts.auxiliary || input.Control || isBookkeeping(s.nodes[id].Op) {
			from.used = true
			from.usedPlainly = from.usedPlainly || !facts.scoring && !isShapeQuery(s.nodes[id].Op)
		}
	}
}

func isShapeQuery(op string) bool { return op == "Shape" || op == "Size" || op == "Rank" }

func isBookkeeping(op string) bool { return op == "Assert" || strings.HasPrefix(op, "Assign") }

// isAuxiliaryOp reports whether an op never gives a model's result.
func isAuxiliaryOp(def *ops.Def, op string) bool {
	if def != nil && len(def.Outputs) == 0 {
		return true
	}
	for _, part := range []string{"Assign", "Apply", "Summary", "Restore", "Grad", "BackpropFilter", "Initialized", "ShardedFilename"} {
		if strings.Contains(op, part) && op != "StopGradient" && op != "PreventGradient" {
			return true
		}
	}
	return false
}

var (
	auxiliaryScopes = []string{"gradients", "gradient_tape", "save", "report_uninitialized_variables", "report_uninitialized_resources", "Initializer", "zero_fraction"}
	scoringScopes   = []string{"loss", "losses", "cost", "metrics", "accuracy", "cross_entropy", "xentropy", "total_loss", "mean_squared_error", "psnr", "PSNR", "ssim", "SSIM"}
)

// hasScope reports whether a part of a name, without any "_1", is among the given ones.
func hasScope(name string, scopes []string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(scopes, strings.TrimRight(part, "_0123456789")) {
			return true
		}
	}
	return false
}

func isSaverCall(metaGraph *savedmodel.MetaGraph, node *graph.Node) bool {
	return inline.IsCall(node.Op) && len(node.Inputs) > 0 && (node.Inputs[0] == "saver_filename" ||
		metaGraph.Saver != nil && node.Inputs[0]+":0" == metaGraph.Saver.FilenameTensor)
}
