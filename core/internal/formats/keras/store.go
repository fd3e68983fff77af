package keras

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/hdf5"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A store is the tensors in a model's HDF5 files, in one of Keras's two layouts.
type store struct {
	all       []*weights.Weight
	byKey     map[string]*weights.Weight
	links     []*hdf5.Object
	objects   int
	isPartial bool // some of the structure could not be read, so a tensor that seems missing may not be

	isLegacy bool
	groups   []group // of a legacy file, in the order of its layer_names
	tree     *branch // of any other

	hasOldPaths, hasBackslashes bool
}

// A group is the weights of one layer in a legacy file, in the order of its weight_names.
type group struct {
	name    string
	weights []*weights.Weight
}

// A branch is the weights of one Python object, and of those in its attributes.
type branch struct {
	name  string // of the layer, where recent releases store it
	own   map[string]*weights.Weight
	inner map[string]*branch
}

// oldLayers stands for "layers" in the paths of Keras 2.13 and 2.14.
const oldLayers = "_layer_checkpoint_dependencies"

func (s *store) isByPath() bool { return s != nil && !s.isLegacy }

// readShards notes what goes wrong, and returns the root of the last file if that could be read.
func (m *model) readShards(ctx context.Context, shards ...*weights.Shard) (root *hdf5.Object) {
	m.Store, m.store = &weights.Store{}, &store{byKey: map[string]*weights.Weight{}, tree: &branch{}}
	for _, shard := range shards {
		var structure *hdf5.File
		if shard.Problem == nil {
			var err error
			if structure, err = hdf5.Open(ctx, &files.File{ReaderAt: shard.Data, Name: shard.Name, Size: shard.Size}); err != nil {
				*shard = weights.Shard{Name: shard.Name, Problem: fault.From(shard.Name, err)}
			}
		}
		if m.AddShard(shard); structure == nil {
			m.store.isPartial, root = true, nil
			continue
		}
		root = structure.Root
		m.addObjects(shard, structure)
		m.store.addGroups(root)
	}
	slices.SortFunc(m.store.all, func(a, b *weights.Weight) int { return strings.Compare(a.Key, b.Key) })
	return root
}

func (m *model) addObjects(shard *weights.Shard, structure *hdf5.File) {
	const maxProblems = 20
	s, noted := m.store, map[string]bool{}
	note := func(problem *fault.Error) {
		if !noted[problem.Problem] && len(noted) < maxProblems {
			noted[problem.Problem], m.Problems = true, append(m.Problems, problem)
		}
	}
	isCut := structure.End > shard.Size
	s.objects += len(structure.Objects)
	for _, o := range structure.Objects {
		var w *weights.Weight
		switch {
		case o.Link != nil:
			s.links, s.isPartial = append(s.links, o), true
		case o.Dataset != nil && s.byKey[o.Path] == nil:
			w = newWeight(shard, o)
			s.all, s.byKey[o.Path] = append(s.all, w), w
		case o.Problem != nil:
			s.isPartial = true
		}
		if o.Problem != nil && (o.Problem.Kind != fault.Truncated || !isCut && w == nil) {
			note(o.Problem)
		}
		s.addToTree(o, w)
	}
	if isCut && !m.isCut() {
		problem := fault.CutOff(shard.Name, shard.Size, uint64(structure.End))
		if s.isPartial || !m.isCutOff() { // the tensors that are cut off do not tell all that is lost
			problem.Kind = fault.Damaged
		}
		m.Problems = append(m.Problems, problem)
	}
}

func newWeight(shard *weights.Shard, o *hdf5.Object) *weights.Weight {
	d, values := o.Dataset, o.Dataset.Tensor
	if d.IsOpaque && d.ElementSize == 2 {
		values.DType = tensor.Bfloat16 // for which HDF5 has no type
	}
	w := &weights.Weight{Entry: weights.At(o.Path, values.DType, d.Shape, shard, d.Offset, d.Size), Role: roleOf(o.Path), Object: -1}
	if d.IsPlain {
		return w
	}
	if values.DType == tensor.Invalid {
		values.Data = nil
	}
	w.Parts[0].Size = 0
	w.Storage = &weights.Storage{IsEncoded: true, Open: func(*weights.Entry) (tensor.Tensor, error) {
		if o.Problem != nil {
			return values, o.Problem
		}
		return values, nil
	}}
	return w
}

