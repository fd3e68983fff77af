package freeze

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

func chooseEnds(ctx context.Context, metaGraph *savedmodel.MetaGraph, options Options) (inputs, outputs []flow.End, err error) {
	public := metaGraph.PublicSignatures()
	switch {
	case len(options.Outputs) > 0 && options.Signature != "":
		return nil, nil, errors.New("give either a signature or outputs, not both")
	case len(options.Outputs) > 0:
		if inputs, err = flow.Named(metaGraph.Graph, options.Inputs); err == nil {
			outputs, err = flow.Named(metaGraph.Graph, options.Outputs)
		}
		return inputs, outputs, err
	case len(options.Inputs) > 0:
		return nil, nil, errors.New("--inputs goes only with --outputs")
	case len(public) == 0:
		return nil, nil, noSignature(ctx, metaGraph)
	}
	var keys []string
	for _, signature := range public {
		keys = append(keys, signature.Key)
	}
	chosen := slices.Index(keys, options.Signature)
	switch {
	case options.Signature == "" && (len(keys) == 1 || keys[0] == savedmodel.DefaultSignatureKey):
		chosen = 0
	case options.Signature == "":
		return nil, nil, fmt.Errorf("it has no default signature; choose one of %s with --signature", quoted(keys))
	case chosen < 0:
		return nil, nil, fmt.Errorf("it has no signature %q; choose one of %s", options.Signature, quoted(keys))
	}
	return flow.Ends(public[chosen].Inputs), flow.Ends(public[chosen].Outputs), nil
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
