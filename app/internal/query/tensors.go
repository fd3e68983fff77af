package query

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func init() { AddSearchable(Searchable{"Checkpoint", "checkpoint", 40, listKeys}) }

// Inventory says what the model's tensors are for.
func (s *Scope) Inventory() *inventory.Inventory {
	inv, _ := Once(s.Whole(), "inventory", func() (*inventory.Inventory, error) { return inventory.Of(s.Model), nil })
	return inv
}

// Sizes is where a model's bytes go.
type Sizes struct {
	Shares      []inventory.Share
	Parameters  int64
	InConstants bool
	Prefix      string // of the checkpoint
}

// SizeByRole answers why the model is as large as it is.
var SizeByRole = Define("size by role", func(_ context.Context, s *Scope, _ None) (Sizes, error) {
	inv := s.Inventory()
	sizes := Sizes{Shares: inv.Shares, Parameters: inv.Parameters, InConstants: inv.InConstants}
	if s.Model.Checkpoint != nil {
		sizes.Prefix = s.Model.Checkpoint.Prefix
	}
	return sizes, nil
})

// A tensorList is what the Checkpoint tab lists: the keys or, without a checkpoint, the constants.
type tensorList struct {
	keys      []inventory.Key
	constants []namedConstant

	hasVariables bool
}

type namedConstant struct {
	graph.Constant
	ref  Ref
	name string
}

// A listedTensor is an item of a tensorList.
type listedTensor struct {
	ref            Ref
	name, variable string
	dtype          tensor.DType
	shape          tensor.Shape
	bytes          int64
	role           inventory.Role // "" for a constant
}

func (s *Scope) tensorList() *tensorList {
	list, _ := Once(s, "tensors", func() (*tensorList, error) {
		list := &tensorList{keys: s.Inventory().Keys}
		list.hasVariables = slices.ContainsFunc(list.keys, func(key inventory.Key) bool { return key.Variable != "" })
		if s.Model.Checkpoint != nil || s.Meta == nil {
			return list, nil
		}
		for body := range s.Meta.Graph.Bodies() {
			for i := range body.Nodes {
				if node := &body.Nodes[i]; node.Op == "Const" {
					ref := NodeRef(body.FunctionName(), node.Name)
					list.constants = append(list.constants, namedConstant{node.Attr("value").Constant(), ref, TensorName(ref)})
				}
			}
		}
		return list, nil
	})
	return list
}

// TensorName is how lists spell a key or a constant.
func TensorName(ref Ref) string {
	if ref.In != "" {
		return ref.In + "/" + ref.Name
	}
	return checkpoint.ShortKey(ref.Name)
}

func (l *tensorList) count() int { return len(l.keys) + len(l.constants) }

func (l *tensorList) name(item int32) string {
	if l.constants != nil {
		return l.constants[item].name
	}
	return l.keys[item].Short()
}

func (l *tensorList) bytes(item int32) int64 {
	if l.constants != nil {
		return l.constants[item].StoredSize()
	}
	return l.keys[item].Size
}

func (l *tensorList) role(item int32) inventory.Role {
	if l.constants != nil {
		return ""
	}
	return l.keys[item].Role
}

func (l *tensorList) at(item int32) listedTensor {
	if l.constants != nil {
		c := &l.constants[item]
		return listedTensor{c.ref, c.name, "", c.DType, c.Shape, c.StoredSize(), ""}
	}
	key := &l.keys[item]
	return listedTensor{KeyRef(key.Key), key.Short(), key.Variable, key.DType, key.Shape, key.Size, key.Role}
}

// itemOf is the item of the tensorList that ref names, or -1.
func (s *Scope) itemOf(ref Ref) int32 {
	if index, found := s.Model.Checkpoint.Index(ref.Name); found && ref.Kind == KindKey {
		return int32(index)
	}
	return int32(slices.IndexFunc(s.tensorList().constants, func(c namedConstant) bool { return c.ref == ref }))
}

func (s *Scope) tensorIndex(ctx context.Context) (*textindex.Index, error) {
	return Once(s, "tensor index", func() (*textindex.Index, error) {
		list := s.tensorList()
		return textindex.New(ctx, list.count(), func(i int, to []string) []string {
			item := list.at(int32(i))
			return append(to, item.name, item.variable)
		})
	})
}

// A KeyFilter picks tensors of the list.
type KeyFilter struct {
	Text string         // words in the key or the variable's name
	Role inventory.Role // "" for any
}

func (s *Scope) filterTensors(ctx context.Context, filter KeyFilter) ([]int32, error) {
	list := s.tensorList()
	var items []int32
	if words := inventory.Words(filter.Text); len(words) == 0 {
		items = make([]int32, list.count())
		for i := range items {
			items[i] = int32(i)
		}
	} else if index, err := s.tensorIndex(ctx); err != nil {
		return nil, err
	} else {
		items = index.Match(strings.Join(words, " "))
	}
	if filter.Role != "" {
		items = slices.DeleteFunc(items, func(item int32) bool { return list.role(item) != filter.Role })
	}
	return items, nil
}

func listKeys(ctx context.Context, s *Scope) (*textindex.Index, func(int) Hit, error) {
	if s.Model.Checkpoint == nil { // constants are found as nodes
		return nil, nil, nil
	}
	index, err := s.tensorIndex(ctx)
	return index, func(i int) Hit {
		item := s.tensorList().at(int32(i))
		return Hit{item.ref, item.name, strings.TrimSpace(item.variable + " " + item.dtype.String() + " " + item.shape.String())}
	}, err
}
