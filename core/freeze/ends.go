package freeze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// ends are the tensors between which a graph is cut out.
type ends struct {
	inputs, outputs []flow.End
	optional        map[string]bool       // the keys of inputs that stay only if an output needs them
	inner           map[string]flow.Inner // the outputs that lie inside calls, by key
	around          []flow.End            // the outputs of the computation that those were found in
}

func chooseEnds(ctx context.Context, links *link.Table, options Options) (chosen ends, err error) {
	metaGraph := links.MetaGraph
	var signature *savedmodel.Signature
	switch {
	case len(options.Outputs) == 0 && len(options.Inputs) > 0:
		return chosen, errors.New("--inputs goes only with --outputs")
	case len(options.Outputs) == 0 || options.Signature != "":
		if signature, err = chooseSignature(ctx, metaGraph, options.Signature); err != nil {
			return chosen, err
		}
	}
	if len(options.Outputs) == 0 {
		chosen = ends{inputs: flow.Ends(signature.Inputs), outputs: flow.Ends(signature.Outputs)}
	} else if chosen, err = namedEnds(ctx, links, signature, options); err != nil {
		return chosen, err
	}
	if options.CutPipeline {
		err = chosen.addDelivered(ctx, metaGraph.Graph)
	}
	return chosen, err
}

// namedEnds looks for the outputs at the top level, and then in the computation of the signature, or without one of each.
func namedEnds(ctx context.Context, links *link.Table, signature *savedmodel.Signature, options Options) (ends, error) {
	inputs, err := flow.Named(links.MetaGraph.Graph, options.Inputs)
	if err != nil {
		return ends{}, err
	}
	top, inner := flow.SplitOutputs(links.MetaGraph.Graph, options.Outputs)
	candidates := links.MetaGraph.PublicSignatures()
	if signature != nil || len(inner) == 0 || len(candidates) == 0 {
		candidates = []*savedmodel.Signature{signature}
	}
	for _, candidate := range candidates {
		chosen := ends{inputs: slices.Clip(inputs), outputs: slices.Clip(top), optional: map[string]bool{}}
		if candidate != nil {
			chosen.around = flow.Ends(candidate.Outputs)
			for _, input := range flow.Ends(candidate.Inputs) {
				chosen.inputs, chosen.optional[input.Key] = append(chosen.inputs, input), true
			}
		}
		failure := chosen.addInner(ctx, links, inner)
		if failure == nil {
			return chosen, nil
		}
		err = cmp.Or(err, failure)
	}
	return ends{}, err
}

func (e *ends) addInner(ctx context.Context, links *link.Table, names []string) error {
	if len(names) == 0 {
		e.around = nil
		return nil
	}
	if e.around == nil {
		guesses, err := flow.GuessEnds(ctx, links.MetaGraph)
		if err != nil {
			return err
		}
		e.around, _ = flow.SplitOutputs(links.MetaGraph.Graph, guesses.LikelyOutputs())
	}
	computation, err := flow.Between(ctx, links, e.inputs, slices.Concat(e.around, e.outputs))
	if err != nil {
		return err
	}
	e.inner = map[string]flow.Inner{}
	for _, name := range names {
		if e.inner[name], err = computation.Inner(name); err != nil {
			return err
		}
		e.outputs = append(e.outputs, flow.End{Key: name})
	}
	return nil
}

// addDelivered makes inputs of the tensors that the outputs take from an input pipeline.
func (e *ends) addDelivered(ctx context.Context, g *graph.Graph) error {
	delivers := func(at graph.NodeAt) bool { return at.Body != &g.Body || inline.DeliversData(at.Node().Op) }
	reach, err := g.Reach(ctx, graph.Run{Fetches: tensorsOf(slices.Concat(e.outputs, e.around)), Feeds: tensorsOf(e.inputs), StopsAt: delivers})
	if err != nil {
		return err
	}
	var delivered []string
	for at := range reach.Nodes(graph.Needed) {
		for position, input := range at.Node().Inputs {
			source := at.Body.SourceOf(at.Index, position)
			if !delivers(at) && source.Node >= 0 && !source.Control && inline.DeliversData(g.Nodes[source.Node].Op) {
				delivered = append(delivered, input)
			}
		}
	}
	named, err := flow.Named(g, delivered)
	for _, input := range named {
		if !slices.ContainsFunc(e.inputs, func(known flow.End) bool { return strings.TrimSuffix(known.Tensor, ":0") == input.Tensor }) {
			e.inputs = append(e.inputs, input)
		}
	}
	return err
}

func tensorsOf(ends []flow.End) (tensors []string) {
	for _, end := range ends {
		if end.Tensor != "" {
			tensors = append(tensors, end.Tensor)
		}
	}
	return tensors
}

func chooseSignature(ctx context.Context, metaGraph *savedmodel.MetaGraph, key string) (*savedmodel.Signature, error) {
	public := metaGraph.PublicSignatures()
	if len(public) == 0 {
		return nil, noSignature(ctx, metaGraph)
	}
	var keys []string
	for _, signature := range public {
		keys = append(keys, signature.Key)
	}
	switch chosen := slices.Index(keys, key); {
	case key == "" && (len(keys) == 1 || keys[0] == savedmodel.DefaultSignatureKey):
		return public[0], nil
	case key == "":
		return nil, fmt.Errorf("it has no default signature; choose one of %s with --signature", quoted(keys))
	case chosen < 0:
		return nil, fmt.Errorf("it has no signature %q; choose one of %s", key, quoted(keys))
	default:
		return public[chosen], nil
	}
}

func noSignature(ctx context.Context, metaGraph *savedmodel.MetaGraph) error {
	if metaGraph.Objects != nil {
		return errors.New("it has no signature; save it again with tf.saved_model.save(model, path, signatures=…)")
	}
	guesses, err := flow.GuessEnds(ctx, metaGraph)
	if err != nil {
		return err
	}
	if likely := guesses.LikelyOutputs(); len(likely) > 0 {
		return fmt.Errorf("it has no signature; name its outputs with --outputs, perhaps %s", quoted(likely[:min(len(likely), 5)]))
	}
	return errors.New("it has no signature; name its outputs with --outputs")
}

func quoted(names []string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = strconv.Quote(name)
	}
	return strings.Join(texts, ", ")
}
