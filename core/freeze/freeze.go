// Package freeze writes the single GraphDefs that converters and compilers ask for: without
// training-only nodes, and with constants in place of variables.
package freeze

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/imports"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Fields of GraphDef.
const nodeField, libraryField = 1, 2

// maxSize is the largest message that protobuf readers accept.
const maxSize = math.MaxInt32

// Options say what to freeze. The zero Options take the default signature.
type Options struct {
	Signature    string   // its key; by default serving_default, or else the only one
	Outputs      []string // nodes or tensors, in place of a signature's: of the top level, or as its computation names them
	Inputs       []string // with Outputs, tensors to replace by placeholders
	FillDefaults bool     // write out the attributes that a SavedModel omits for having their default value

	Fold          bool // compute the ops whose inputs are all constants
	KeepVariables bool // only leave out what the outputs do not need
	CutPipeline   bool // replace what an input pipeline delivers by placeholders
}

// Frozen is a graph that is ready to be written. Its weights are still in the model's files.
type Frozen struct {
	Inputs  map[string]string `json:"inputs"`  // from key to tensor name
	Outputs map[string]string `json:"outputs"` // from key to tensor name
	Nodes   int               `json:"nodes"`   // at the top level
	Size    int64             `json:"bytes"`

	Foldable int      `json:"foldable,omitempty"` // without Fold, the ops that it would start with
	Unfolded []string `json:"unfolded,omitempty"` // with Fold, the ops on constants that it had to leave
	Effects  []string `json:"effects,omitempty"`  // nodes such as assertions, which stay because the outputs wait for them
	Interior []string `json:"interior,omitempty"` // keys of the outputs that other nodes use too

	encoded *message
}

// Write writes the GraphDef. It fails if a weight cannot be read or has the wrong checksum.
func (f *Frozen) Write(ctx context.Context, w io.Writer) error { return f.encoded.write(ctx, w) }

// Notes say in sentences what is in the graph beside the plain way from inputs to outputs.
// howToFold is the advice that leads to Options.Fold, such as "add --fold".
func (f *Frozen) Notes(howToFold string) (notes []string) {
	add := func(lead string, names []string) {
		const maxListed = 4
		if len(names) > maxListed {
			notes = append(notes, lead+strings.Join(names[:maxListed], ", ")+" and "+plain.Number(len(names)-maxListed)+" more.")
		} else if len(names) > 0 {
			notes = append(notes, lead+strings.Join(names, ", ")+".")
		}
	}
	add("Also kept, because the outputs wait for them: ", f.Effects)
	add("These outputs also feed other nodes, so a tool that guesses outputs will miss them: ", f.Interior)
	add("These ops take only constants, but could not be computed in advance: ", f.Unfolded)
	if f.Foldable > 0 {
		notes = append(notes, "The graph has "+plain.Count(f.Foldable, "op")+" on constants alone, which OpenCV and some converters refuse. To compute them in advance, "+howToFold+".")
	}
	return notes
}

// A Refusal says which node cannot be frozen, and why. Match it with errors.As.
type Refusal struct {
	link.Place
	Reason string // completes a sentence that starts with the node
}

func (r *Refusal) Error() string {
	if r.Function == "" {
		return fmt.Sprintf("cannot freeze: node %q %s", r.Node, r.Reason)
	}
	return fmt.Sprintf("cannot freeze: node %q of function %q %s", r.Node, r.Function, r.Reason)
}

// A freezer holds what the top level and the functions share.
type freezer struct {
	composer
	ctx        context.Context
	graph      *graph.Graph
	links      *link.Table
	checkpoint *checkpoint.Checkpoint
	effects    *inline.Effects
	assets     map[string]string // from a node to the file whose path it is fed

	fillDefaults, folds, keepsVariables bool

	library       *message
	written       map[string]*function // by name and by the variables among the arguments
	functionNames inline.Names
	routed        map[*graph.Body][]bool
	room          int // for more inlined nodes
	largest       struct {
		node string
		size int64
	}
}

// Freeze prepares one GraphDef that computes a signature, or some outputs, of one of the model's meta graphs.
func Freeze(ctx context.Context, model *core.Model, metaGraph *savedmodel.MetaGraph, options Options) (*Frozen, error) {
	if err := model.RequireTensorFlow("freeze it"); err != nil {
		return nil, err
	}
	links, err := link.New(ctx, model, metaGraph)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseEnds(ctx, links, options)
	if err != nil {
		return nil, fmt.Errorf("cannot freeze %s: %w", model.Name, err)
	}
	g := metaGraph.Graph
	for i := range g.Nodes {
		if first, _ := g.Index(g.Nodes[i].Name); first != i {
			return nil, &Refusal{link.Place{Node: g.Nodes[i].Name}, "shares its name with another node, so an input could mean either"}
		}
	}
	f := &freezer{
		ctx: ctx, graph: g, checkpoint: model.Checkpoint, effects: inline.NewEffects(g), links: links,
		fillDefaults: options.FillDefaults, folds: options.Fold, keepsVariables: options.KeepVariables,
		assets: map[string]string{}, written: map[string]*function{}, functionNames: inline.Names{}, routed: map[*graph.Body][]bool{},
		room: g.NodeCount() + inline.MaxGrowth,
	}
	f.library = f.message()
	for _, asset := range metaGraph.Assets {
		f.assets[nodeOf(asset.Tensor)] = asset.Filename
	}
	for _, function := range g.Functions {
		f.functionNames.Take(function.Name)
	}
	frozen, nodes, err := f.topLevel(chosen)
	if err != nil {
		return nil, err
	}
	if err := f.checkImport(); err != nil {
		return nil, err
	}
	m := f.message()
	for i := range nodes {
		m.nested(nodeField, f.node(&nodes[i]))
	}
	if f.library.size > 0 {
		m.nested(libraryField, f.library)
	}
	for _, stored := range g.Stored() {
		m.copyFields(stored, func(field *wire.Reader) bool {
			return field.Tag != wire.Bytes|nodeField && field.Tag != wire.Bytes|libraryField
		})
	}
	if m.size > maxSize {
		return nil, f.tooLarge(m.size)
	}
	frozen.Nodes, frozen.Size, frozen.encoded = len(nodes), m.size, m
	return frozen, f.err
}

// checkImport refuses a graph that TensorFlow refuses. Pruning does not, since it may leave the fault out.
func (f *freezer) checkImport() error {
	if f.keepsVariables {
		return nil
	}
	faults, err := imports.Check(f.ctx, f.graph)
	if err != nil || len(faults) == 0 {
		return err
	}
	first := faults[0]
	return &Refusal{link.Place{Node: first.Subject}, strings.TrimSpace("keeps TensorFlow from importing the graph. " + first.Problem + " " + first.Advice)}
}

func (f *freezer) tooLarge(size int64) error {
	return &Refusal{link.Place{Node: f.largest.node}, fmt.Sprintf(
		"takes %s, and the whole graph at least %s, but a GraphDef must stay below 2 GiB", plain.Bytes(f.largest.size), plain.Bytes(size))}
}
