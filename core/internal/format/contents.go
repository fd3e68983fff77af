package format

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/internal/once"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Contents is what Read fills: up to three things, and the words for them.
type Contents struct {
	ID           string // in JSON: "safetensors"
	About        About
	Name, Path   string         // as in core.Model. Both default to what the path that was read gives
	Alternatives []string       // other versions or steps of the model, with its own Path
	Files        []File         // the main file first
	Problems     []*fault.Error // the parts that could not be read

	// Signatures and graphs. Package graphbuild makes a graph; any format but TensorFlow's has one meta graph or none.
	MetaGraphs []*savedmodel.MetaGraph

	// Weights: the files that hold tensors under keys, or nil, and the list. It is asked for once, on first need.
	Store       *weights.Store
	ListWeights func(context.Context) (weights.Listing, error)

	// The rest is optional.

	Assets  map[string]Asset // by their names in the meta graph's Assets
	Report  Report
	Check   func(context.Context) (Outcome, error) // what holds for this format only
	Targets []Target
	Calls   []Call  // without these, only TensorFlow's models can be called
	Native  any     // for the answers that only one format has
	Layers  *Layers // what the graph was drawn from, if that is a Keras config

	// LoadWeights says how this model would take the weights of another. It may return nil if that does not apply.
	LoadWeights func(other *Contents) *Loading

	// Link joins variables to their nodes. Without it, each weight that has a Node is one.
	Link func(context.Context, *savedmodel.MetaGraph) (*link.Table, error)

	Source fs.FS // that the model was read from; it is filled in for the format

	links   sync.Map // *savedmodel.MetaGraph → *once.Value[*link.Table]
	weights once.Value[*weights.List]
}

// Layers joins a graph with its Keras config.
type Layers struct {
	Calls           map[string]LayerCall // by node
	Inputs, Outputs []LayerPort          // in the model's own order

	// CustomCode names the classes and functions that inference needs and Keras lacks. It may be nil.
	CustomCode func() []string
}

// A LayerCall is the node of a layer.
type LayerCall struct {
	*kerasconfig.Call
	IsInTraining bool // a model around it is called with training=True
}

// A LayerPort is an input or output of a Keras model.
type LayerPort struct {
	savedmodel.Port
	DictKey string // "" unless the model takes or gives a dict
}

// About is how people speak of a model.
type About struct {
	Title    string // of its format: "SavedModel"
	Headline string // "TF2 SavedModel with 2 signatures"
	Writer   string // "TensorFlow 2.19.1"; "" if that is not known
	Origin   string // a sentence on the Writer, or on why none is known

	Store          string // what its stored tensors are called together; "Weights" by default
	Node, Function string // what its graph is made of; "node" and "function" by default

	// Sentences on why it has no graph or no stored tensors, and on how to get what TensorFlow's own
	// tools need of it. Each is shown only where it applies.
	NoGraph, NoWeights, ToSavedModel string

	Figures  []Fact    // for the top of the Overview, in place of the counts of nodes and functions
	Sections []Section // what else the format knows
}

// A Loading is what a model's own load_weights would do with a file.
type Loading struct {
	IsKnown  bool     // false if that depends on code that the model does not hold
	Rule     string   // a sentence on how the weights are matched
	Problems []string // a sentence on each reason why it fails
}

// A Section is some facts that belong together.
type Section struct {
	Title string
	Facts []Fact
}

// A Fact is a labelled line. Both parts may be the model's own text.
type Fact struct{ Label, Text string }

// Facts gathers the lines of a Section.
type Facts []Fact

// Add adds a line unless its text is empty, and cuts a very long one short.
func (f *Facts) Add(label, text string) {
	const maxLength = 2000
	if len(text) > maxLength {
		text = strings.ToValidUTF8(text[:maxLength], "") + "…"
	}
	if text != "" {
		*f = append(*f, Fact{label, text})
	}
}

// AddSection adds a section unless it has no facts.
func (a *About) AddSection(title string, facts Facts) {
	if len(facts) > 0 {
		a.Sections = append(a.Sections, Section{title, facts})
	}
}

// A File belongs to a model.
type File struct {
	Path string
	Size int64
	Role FileRole
}

// FileRole says what a File is for.
type FileRole string