func roleOf(key string) weights.Role {
	parts := strings.Split(strings.ReplaceAll(key, `\`, "/"), "/")
	if parts[0] == "optimizer_weights" {
		return weights.Optimizer
	}
	if len(parts) < 3 || parts[len(parts)-2] != "vars" {
		return weights.Weights
	}
	for i, attribute := range parts {
		switch {
		case i > 0 && parts[i-1] == "layers": // the name of a class
		case strings.HasSuffix(attribute, "optimizer"):
			return weights.Optimizer
		case strings.HasSuffix(attribute, "metrics") || attribute == "compiled_loss" || strings.HasSuffix(attribute, "loss_tracker") || strings.HasSuffix(attribute, "seed_generator"):
			return weights.State
		}
	}
	return weights.Weights
}

// addToTree files a "vars" group, or a tensor in one, under the object that it belongs to.
func (s *store) addToTree(o *hdf5.Object, w *weights.Weight) {
	parts := strings.Split(strings.ReplaceAll(o.Path, `\`, "/"), "/")
	if w != nil {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 || parts[len(parts)-1] != "vars" || len(parts) > hdf5.MaxDepth {
		return
	}
	s.hasBackslashes = s.hasBackslashes || w != nil && strings.Contains(o.Path, `\`)
	b := s.tree
	for _, attribute := range parts[:len(parts)-1] {
		if attribute == oldLayers {
			attribute, s.hasOldPaths = "layers", true
		}
		if b.inner == nil {
			b.inner = map[string]*branch{}
		}
		if b.inner[attribute] == nil {
			b.inner[attribute] = &branch{}
		}
		b = b.inner[attribute]
	}
	if w == nil {
		b.name = cmp.Or(b.name, o.Text("name"))
		return
	}
	if b.own == nil {
		b.own = map[string]*weights.Weight{}
	}
	b.own[o.Name] = w
}

// at follows a path of attributes, which some releases start with "_". The receiver may be nil.
func (b *branch) at(path string) *branch {
	for attribute := range strings.SplitSeq(path, "/") {
		if b != nil && attribute != "" {
			b = cmp.Or(b.inner[attribute], b.inner["_"+attribute])
		}
	}
	return b
}

const topLevelGroup = "top_level_model_weights"

func (s *store) addGroups(root *hdf5.Object) {
	holder := cmp.Or(root.Find("model_weights"), root)
	layers, isListed := listedNames(holder, "layer_names")
	s.isLegacy = s.isLegacy || isListed
	isTaken := map[*hdf5.Object]bool{}
	if isListed && holder.Find(topLevelGroup) != nil {
		layers = append(layers, topLevelGroup)
	}
	for _, layer := range layers {
		g, stored := group{name: layer}, holder.Find(layer)
		if stored != nil && !isTaken[stored] {
			names, _ := listedNames(stored, "weight_names")
			for _, name := range names {
				if o := stored.Find(name); o != nil && s.byKey[o.Path] != nil {
					g.weights = append(g.weights, s.byKey[o.Path])
				}
			}
		}
		isTaken[stored], s.groups = true, append(s.groups, g)
	}
}

// listedNames joins a list that was too long for one attribute.
func listedNames(o *hdf5.Object, attribute string) (names []string, isListed bool) {
	if names, isListed = o.Attributes[attribute]; isListed {
		return slices.Clone(names), true
	}
	for n := 0; ; n++ {
		part, isThere := o.Attributes[attribute+strconv.Itoa(n)]
		if !isThere {
			return names, n > 0
		}
		names = append(names, part...)
	}
}

// layerGroups leaves out the one for the weights that a model holds itself.
func (s *store) layerGroups() []group {
	return slices.DeleteFunc(slices.Clone(s.groups), func(g group) bool { return g.name == topLevelGroup })
}

func elements(shape tensor.Shape) int64 {
	count, _ := shape.Elements()
	return count
}
