package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/scene"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// KindScope is a name scope or section of the graph that is drawn.
const KindScope Kind = "scope"

// A GraphSource says which graph to draw.
type GraphSource struct {
	Stored    bool
	Function  string // of a stored graph; "" for the top level
	Signature string // of a computation; "" in a model without any
	Outputs   string // marked top-level nodes, parted by commas. They join a signature's and replace guessed ones
	Bodies    string // the way into a body: for each step, "/" and a node's position, "." and which of its bodies
}

// Into is the source of one of a node's bodies.
func (source GraphSource) Into(node, body int) GraphSource {
	source.Bodies += fmt.Sprintf("/%d.%d", node, body)
	return source
}

// Outermost is the source without the way into a body.
func (source GraphSource) Outermost() GraphSource {
	source.Bodies = ""
	return source
}

// A Crumb is a graph on the way to a body.
type Crumb struct {
	Name   string
	Bodies string // of its source
}

// A sheet is a graph that is ready to be drawn.
type sheet struct {
	source    GraphSource
	flow      *flow.Graph
	scene     *scene.Scene
	signature *savedmodel.Signature // that its ports belong to, or nil
	crumbs    []Crumb
}

func (s *Scope) sheet(ctx context.Context, source GraphSource) (*sheet, error) {
	return Latest(s, "sheet", source, func() (_ *sheet, err error) {
		sh := &sheet{source: source}
		if sh.flow, err = s.outermostFlow(ctx, source); err != nil {
			return nil, err
		}
		if err := sh.descend(ctx); err != nil {
			return nil, err
		}
		if !source.Stored && source.Bodies == "" {
			sh.signature = s.Meta.Signature(source.Signature)
		}
		sh.scene, err = scene.New(ctx, scene.FromFlow(sh.flow))
		return sh, err
	})
}

func (sh *sheet) descend(ctx context.Context) (err error) {
	var reached GraphSource
	for _, step := range strings.Split(sh.source.Bodies, "/")[1:] {
		var node, body int
		_, err = fmt.Sscanf(step, "%d.%d", &node, &body)
		if err != nil || min(node, body) < 0 || node >= len(sh.flow.Nodes) || body >= len(sh.flow.Bodies(node)) {
			return errors.New("the address names a body that this graph does not have")
		}
		call, name := sh.flow.Bodies(node)[body], sh.flow.Nodes[node].Name
		reached = reached.Into(node, body)
		sh.crumbs = append(sh.crumbs, Crumb{name[strings.LastIndexByte(name, '/')+1:] + " " + scene.BodyName(call), reached.Bodies})
		if sh.flow, err = sh.flow.Open(ctx, node, call); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scope) outermostFlow(ctx context.Context, source GraphSource) (*flow.Graph, error) {
	return Latest(s, "flow", source.Outermost(), func() (*flow.Graph, error) {
		if s.Meta == nil {
			return nil, errors.New("a checkpoint has no graph")
		}
		links, err := s.Variables(ctx)
		if err != nil {
			return nil, err
		}
		if source.Stored {
			body := s.Meta.Graph.BodyNamed(source.Function)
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
	if signature := s.Meta.Signature(source.Signature); signature != nil {
		inputs, outputs = flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)
	}
	named, err := flow.Named(s.Meta.Graph, marked)
	return inputs, append(outputs, named...), err
}

// markedOutputs lists the outputs beyond a signature's: the user's, or else any guessed ones.
func (s *Scope) markedOutputs(ctx context.Context, source GraphSource) ([]string, error) {
	if source.Outputs != "" {
		return strings.Split(source.Outputs, ","), nil
	}
	if s.Meta.Signature(source.Signature) != nil {
		return nil, nil
	}
	guesses, err := s.guessedEnds(ctx)
	return guesses.LikelyOutputs(), err
}

// An OutputChoice is a top-level node that is, or could be, marked as an output.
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