// The roles of a File.
const (
	FileGraph    FileRole = "graph"
	FileIndex    FileRole = "index"
	FileData     FileRole = "data"
	FileAsset    FileRole = "asset"
	FileMetadata FileRole = "metadata"
)

// An Asset is a file that comes with a model, such as a vocabulary.
type Asset struct {
	File
	FS fs.FS // that holds Path; nil for the Source
}

// Report adds a format's fields to the JSON of "tfloupe report". A field replaces any of the same name. Each may be nil.
type Report struct {
	Model     func() []Field
	Signature func(*savedmodel.Signature) []Field
	Port      func(*savedmodel.Signature, *savedmodel.Port) []Field
	Weight    func(*weights.Weight) []Field
}

// A Field is a member of a JSON object.
type Field struct {
	Name  string
	Value any
}

// A Call writes a program that loads the model from a path, and calls a signature, which is nil if it has none.
type Call struct {
	Kind  string // as in "tfloupe call --as"
	Write func(path string, signature *savedmodel.Signature) (string, error)
}

// ExampleShape fills in the open sizes of an input for a Call: a batch of one, and room for the windows of the usual networks.
func ExampleShape(declared tensor.Shape) tensor.Shape {
	if declared == nil {
		return tensor.Shape{1}
	}
	shape := slices.Clone(declared)
	for axis, size := range shape {
		switch {
		case size >= 0:
		case axis == 0:
			shape[axis] = 1
		case len(shape) == 4:
			shape[axis] = 224
		default:
			shape[axis] = 32
		}
	}
	return shape
}

// Note adds the fault of a part, if there is one, to the Problems.
func (c *Contents) Note(file string, err error) {
	if err != nil {
		c.Problems = append(c.Problems, fault.From(file, err))
	}
}

// AddShard lists a file of tensor data in the Store, and with the Files or else the Problems.
func (c *Contents) AddShard(shard *weights.Shard) {
	c.Store.Shards = append(c.Store.Shards, shard)
	if shard.Problem != nil {
		c.Problems = append(c.Problems, shard.Problem)
	} else {
		c.Files = append(c.Files, File{shard.Name, shard.Size, FileData})
	}
}

// SetWeights is for a format that has its whole list at once. The Store must be there.
func (c *Contents) SetWeights(keyed []weights.Weight) {
	c.Store.Keys = len(keyed)
	c.ListWeights = func(context.Context) (weights.Listing, error) {
		return weights.Listing{Keyed: keyed, Files: c.structureAround(keyed)}, nil
	}
}

// structureAround is the bytes of the data files that are no tensor's, such as HDF5's trees. In a damaged model they may be lost tensors.
func (c *Contents) structureAround(keyed []weights.Weight) []weights.File {
	if len(c.Problems) > 0 {
		return nil
	}
	var left int64
	for _, file := range c.Files {
		if file.Role == FileData {
			left += file.Size
		}
	}
	for i := range keyed {
		if w := &keyed[i]; !w.IsShared {
			left -= min(left, w.Size)
		}
	}
	return []weights.File{{Size: left, Role: weights.Index}}
}

// Main returns the meta graph that is tagged just "serve", else the first that has that tag, else the first, or nil.
func (c *Contents) Main() *savedmodel.MetaGraph { return savedmodel.Main(c.MetaGraphs) }

// A Handle holds a model's Contents, where only this module can reach them.
type Handle struct{ contents *Contents }

// HandleOf wraps contents for a core.Model to embed.
func HandleOf(contents *Contents) Handle { return Handle{contents} }

func (h Handle) held() *Contents { return h.contents }

// Of returns the Contents of a core.Model. One that was put together by hand has none, and gives empty ones.
func Of(model interface{ held() *Contents }) *Contents {
	if contents := model.held(); contents != nil {
		return contents
	}
	return &Contents{}
}

// ReadAsset hands the contents of an asset, by its stored name, to a function.
func (c *Contents) ReadAsset(filename string, read func(*io.SectionReader) error) error {
	asset, found := c.Assets[filename]
	if !found {
		return fault.From(filename, fs.ErrNotExist)
	}
	opened := files.Set{FS: asset.FS}
	if opened.FS == nil {
		opened.FS = c.Source
	}
	defer opened.Close()
	file, err := opened.Open(asset.Path)
	if err != nil {
		return err
	}
	return read(io.NewSectionReader(file, 0, file.Size))
}
