package flow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Guess is a node that may be an input or an output of a graph that declares none.
type Guess struct {
	Node   string       `json:"node"`
	Op     string       `json:"op"`
	DType  tensor.DType `json:"dtype"`
	Shape  tensor.Shape `json:"shape"`
	Likely bool         `json:"likely"` // if not, it is merely possible
	Reason string       `json:"reason"` // a sentence

	id    int32
	score int
}

// Guesses lists candidates, the best first.
type Guesses struct {
	Inputs  []Guess `json:"inputs"`
	Outputs []Guess `json:"outputs"`
}

// maxGuesses bounds each list. A graph with more loose ends than that has no clear ones.
const maxGuesses = 200

// LikelyOutputs names the outputs to show until the user chooses: the likely ones, or else the best one.
func (g Guesses) LikelyOutputs() (names []string) {
	for i, guess := range g.Outputs {
		if guess.Likely || i == 0 {
			names = append(names, guess.Node)
		}
	}
	return names
}

// GuessEnds ranks the inputs and outputs of a frozen graph or .meta file. It fails only if ctx ends.
func GuessEnds(ctx context.Context, metaGraph *savedmodel.MetaGraph) (Guesses, error) {
	flat, err := inline.Whole(ctx, &metaGraph.Graph.Body)
	if err != nil {
		return Guesses{}, err
	}
	s := newSurvey(metaGraph, flat)
	outputs := best(s.outputs())
	guesses := Guesses{Inputs: best(s.inputs(outputs)), Outputs: outputs}
	table := shapes.OfFlat(flat)
	for _, list := range [][]Guess{guesses.Inputs, guesses.Outputs} {
		for i := range list {
			node, fact := &s.nodes[list[i].id], table.Output(int(list[i].id), 0)
			list[i].Node, list[i].Op, list[i].DType, list[i].Shape = node.Name, node.Op, fact.DType.Base(), fact.Shape
		}
	}
	return guesses, ctx.Err()
}

func best(guesses []Guess) []Guess {
	slices.SortStableFunc(guesses, func(a, b Guess) int {
		if a.Likely != b.Likely {
			if a.Likely {
				return -1
			}
			return 1
		}
		return cmp.Compare(b.score, a.score)
	})
	return guesses[:min(len(guesses), maxGuesses)]
}

var outputWords = []string{"output", "predict", "prob", "logit", "score", "softmax", "detection", "class", "result", "embedding"}

func soundsLikeOutput(node *graph.Node) bool {
	last := strings.ToLower(node.Name[strings.LastIndexByte(node.Name, '/')+1:])
	return last == "y" || slices.ContainsFunc(outputWords, func(word string) bool { return strings.Contains(last, word) })
}

// isNamedByHand reports whether a node is outside all scopes and is not named after its op.
func isNamedByHand(node *graph.Node) bool {
	stem := strings.ToLower(strings.ReplaceAll(strings.TrimRight(node.Name, "_0123456789"), "_", ""))
	return !strings.Contains(stem, "/") && stem != "truediv" && !strings.Contains(strings.ToLower(node.Op), stem)
}

// isPlumbing reports whether an op is often left unused by TF1's loops and conditions.
func isPlumbing(op string) bool {
	return op == "Exit" || op == "Switch" || op == "Merge" || op == "Enter" || op == "NextIteration" || op == "LoopCond" || isShapeQuery(op) ||
		strings.HasPrefix(op, "TensorArray") && !strings.Contains(op, "Gather")
}

func (s *survey) outputs() (guesses []Guess) {
	deepest := int32(0)
	for _, facts := range s.facts {
		if !facts.auxiliary && !facts.scoring {
			deepest = max(deepest, facts.depth)
		}
	}
	for id, facts := range s.facts {
		node := &s.nodes[id]
		if facts.auxiliary || facts.usedPlainly || facts.used && (facts.scoring || facts.depth <= 1) || inline.IsSource(node.Op) || inline.IsVariable(node.Op) {
			continue
		}
		if facts.depth == 0 && deepest > 0 && s.hasVariables {
			continue // a training graph has hundreds of these
		}
		guess := Guess{id: int32(id), score: int(facts.depth)}
		steps := plain.Count(int(facts.depth)-1, "step")
		switch named := soundsLikeOutput(node); {
		case facts.depth == 0:
			guess.Likely, guess.Reason = deepest == 0 && node.Op != "Const", "Nothing uses it, but no input feeds it."
		case facts.scoring:
			guess.Reason = "Nothing uses it, but it looks like a loss or a metric."
		case isPlumbing(node.Op) && !named || strings.HasSuffix(node.Name, "/switch_t") || strings.HasSuffix(node.Name, "/switch_f"):
			guess.score, guess.Reason = 1, "Nothing uses it, but such nodes are often left over."
		case facts.used:
			guess.Likely, guess.Reason = named || 2*facts.depth > deepest, "Only a loss or a metric uses it, and it lies "+steps+" from an input."
		case named:
			guess.Likely, guess.Reason = true, "Nothing uses it, it lies "+steps+" from an input, and its name suggests a result."
			guess.score += int(deepest)
		case isNamedByHand(node):
			guess.Likely, guess.Reason = true, "Nothing uses it, it lies "+steps+" from an input, and it was given a name of its own."
			guess.score += int(deepest) / 2
		default:
			guess.Likely, guess.Reason = 2*facts.depth > deepest, "Nothing uses it, and it lies "+steps+" from an input."
		}
		guesses = append(guesses, guess)
	}
	return guesses
}

func (s *survey) inputs(outputs []Guess) (guesses []Guess) {
	needed := s.flat.Walk(func(_ int32, input inline.Input) int32 { return input.Node })
	for i, output := range outputs {
		if output.Likely || i == 0 {
			needed.From(output.id)
		}
	}
	for id := range int32(len(s.nodes)) {
		node := &s.nodes[id]
		if !inline.IsSource(node.Op) || s.facts[id].auxiliary || node.Name == "saver_filename" {
			continue
		}
		guess := Guess{id: id}
		switch {
		case !needed.Has(id):
			guess.Reason = "It can be fed, but the likely outputs do not need it."
		case node.Op == "PlaceholderWithDefault":
			guess.score, guess.Reason = 1, "The likely outputs need it, but it has a default."
		case strings.HasPrefix(node.Op, "Placeholder"):
			guess.Likely, guess.score, guess.Reason = true, 2, "It is a placeholder that the likely outputs need."
		default:
			guess.Likely, guess.score, guess.Reason = true, 1, "It delivers the data that the likely outputs need, and can be fed instead."
		}
		guesses = append(guesses, guess)
	}
	return guesses
}
