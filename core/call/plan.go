package call

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	maxSpelled = 1 << 24 // values that a program lists one by one
	maxFeature = 1 << 20 // values in the tf.Examples of a program
)

// A plan is what each language's program has to do.
type plan struct {
	model     *core.Model
	meta      *savedmodel.MetaGraph
	paths     *paths
	signature *savedmodel.Signature
	reach     *graph.Reach // what it runs
	path      string
	guessed   bool     // which tensors are the outputs
	feeds     []feed   // the required inputs
	optional  []feed   // the inputs that have a default
	fetches   []end    // the outputs that are tensors
	targets   []string // those that are nodes to run
}

// Path is where TensorFlow would load the model from: its folder if it is a SavedModel, else its graph's file.
// For any other format, it is the model's own path.
func Path(model *core.Model) string {
	if !model.Format.IsTensorFlow() {
		return model.Path
	}
	for _, file := range model.Files {
		if file.Role == core.FileGraph && model.Format == core.SavedModel {
			return path.Dir(file.Path)
		} else if file.Role == core.FileGraph {
			return file.Path
		}
	}
	return model.Path
}

func newPlan(ctx context.Context, model *core.Model, options Options) (*plan, error) {
	meta, err := model.Tagged(options.Tags)
	if err != nil {
		return nil, err
	}
	p := &plan{model: model, meta: meta, paths: newPaths(ctx, meta.Graph), path: cmp.Or(options.Path, Path(model))}
	if err := p.chooseSignature(ctx, options); err != nil {
		return nil, err
	}
	if p.reach, err = reachOf(ctx, meta.Graph, p.signature.Inputs, p.signature.Outputs); err != nil {
		return nil, err
	}
	inputs, err := Inputs(ctx, meta, p.signature)
	if err != nil {
		return nil, err
	}
	for i, port := range p.signature.Inputs {
		p.addInput(port, inputs[i])
	}
	for _, port := range p.signature.Outputs {
		for _, output := range p.ends(port) {
			if p.paths.yieldsNothing(output.op) {
				p.targets = append(p.targets, output.op)
			} else {
				p.fetches = append(p.fetches, output)
			}
		}
	}
	return p, p.checkFeeds()
}

func (p *plan) chooseSignature(ctx context.Context, options Options) (err error) {
	name, public := p.model.Name, p.meta.PublicSignatures()
	keys := joined(public, func(s *savedmodel.Signature) string { return strconv.Quote(s.Key) })
	namesTensors := len(options.Inputs)+len(options.Outputs) > 0
	switch chosen := p.meta.Signature(options.Signature); {
	case len(public) == 0 && options.Signature != "":
		return fmt.Errorf("%s has no signature %q, nor any other", name, options.Signature)
	case len(public) == 0 && p.meta.Objects != nil:
		return fmt.Errorf("%s has no signature to call; save it again with tf.saved_model.save(model, path, signatures=…)", name)
	case len(public) == 0:
		p.signature, err = p.madeUpSignature(ctx, options)
	case namesTensors:
		return fmt.Errorf("%s declares its inputs and outputs; choose a signature from %s", name, keys)
	case options.Signature != "" && (chosen == nil || chosen.IsInternal()):
		return fmt.Errorf("%s has no signature %q to call; choose from %s", name, options.Signature, keys)
	case options.Signature != "":
		p.signature = chosen
	case len(public) == 1 || public[0].Key == savedmodel.DefaultSignatureKey:
		p.signature = public[0]
	default:
		return fmt.Errorf("%s has no default signature; choose one of %s with --signature", name, keys)
	}
	return err
}

func (p *plan) ends(port savedmodel.Port) []end {
	components := []savedmodel.Port{port}
	if port.Encoding != savedmodel.Dense {
		components = Components(port)
	}
	ends := make([]end, len(components))
	for i, component := range components {
		if ends[i].key = port.Key; port.Encoding != savedmodel.Dense {
			ends[i].key += "." + component.Key
		}
		ends[i].op, ends[i].index = graph.SplitTensorName(component.Tensor)
		ends[i].dtype, ends[i].shape = p.paths.declared(component)
	}
	return ends
}

func (p *plan) addInput(port savedmodel.Port, input Input) {
	parts := partsOf(port)
	for i, component := range p.ends(port) {
		f := feed{end: component, Input: input, size: concrete(component.shape)}
		if i < len(parts) {
			f.Part, f.part = parts[i].layout+" "+parts[i].name, &parts[i]
		}
		if f.part != nil {
			f.size, f.values = f.part.shape, f.part.values
		} else if f.shape == nil && f.IsExample() && !f.single {
			f.size = tensor.Shape{1}
		}
		if constant, ok := p.signature.Defaults[port.Key]; ok {
			f.size = concrete(constant.Shape)
			p.optional = append(p.optional, f)
		} else {
			p.feeds = append(p.feeds, f)
		}
	}
}

// defaultOf reads an input's default. It is nil if that has more values than limit or cannot be
// read, and then zeros will do.
func (p *plan) defaultOf(f feed, limit int64) []tensor.Value {
	const maxStringBytes = 1 << 20
	constant, ok := p.signature.Defaults[f.key]
	if !ok || constant.DType != f.dtype || elements(f.size) > limit {
		return nil
	}
	stored, err := constant.Tensor()
	if err != nil {
		return nil
	}
	values, _ := stored.Values(0, int(stored.Len()), maxStringBytes)
	return values
}

func (p *plan) checkFeeds() error {
	var featureValues int64
	for _, f := range slices.Concat(p.feeds, p.optional) {
		if f.dtype.Class() == tensor.ClassOpaque {
			return fmt.Errorf("the input %q of %s has the type %s, for which there is no stand-in value", f.key, p.model.Name, f.dtype)
		}
		if _, ok := f.size.Elements(); !ok || len(f.size) > tensor.MaxRank {
			return fmt.Errorf("the input %q of %s has a shape that is too large for any tensor", f.key, p.model.Name)
		}
		for _, feature := range f.Features {
			if featureValues += min(feature.count(), maxFeature+1); featureValues > maxFeature {
				return fmt.Errorf("the tf.Example for the input %q of %s would have more than %s values, which is the limit", f.key, p.model.Name, plain.Number(maxFeature))
			}
		}
	}
	return nil
}

// checkSpelled refuses inputs that are too large to be listed value by value.
func (p *plan) checkSpelled(feeds []feed) error {
	var total int64
	for _, f := range feeds {
		written := f.size
		if empty := slices.Index(written, 0); empty >= 0 {
			written = written[:empty] // the brackets around nothing
		}
		each := int64(1 + len(f.size)/8 + len(f.serialized())/4)
		if total += min(elements(written), maxSpelled+1) * each; total > maxSpelled {
			return fmt.Errorf("the input %q of %s, of shape %s, is too large to write out; the Python and gRPC programs have no such limit", f.key, p.model.Name, f.size)
		}
	}
	return nil
}

// notes writes the comments that stand above a program's inputs.
func (p *plan) notes(out *source, comment string, quote func(string) string) {
	if p.guessed {
		out.line("%s The graph declares no signature, so these inputs and outputs are guesses.", comment)
	}
	for _, f := range p.optional {
		out.line("%s The input %s (%s %s) has a default, and is left out.", comment, quote(f.key), f.dtype, f.shape)
	}
}
