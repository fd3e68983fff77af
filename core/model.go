// Package core opens TensorFlow's models and their relatives without TensorFlow.
//
// Opening reads only structure. Attributes and tensor values stay in the files until they are
// asked for, so a Model must be closed, and its files must not change while it is open.
// docs/api.md says what later releases keep.
package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Format is the kind of file that a Model was opened from.
type Format string

// TensorFlow's own formats. docs/formats.md lists the others.
const (
	SavedModel Format = tensorflow.SavedModel
	MetaGraph  Format = tensorflow.MetaGraph
	GraphDef   Format = tensorflow.GraphDef
	Checkpoint Format = tensorflow.Checkpoint
)

// IsTensorFlow reports whether the format is one of the four above, or is not set.
func (f Format) IsTensorFlow() bool {
	return f == SavedModel || f == MetaGraph || f == GraphDef || f == Checkpoint || f == ""
}

type handle = format.Handle

// A Model is safe for concurrent use. Callers must not change its fields.
type Model struct {
	Name         string // for people: that of its folder or file
	Path         string // that opens this very model again
	Format       Format
	IsText       bool                    // its graph is stored as a text protobuf
	MetaGraphs   []*savedmodel.MetaGraph // in stored order; none without a graph
	Checkpoint   *checkpoint.Checkpoint  // nil without a TensorFlow checkpoint
	Files        []File                  // the main file first
	Problems     []*fault.Error          // the parts that could not be read
	Alternatives []string                // the paths of all versions, steps or models that were found, if several

	About About
	Store *weights.Store // the files that hold tensors under keys, such as the Checkpoint's; nil without any

	handle
	source *format.Source
}

// These describe a model of any format.
type (
	// A File belongs to a model: it has a Path, a Size and a Role.
	File = format.File
	// FileRole says what a File is for. Later releases may add roles.
	FileRole = format.FileRole
	// About is how people speak of a model: its format's Title, a Headline, its Writer, and Sections of facts.
	About = format.About
	// A Section is a Title with some Facts.
	Section = format.Section
	// A Fact is a Label with a Text.
	Fact = format.Fact
)

// The roles of a File.
const (
	FileGraph    = format.FileGraph
	FileIndex    = format.FileIndex
	FileData     = format.FileData
	FileAsset    = format.FileAsset
	FileMetadata = format.FileMetadata
)

// Close closes the model's files.
func (m *Model) Close() error { return m.source.Close() }

// Main returns the meta graph that is tagged just "serve", else the first that has that tag,
// else the first. It is nil for a model without a graph.
func (m *Model) Main() *savedmodel.MetaGraph { return savedmodel.Main(m.MetaGraphs) }

// Weights lists every stored tensor, the graph's constants too. It reads none of their values,
// is worked out once, and fails only if ctx ends.
func (m *Model) Weights(ctx context.Context) (*weights.List, error) {
	return tensorflow.ContentsOf(format.Of(m), m.Checkpoint, m.MetaGraphs).Weights(ctx)
}

// RequireTensorFlow returns an error unless the model is in TensorFlow's own files. The job completes "so tfloupe cannot".
func (m *Model) RequireTensorFlow(job string) error {
	if m.Format.IsTensorFlow() {
		return nil
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s (%s) is not a TensorFlow graph, so tfloupe cannot %s. %s", m.Name, m.About.Title, job, m.About.ToSavedModel)))
}

// Tagged returns the meta graph with exactly these tags, or Main if there are none.
func (m *Model) Tagged(tags []string) (*savedmodel.MetaGraph, error) {
	if len(m.MetaGraphs) == 0 {
		if m.Format != Checkpoint {
			return nil, errors.New(strings.TrimSpace(m.Name + " has no graph. " + m.About.NoGraph))
		}
		return nil, fmt.Errorf("%s is a checkpoint without a graph", m.Name)
	}
	if len(tags) == 0 {
		return m.Main(), nil
	}
	var sets []string
	for _, candidate := range m.MetaGraphs {
		if candidate.HasTags(tags) {
			return candidate, nil
		}
		sets = append(sets, strings.Join(candidate.Tags, ","))
	}
	return nil, fmt.Errorf("%s has no meta graph tagged %q; its tag sets are %q", m.Name, strings.Join(tags, ","), sets)
}

// Node returns the top-level node of that name in the Main meta graph.
func (m *Model) Node(name string) (*graph.Node, error) {
	if main := m.Main(); main != nil {
		if node := main.Graph.Node(name); node != nil {
			return node, nil
		}
	}
	return nil, fmt.Errorf("%s has no node %q", m.Name, name)
}

// Functions returns the library of the Main meta graph.
func (m *Model) Functions() []*graph.Function {
	if main := m.Main(); main != nil {
		return main.Graph.Functions
	}
	return nil
}

// Objects returns the object graph of the Main meta graph, or else the checkpoint's own.
// It is nil for TF1 models, which have neither.
func (m *Model) Objects() (*objects.Graph, error) {
	if main := m.Main(); main != nil && main.Objects != nil {
		return main.Objects, nil
	}
	return m.Checkpoint.Objects()
}

// VariableKey returns the checkpoint key of the variable that has this index in Objects.
func (m *Model) VariableKey(object int) (string, error) {
	all, err := m.Objects()
	if err != nil {
		return "", err
	}
	found := all.Object(object)
	if found == nil {
		return "", fmt.Errorf("%s has no object %d", m.Name, object)
	}
	if found.Kind != objects.KindVariable {
		return "", fmt.Errorf("object %d of %s is no variable: its kind is %q", object, m.Name, found.Kind)
	}
	stored, err := m.Checkpoint.Objects()
	if err != nil {
		return "", err
	}
	value, ok := stored.Object(object).Value()
	if !ok {
		return "", fmt.Errorf("%s has no checkpoint that holds the variable at object %d", m.Name, object)
	}
	return value.Key, nil
}

// Tensor prepares to read the values of a key.
func (m *Model) Tensor(key string) (tensor.Tensor, error) {
	if m.Checkpoint != nil {
		return m.Checkpoint.Tensor(key)
	}
	if m.Store == nil {
		return tensor.Tensor{}, fmt.Errorf("%s has no checkpoint", m.Name)
	}
	list, _ := m.Weights(context.Background()) // only its context can fail it
	if weight := list.Key(key); weight != nil {
		return weight.Tensor()
	}
	return tensor.Tensor{}, fmt.Errorf("%s has no key %q", m.Name, key)
}
