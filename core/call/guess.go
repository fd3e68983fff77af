package call

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Guessed makes up a signature from the likely ends of a graph that has none. Its key is "",
// and its ports, the best guess first, are keyed by their tensors' names.
func Guessed(ctx context.Context, meta *savedmodel.MetaGraph) (*savedmodel.Signature, error) {
	guesses, err := flow.GuessEnds(ctx, meta)
	signature := &savedmodel.Signature{}
	for _, guess := range guesses.Inputs {
		if guess.Likely {
			ports := portsOf(meta.Graph, meta.Graph.Node(guess.Node))
			ports[0] = guessedPort(guess)
			signature.Inputs = append(signature.Inputs, ports...)
		}
	}
	likely := guesses.LikelyOutputs()
	for _, guess := range guesses.Outputs {
		if slices.Contains(likely, guess.Node) {
			signature.Outputs = append(signature.Outputs, guessedPort(guess))
		}
	}
	return signature, err
}

func namedPort(tensorName string) savedmodel.Port {
	return savedmodel.Port{Key: tensorName, Encoding: savedmodel.Dense, Tensor: tensorName}
}

// portsOf has at least one port, and one for each tensor that an iterator or a queue delivers.
func portsOf(g *graph.Graph, node *graph.Node) []savedmodel.Port {
	ports := make([]savedmodel.Port, max(1, len(g.OutputSlots(node))))
	for i := range ports {
		ports[i] = namedPort(node.Name + ":" + strconv.Itoa(i))
	}
	return ports
}

func guessedPort(guess flow.Guess) savedmodel.Port {
	port := namedPort(guess.Node + ":0")
	port.DType, port.Shape = guess.DType, guess.Shape
	return port
}

// madeUpSignature takes the tensors that the user named, and guesses the rest.
func (p *plan) madeUpSignature(ctx context.Context, options Options) (signature *savedmodel.Signature, err error) {
	signature = &savedmodel.Signature{}
	if len(options.Outputs) == 0 {
		if signature, err = Guessed(ctx, p.meta); err != nil {
			return nil, err
		}
		if p.guessed = true; len(signature.Outputs) == 0 {
			return nil, fmt.Errorf("%s has no signature, and no node that looks like an output; name one with --outputs", p.model.Name)
		}
	} else if signature.Outputs, err = p.namedPorts(options.Outputs); err != nil {
		return nil, err
	}
	if len(options.Inputs) > 0 {
		signature.Inputs, err = p.namedPorts(options.Inputs)
	} else if len(options.Outputs) > 0 {
		signature.Inputs, err = sourcesOf(ctx, p.meta.Graph, signature.Outputs)
	}
	return signature, err
}

func (p *plan) namedPorts(names []string) ([]savedmodel.Port, error) {
	ports := make([]savedmodel.Port, len(names))
	for i, name := range names {
		op, index := graph.SplitTensorName(name)
		node := p.meta.Graph.Node(op)
		if node == nil {
			return nil, fmt.Errorf("%s has no node %q", p.model.Name, op)
		}
		if slots := p.meta.Graph.OutputSlots(node); slots != nil && index > 0 && index >= len(slots) {
			return nil, fmt.Errorf("the node %q of %s has no output %d", op, p.model.Name, index)
		}
		ports[i] = namedPort(name)
	}
	return ports, nil
}

// sourcesOf lists, in stored order, what must be fed to get some outputs.
func sourcesOf(ctx context.Context, g *graph.Graph, outputs []savedmodel.Port) (ports []savedmodel.Port, err error) {
	reach, err := reachOf(ctx, g, nil, outputs)
	if err != nil {
		return nil, err
	}
	for at := range reach.Nodes(graph.Needed) {
		if node := at.Node(); at.Body == &g.Body && (inline.IsPlaceholder(node.Op) || inline.DeliversData(node.Op)) {
			ports = append(ports, portsOf(g, node)...)
		}
	}
	return ports, nil
}
