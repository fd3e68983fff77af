package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/plain"
)

// KindScope is a name scope or section of the graph that is drawn.
const KindScope Kind = "scope"

// A GraphSource says which graph to draw.
type GraphSource struct {
	Stored    bool
	Function  string // of a stored graph; "" for the top level
	Signature string // of a computation; "" in a model without any
	Outputs   string // marked nodes, parted by commas. They are drawn with a signature's, and in place of guessed ones
	Shapes    string // of the inputs, as they were typed, by key in the manner of a URL's query
	Bodies    string // the way into a body: for each step, "/" and a node's position, "." and which of its bodies
}

// Marked lists the Outputs.
func (source GraphSource) Marked() []string {
	return strings.FieldsFunc(source.Outputs, func(r rune) bool { return r == ',' })
}

// Into is the source of one of a node's bodies.
func (source GraphSource) Into(node, body int) GraphSource {
	source.Bodies += fmt.Sprintf("/%d.%d", node, body)
	return source
}

// Outermost is the source without the way into a body.
func (source GraphSource) Outermost() GraphSource { return source.At("") }

// At is the source with another way into a body.
func (source GraphSource) At(bodies string) GraphSource {
	source.Bodies = bodies
	return source
}

// A Crumb is a graph on the way to a body.
type Crumb struct {
	Name     string
	Bodies   string // of its source
	CallerID int    // the node that runs it, in the graph before
	Caller   Ref
}

func (s *Scope) outermostFlow(ctx context.Context, source GraphSource) (*flow.Graph, error) {
	source.Shapes = ""
	return Latest(s, "flow", source.Outermost(), func() (*flow.Graph, error) {
		if s.Meta == nil {
			return nil, errors.New("a checkpoint has no graph")
		}
		links, err := s.Variables(ctx)
		if err != nil {
			return nil, err
		}
		if source.Stored {
			body := flow.BodyNamed(s.Meta.Graph, source.Function)
			if body == nil {
				return nil, fmt.Errorf("the model has no function %q", source.Function)
			}
			return flow.Stored(ctx, links, body)
		}
		inputs, outputs, err := s.ends(ctx, source)
		if err != nil {
			return nil, err
		}
		return flow.Between(ctx, links, inputs, outputs)
	})
}

func (s *Scope) ends(ctx context.Context, source GraphSource) (inputs, outputs []flow.End, err error) {
	marked, err := s.markedOutputs(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	top, inner := flow.SplitOutputs(s.Meta.Graph, marked)
	if signature := s.Meta.Signature(source.Signature); signature != nil {
		inputs, outputs = flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)
	} else if len(inner) > 0 { // they have their names in the guessed computation
		var guesses flow.Guesses
		guesses, err = s.guessedEnds(ctx)
		outputs, _ = flow.SplitOutputs(s.Meta.Graph, guesses.LikelyOutputs())
	}
	return inputs, append(outputs, top...), err
}

// markedOutputs lists the outputs beyond a signature's: the user's, or else any guessed ones.
func (s *Scope) markedOutputs(ctx context.Context, source GraphSource) ([]string, error) {
	if source.Outputs != "" {
		return source.Marked(), nil
	}
	if s.Meta.Signature(source.Signature) != nil {
		return nil, nil
	}
	guesses, err := s.guessedEnds(ctx)
	return guesses.LikelyOutputs(), err
}

// An OutputChoice is a node that is, or could be, marked as an output.
type OutputChoice struct {
	Node, Reason string
	Marked       bool
}

// OutputChoices lists the marked outputs, and in a model without signatures the other guesses.
var OutputChoices = Define("output choices", func(ctx context.Context, s *Scope, source GraphSource) (choices []OutputChoice, err error) {
	const maxUnmarked = 12
	marked, err := s.markedOutputs(ctx, source)
	if err == nil && source.Signature == "" {
		var guesses flow.Guesses
		guesses, err = s.guessedEnds(ctx)
		for i, guess := range guesses.Outputs {
			if isMarked := slices.Contains(marked, guess.Node); isMarked || i < maxUnmarked {
				choices = append(choices, OutputChoice{guess.Node, guess.Reason, isMarked})
			}
		}
	}
	for _, node := range marked {
		if !slices.ContainsFunc(choices, func(choice OutputChoice) bool { return choice.Node == node }) {
			choices = append(choices, OutputChoice{Node: node, Marked: true})
		}
	}
	return choices, err
})

// FunctionNames lists the first functions of the library, sorted. The search finds any others.
var FunctionNames = Define("function names", func(_ context.Context, s *Scope, _ None) (names []string, _ error) {
	const maxListed = 1000
	for _, function := range s.Meta.Graph.Functions {
		names = append(names, function.Name)
	}
	slices.SortFunc(names, plain.CompareNaturally)
	return names[:min(len(names), maxListed)], nil
})

func (s *Scope) guessedEnds(ctx context.Context) (flow.Guesses, error) {
	return Once(s, "guessed ends", func() (flow.Guesses, error) { return flow.GuessEnds(ctx, s.Meta) })
}
