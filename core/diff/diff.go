// Package diff compares two models: whether they compute the same, whether the weights of one restore
// into the other, and how their tensors, signatures and ops differ.
//
// New compares structure, constants and tables. Run then compares the weights, in flat memory.
package diff

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A Diff is safe for concurrent use. Its models must stay open while it is used.
type Diff struct {
	a, b       *side
	tensors    []Tensor // every key of either side, ascending
	constants  []Tensor // likewise, for graphs that hold their weights themselves
	groups     []*Group
	restore    restore
	signatures []Signature
	ops        []Op
	values     *comparison
	loading    *format.Loading // nil unless A is a model with a load_weights that can be given B

	tolerance          float64
	paired             []Tensor          // the weights, by their place in the computation or else by name; ascending
	isRekeyed          bool              // keys do not say which weights belong together, so the paired ones stand for them
	behaviour          *behaviour.Result // nil unless both have a graph
	placed             []placed
	sites              map[*weights.Weight]*behaviour.Site // of the weights of B
	copies             []Copies
	conversion         *conversion // nil unless a side is a converted model
	isAcrossConversion bool
}

// Options adjust a comparison. The zero Options compare exactly.
type Options struct {
	Tolerance float64 // the largest distance between two weights' values that counts as none
}

// A Tensor is a key, or a Const node, that one or both models have.
type Tensor struct {
	Key        string
	A, B       *Spec   // nil where it is absent
	Partner    *Tensor // of one that only one side has: what it is probably called on the other
	Group      *Group  // that stands for it in Sections, or nil
	IsConstant bool
	IsPaired   bool // A and B are one weight, whatever their keys. Key is that in B, or else after "-" that in A

	name      string   // as lines show it
	short     string   // the key without its usual ending
	planned   effect   // of a restore, as far as the indexes tell
	source    *Tensor  // what a restore fills B's tensor from
	checkedAt int      // 1 + the place of A's tensor among the checksums of the restore, if that reads it
	restore   *restore // nil unless both models are TensorFlow's, and it is no constant
	isRead    bool     // a restore reads A's tensor
	values    *pairing
	site      *behaviour.Site // of one that is paired by place
}

// A Spec describes a tensor as one model has it.
type Spec struct {
	DType tensor.DType
	Shape tensor.Shape

	key    string
	name   string          // that people know it by
	weight *weights.Weight // nil if only a graph describes it
	lost   error           // why the index that should list it cannot be read

	// For TensorFlow's rules of restoring.
	need    need
	accepts tensor.Shape // what a restore may put into it
}

// New compares the structure of two models, in time that grows with their size.
// It fails only if ctx is cancelled.
func New(ctx context.Context, a, b *core.Model) (*Diff, error) { return Options{}.New(ctx, a, b) }

// New is like the package's New.
func (o Options) New(ctx context.Context, a, b *core.Model) (*Diff, error) {
	d := &Diff{tolerance: o.Tolerance}
	var err error
	if d.a, err = newSide(ctx, a); err != nil {
		return nil, err
	}
	if d.b, err = newSide(ctx, b); err != nil {
		return nil, err
	}
	d.tensors = merge(d.a.specs, d.b.specs)
	d.constants = compareConstants(d.a, d.b)
	nameTensors(d.tensors)
	nameTensors(d.constants)
	if err := d.planRestore(ctx); err != nil {
		return nil, err
	}
	if d.behaviour, err = behaviour.Compare(ctx, a, b); err != nil {
		return nil, err
	}
	d.conversion = planConversion(d.a, d.b)
	d.isAcrossConversion = d.findAcrossConversion()
	if err := cmp.Or(d.pairWeights(ctx), d.findCopies(ctx), d.findRenames(ctx)); err != nil {
		return nil, err
	}
	if load := format.Of(a).LoadWeights; load != nil {
		d.loading = load(format.Of(b))
	}
	d.groups = groupTensors(d.tensors)
	if a.Main() != nil && b.Main() != nil {
		d.signatures, d.ops = compareSignatures(a, b), compareOps(a, b)
	}
	d.planComparison()
	return d, nil
}

