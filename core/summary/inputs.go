package summary

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const listedKeys = 20

func quoted(keys []string) string {
	for i, key := range keys {
		keys[i] = strconv.Quote(key)
	}
	return prose.Series(keys, listedKeys)
}

// choose finds the computation that the options ask for, and the key of its signature.
func choose(ctx context.Context, model *core.Model, options Options) (_ *flow.Graph, key string, err error) {
	if model.Main() == nil {
		return nil, "", fmt.Errorf("%s (%s) has no graph, so it has no layers to count. %s", model.Name, model.About.Title, model.About.NoGraph)
	}
	meta, err := model.Tagged(options.Tags)
	if err != nil {
		return nil, "", err
	}
	signature, err := chooseSignature(model.Name, meta, options)
	if err != nil {
		return nil, "", err
	}
	links, err := link.New(ctx, model, meta)
	if err != nil {
		return nil, "", err
	}
	var inputs, outputs []flow.End
	if signature != nil {
		inputs, outputs, key = flow.Ends(signature.Inputs), flow.Ends(signature.Outputs), signature.Key
	} else if inputs, outputs, err = looseEnds(ctx, meta, options.Outputs); err != nil {
		return nil, "", err
	}
	computation, err := flow.Between(ctx, links, inputs, outputs)
	return computation, key, err
}

// chooseSignature gives nil for a graph that has none.
func chooseSignature(name string, meta *savedmodel.MetaGraph, options Options) (*savedmodel.Signature, error) {
	public := meta.PublicSignatures()
	var keys []string
	for _, signature := range public {
		keys = append(keys, signature.Key)
	}
	switch at := slices.Index(keys, cmp.Or(options.Signature, savedmodel.DefaultSignatureKey)); {
	case len(public) == 0 && options.Signature != "":
		return nil, fmt.Errorf("%s has no signature %q, nor any other", name, options.Signature)
	case len(public) == 0 && meta.Objects != nil:
		return nil, fmt.Errorf("%s has no signature to count; save it again with tf.saved_model.save(model, path, signatures=…)", name)
	case len(public) == 0:
		return nil, nil
	case len(options.Outputs) > 0:
		return nil, fmt.Errorf("%s declares its outputs, in the signatures %s", name, quoted(keys))
	case at >= 0:
		return public[at], nil
	case options.Signature != "":
		return nil, fmt.Errorf("%s has no signature %q; it has %s", name, options.Signature, quoted(keys))
	case len(public) > 1:
		return nil, fmt.Errorf("%s has no default signature; choose among %s with --signature", name, quoted(keys))
	}
	return public[0], nil
}

// looseEnds is the placeholders of a frozen graph, and the nodes that nothing uses. A graph with
// variables has loose ends for training and saving too, so its ends are the likely ones.
func looseEnds(ctx context.Context, meta *savedmodel.MetaGraph, wanted []string) (inputs, outputs []flow.End, err error) {
	g := meta.Graph
	var fed []string
	switch {
	case hasVariables(g):
		guesses, err := flow.GuessEnds(ctx, meta)
		if err != nil {
			return nil, nil, err
		}
		for _, guess := range guesses.Inputs {
			if guess.Likely {
				fed = append(fed, guess.Node)
			}
		}
		if len(wanted) == 0 {
			wanted = guesses.LikelyOutputs()
		}
	case len(wanted) == 0:
		for i := range g.Nodes {
			switch node := &g.Nodes[i]; {
			case g.Role(node.Op) == graph.Input:
				fed = append(fed, node.Name)
			case len(g.Uses(i)) == 0 && node.Op != "NoOp" && g.Role(node.Op) != graph.Holds:
				wanted = append(wanted, node.Name)
			}
		}
	}
	if inputs, err = flow.Named(g, fed); err != nil {
		return nil, nil, err
	}
	outputs, err = flow.Named(g, wanted)
	return inputs, outputs, err
}

func hasVariables(g *graph.Graph) bool {
	for body := range g.Bodies() {
		if slices.ContainsFunc(body.Nodes, func(node graph.Node) bool { return g.Role(node.Op) == graph.Variable }) {
			return true
		}
	}
	return false
}

// ParseShape reads sizes such as "1,224,224,3". No sizes at all make a scalar.
func ParseShape(text string) (tensor.Shape, error) {
	shape := tensor.Shape{}
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", x×[]()", r) }) {
		size, err := strconv.ParseInt(word, 10, 32)
		if err != nil || size < 1 {
			return nil, fmt.Errorf("%q is no size; write whole numbers from 1 to 2,147,483,647, as in 1,224,224,3", word)
		}
		shape = append(shape, size)
	}
	if len(shape) > tensor.MaxRank {
		return nil, fmt.Errorf("a shape has at most %d axes", tensor.MaxRank)
	}
	return shape, nil
}

// Declared is the shapes of a computation's inputs before any is given. It is for this module only.
func Declared(computation *flow.Graph) map[string]tensor.Shape {
	shapes := map[string]tensor.Shape{}
	for i := range computation.Nodes {
		if node := &computation.Nodes[i]; node.Kind == flow.Input {
			shapes[node.Key] = computation.Produces(i, 0).Shape
		}
	}
	return shapes
}

// Size gives a computation the shapes of its inputs, as Options.Shapes does. It is for this module only.
func Size(computation *flow.Graph, given map[string]tensor.Shape) (*flow.Graph, error) {
	shapes := Declared(computation)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		switch declared, exists := shapes[key]; {
		case len(shapes) == 0:
			return nil, fmt.Errorf("there is no input %q, nor any other", key)
		case !exists:
			return nil, fmt.Errorf("there is no input %q; the model has %s", key, quoted(slices.Sorted(maps.Keys(shapes))))
		case !given[key].Fits(declared):
			return nil, fmt.Errorf("the input %q has the shape %s, which %s does not fit; only the sizes that are -1 can be chosen", key, declared, given[key])
		}
	}
	for key, shape := range shapes {
		if given[key] != nil {
			shapes[key] = given[key]
		} else if len(shape) > 0 && shape[0] < 0 {
			shapes[key] = slices.Concat(tensor.Shape{1}, shape[1:])
		}
	}
	return computation.Sized(shapes), nil
}
