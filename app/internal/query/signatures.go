package query

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// InternalSignatures lists the keys that MetaSummary.Signatures leaves out.
var InternalSignatures = Define("internal signatures", func(_ context.Context, s *Scope, _ None) (keys []string, _ error) {
	for _, signature := range s.Meta.Signatures {
		if signature.IsInternal() {
			keys = append(keys, signature.Key)
		}
	}
	return keys, nil
})

// SignatureFacts is what holds for a signature as a whole.
type SignatureFacts struct {
	Key, Method     string
	IsInternal      bool
	Inputs, Outputs int
	Rows            int // in its table, with no filter
	Naming          call.Naming
	Misordered      int
	MisorderedPort  SignatureRow // the plainest case of them
	Examples        []string     // the first few inputs that are tf.Examples
}

// A SignatureRow is a port, or one component of a sparse or composite port.
type SignatureRow struct {
	Ref        Ref
	Component  string // "" for the port itself
	Tensor, Op string // "" for a port that has components
	Index      string // "" also for a node that is run, not read
	DType      string
	Shape      string
	Remark     string // what the input holds, in a word or two
	Default    string
	Misordered bool
}

type describedSignature struct {
	*savedmodel.Signature
	facts  SignatureFacts
	inputs []call.Input
	rows   []SignatureRow
}

func (s *Scope) described(ctx context.Context, key string) (*describedSignature, error) {
	return Latest(s, "described signature", key, func() (*describedSignature, error) {
		signature := s.Meta.Signature(key)
		if signature == nil {
			return nil, missing(s, SignatureRef(key))
		}
		inputs, err := call.Inputs(ctx, s.Meta, signature)
		if err != nil {
			return nil, err
		}
		d := &describedSignature{Signature: signature, inputs: inputs}
		d.listRows()
		d.gatherFacts(s.Meta)
		return d, nil
	})
}

func (d *describedSignature) listRows() {
	misordered := map[string]bool{}
	for _, port := range d.Misordered() {
		misordered[port.Key] = true
	}
	add := func(row SignatureRow, port savedmodel.Port) {
		d.rows = append(d.rows, row.filled(port, d.IsInternal()))
		for _, component := range call.Components(port) {
			d.rows = append(d.rows, SignatureRow{Ref: row.Ref, Component: component.Key}.filled(component, false))
		}
	}
	for i, port := range d.Inputs {
		add(SignatureRow{Ref: Ref{KindInput, port.Key, d.Key}, Remark: remarkOn(d.inputs[i]), Default: d.inputs[i].Default}, port)
	}
	inputRows := len(d.rows)
	for _, port := range d.Outputs {
		add(SignatureRow{Ref: Ref{KindOutput, port.Key, d.Key}, Misordered: misordered[port.Key]}, port)
	}
	for _, side := range [][]SignatureRow{d.rows[:inputRows], d.rows[inputRows:]} {
		slices.SortStableFunc(side, func(a, b SignatureRow) int { return plain.CompareNaturally(a.Ref.Name, b.Ref.Name) })
	}
}

func (r SignatureRow) filled(port savedmodel.Port, isNode bool) SignatureRow {
	r.DType, r.Shape = call.TypeOf(port)
	if port.Encoding != savedmodel.Dense {
		return r
	}
	op, index := graph.SplitTensorName(port.Tensor)
	if r.Tensor, r.Op, r.Index = cmp.Or(port.StoredName, port.Tensor), op, strconv.Itoa(index); isNode {
		r.Index, r.DType, r.Shape = "", "", ""
	}
	return r
}

func remarkOn(input call.Input) string {
	switch {
	case input.IsExample():
		return input.ExampleClass()
	case input.Image:
		return "image"
	}
	return input.Part
}

func (d *describedSignature) gatherFacts(meta *savedmodel.MetaGraph) {
	const maxExamples = 4
	d.facts = SignatureFacts{
		Key: d.Key, Method: d.Method, IsInternal: d.IsInternal(), Inputs: len(d.Inputs), Outputs: len(d.Outputs),
		Rows: len(d.rows), Naming: call.OutputNaming(meta, d.Signature),
	}
	for _, row := range d.rows {
		if !row.Misordered {
			continue
		}
		if d.facts.Misordered++; d.facts.Misordered == 1 || row.Ref.Name == "output_10" {
			d.facts.MisorderedPort = row
		}
	}
	for i, input := range d.inputs {
		if input.IsExample() && len(d.facts.Examples) < maxExamples {
			d.facts.Examples = append(d.facts.Examples, d.Inputs[i].Key)
		}
	}
}