// merge joins two lists that ascend by key.
func merge(a, b []Spec) []Tensor {
	merged := make([]Tensor, 0, max(len(a), len(b)))
	for len(a) > 0 || len(b) > 0 {
		var t Tensor
		if len(b) == 0 || len(a) > 0 && a[0].key <= b[0].key {
			t.Key, t.A, a = a[0].key, &a[0], a[1:]
		}
		if len(b) > 0 && (t.A == nil || b[0].key == t.Key) {
			t.Key, t.B, b = b[0].key, &b[0], b[1:]
		}
		merged = append(merged, t)
	}
	return merged
}

// Tensor returns the checkpoint key of that name, or nil.
func (d *Diff) Tensor(key string) *Tensor { return find(d.tensors, key) }

// Constant returns the Const node of that name, or nil if it was not compared.
func (d *Diff) Constant(name string) *Tensor { return find(d.constants, name) }

// Paired returns the weight of that Key among those that are paired by place or name, or nil.
func (d *Diff) Paired(key string) *Tensor { return find(d.paired, key) }

func find(tensors []Tensor, key string) *Tensor {
	at, found := slices.BinarySearchFunc(tensors, key, func(t Tensor, key string) int { return strings.Compare(t.Key, key) })
	if !found {
		return nil
	}
	return &tensors[at]
}

// Name is what people know the tensor by: in B if it is there, and otherwise in A.
func (t *Tensor) Name() string { return t.name }

// Node is the node that holds a constant, or nil.
func (t *Tensor) Node() *weights.Node {
	for _, spec := range []*Spec{t.A, t.B} {
		if spec != nil && spec.weight != nil && spec.weight.IsConstant {
			return spec.weight.Node
		}
	}
	return nil
}

// Pair returns the tensor as each side has it, under its own key or its Partner's.
func (t *Tensor) Pair() (a, b *Spec) {
	switch {
	case t.Partner == nil:
		return t.A, t.B
	case t.A == nil:
		return t.Partner.A, t.B
	}
	return t.A, t.Partner.B
}

func (t *Tensor) inBoth() bool     { return t.A != nil && t.B != nil }
func (t *Tensor) isReshaped() bool { return t.inBoth() && !t.A.hasShapeOf(t.B) }
func (t *Tensor) isRetyped() bool  { return t.inBoth() && t.A.DType != t.B.DType }

// isRescaled reports whether the integers of a paired weight stand for other numbers.
func (t *Tensor) isRescaled() bool {
	if !t.IsPaired || !t.inBoth() || !t.A.HasValues() || !t.B.HasValues() {
		return false
	}
	a, b := t.A.weight.Quantization, t.B.weight.Quantization
	return a != b && (a == nil || b == nil || a.Offset != b.Offset || a.Axis != b.Axis || !slices.Equal(a.Scales, b.Scales) || !slices.Equal(a.ZeroPoints, b.ZeroPoints))
}

func (t *Tensor) either() *Spec {
	if t.B != nil {
		return t.B
	}
	return t.A
}

func (t *Tensor) isOptimizer() bool { return t.either().need == neededToTrain }

// String spells the dtype and shape: "float32 [16, 3]".
func (s *Spec) String() string { return s.DType.String() + " " + s.Shape.String() }

func (s *Spec) isLike(other *Spec) bool { return s.DType == other.DType && s.hasShapeOf(other) }

// hasShapeOf allows for the sizes that a graph leaves open, as it does for a table.
func (s *Spec) hasShapeOf(other *Spec) bool {
	return s.Shape.Equal(other.Shape) || !s.HasValues() && other.Shape.Fits(s.Shape) || !other.HasValues() && s.Shape.Fits(other.Shape)
}

// Key is that of the tensor in its own model.
func (s *Spec) Key() string { return s.key }

// HasValues is false for a key that a graph would restore but that no checkpoint holds.
func (s *Spec) HasValues() bool { return s.weight != nil }

// Values prepares to read the values of a Spec that has them.
func (s *Spec) Values() (tensor.Tensor, error) {
	if s.lost != nil {
		return tensor.Tensor{}, s.lost
	}
	return s.weight.Tensor()
}
