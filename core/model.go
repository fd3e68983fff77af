// Package core opens TensorFlow's SavedModels, graphs and checkpoints without TensorFlow.
//
// Opening reads only structure. Attributes and tensor values stay in the files until they are
// asked for, so a Model must be closed, and its files must not change while it is open.
//
// A name that is documented as being "for this module only", here or in a package below, may
// change in any release. All others keep working; see docs/api.md.
package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/find"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Format is the kind of file that a Model was opened from.
type Format string

// The formats.
const (
	SavedModel Format = "saved_model"
	MetaGraph  Format = "meta_graph"
	GraphDef   Format = "graph_def"
	Checkpoint Format = "checkpoint"
)

// A Model is safe for concurrent use. Callers must not change its fields.
type Model struct {
	Name         string // for people: that of its folder or file
	Path         string // that opens this very model again
	Format       Format
	IsText       bool                    // its graph is stored as a text protobuf
	MetaGraphs   []*savedmodel.MetaGraph // in stored order; none for a lone checkpoint
	Checkpoint   *checkpoint.Checkpoint  // nil without one
	Files        []File                  // the main file first
	Problems     []*fault.Error          // the parts that could not be read
	Alternatives []string                // the paths of all versions, steps or models that were found, if several

	finder *find.Finder
	files  *files.Set // the parts of the model, wherever they lie
	extras extras
}

// A File belongs to a model.
type File struct {
	Path string
	Size int64
	Role FileRole
}

// FileRole says what a File is for. Later releases may add roles.
type FileRole string

// The roles of a File.
const (
	FileGraph    FileRole = "graph"
	FileIndex    FileRole = "index"
	FileData     FileRole = "data"
	FileAsset    FileRole = "asset"
	FileMetadata FileRole = "metadata"
)

// Close closes the model's files.
func (m *Model) Close() error {
	err := errors.Join(m.files.Close(), m.finder.Files.Close())
	if m.Checkpoint != nil {
		err = errors.Join(err, m.Checkpoint.Close())
	}
	return err
}

// Main returns the meta graph that is tagged just "serve", else the first that has that tag,
// else the first. It is nil for a lone checkpoint.
func (m *Model) Main() *savedmodel.MetaGraph {
	var main *savedmodel.MetaGraph
	for _, candidate := range m.MetaGraphs {
		if candidate.HasTags([]string{"serve"}) {
			return candidate
		}
		if main == nil || slices.Contains(candidate.Tags, "serve") && !slices.Contains(main.Tags, "serve") {
			main = candidate
		}
	}
	return main
}

// Tagged returns the meta graph with exactly these tags, or Main if there are none.
func (m *Model) Tagged(tags []string) (*savedmodel.MetaGraph, error) {
	if len(m.MetaGraphs) == 0 {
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

// Tensor prepares to read the values of a checkpoint key.
func (m *Model) Tensor(key string) (tensor.Tensor, error) {
	if m.Checkpoint == nil {
		return tensor.Tensor{}, fmt.Errorf("%s has no checkpoint", m.Name)
	}
	return m.Checkpoint.Tensor(key)
}