// input returns the zero Input for anything but an input's key.
func (d *describedSignature) input(ref Ref) call.Input {
	if at := slices.IndexFunc(d.Inputs, func(port savedmodel.Port) bool { return port.Key == ref.Name }); at >= 0 && ref.Kind == KindInput {
		return d.inputs[at]
	}
	return call.Input{}
}

// Signature describes the signature with the given key.
var Signature = Define("signature", func(ctx context.Context, s *Scope, key string) (SignatureFacts, error) {
	d, err := s.described(ctx, key)
	if err != nil {
		return SignatureFacts{}, err
	}
	return d.facts, nil
})

// PortsParams asks for some rows of a signature's table.
type PortsParams struct {
	Signature, Filter string
	Window            Window
	Selected          Ref
}

// Ports lists the inputs, then the outputs, with output_2 before output_10.
var Ports = Define("ports", func(ctx context.Context, s *Scope, params PortsParams) (Rows[SignatureRow], error) {
	d, err := s.described(ctx, params.Signature)
	if err != nil {
		return Rows[SignatureRow]{}, err
	}
	rows, _ := Latest(s, "filtered ports", [2]string{params.Signature, params.Filter}, func() ([]SignatureRow, error) {
		words := textindex.Words(params.Filter)
		return slices.DeleteFunc(slices.Clone(d.rows), func(row SignatureRow) bool {
			return !weights.Matches(words, row.Ref.Name, row.Tensor, row.DType)
		}), nil
	})
	selected := slices.IndexFunc(rows, func(row SignatureRow) bool { return row.Ref == params.Selected })
	return RowsIn(params.Window, len(rows), selected, func(position int) SignatureRow { return rows[position] }), nil
})

// PortFacts is what the details panel says of a port.
type PortFacts struct {
	Rows       []SignatureRow // the port, then its first components
	IsInternal bool
	Input      call.Input // without its features
	Features   int
	Required   int // of the features
}

// PortDetails describes an input or an output.
var PortDetails = Define("port details", func(ctx context.Context, s *Scope, ref Ref) (PortFacts, error) {
	const maxRows = 16
	d, err := s.described(ctx, ref.In)
	if err != nil {
		return PortFacts{}, err
	}
	facts := PortFacts{IsInternal: d.IsInternal(), Input: d.input(ref)}
	for _, row := range d.rows {
		if row.Ref == ref && len(facts.Rows) < maxRows {
			facts.Rows = append(facts.Rows, row)
		}
	}
	for _, feature := range facts.Input.Features {
		if facts.Features++; feature.Required {
			facts.Required++
		}
	}
	facts.Input.Features = nil
	return facts, nil
})

// FeaturesParams asks for some of the features in an input's tf.Example.
type FeaturesParams struct {
	Input  Ref
	Window Window
}

// ExampleFeatures is a window of them, with the node that reads them.
type ExampleFeatures struct {
	Rows[call.Feature]
	Class  string
	Parser Ref
}

// Features lists them by name.
var Features = Define("features", func(ctx context.Context, s *Scope, params FeaturesParams) (ExampleFeatures, error) {
	d, err := s.described(ctx, params.Input.In)
	if err != nil {
		return ExampleFeatures{}, err
	}
	input := d.input(params.Input)
	if !input.IsExample() {
		return ExampleFeatures{}, missing(s, params.Input)
	}
	parser := input.ParsedBy[len(input.ParsedBy)-1]
	rows := RowsIn(params.Window, len(input.Features), -1, func(position int) call.Feature { return input.Features[position] })
	return ExampleFeatures{rows, input.ExampleClass(), NodeRef(parser.Function, parser.Node)}, nil
})

// Guesses ranks the ends of a graph that declares none.
var Guesses = Define("guesses", func(ctx context.Context, s *Scope, _ None) (flow.Guesses, error) {
	return s.guessedEnds(ctx)
})
