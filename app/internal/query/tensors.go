package query

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/weights"
)

func init() { AddSearchable(Searchable{"Tensors", "checkpoint", 40, listKeys}) }

// Weights is the model's one list of tensors. Once it is there, it costs nothing.
func (s *Scope) Weights() *weights.List {
	list, _ := s.Model.Weights(context.Background()) // only its context can fail it
	return list
}

// Sizes is where a model's bytes go.
type Sizes struct {
	Shares      []weights.Share
	Parameters  int64
	InConstants bool
	Prefix      string // of a checkpoint
}

// SizeByRole answers why the model is as large as it is.
var SizeByRole = Define("size by role", func(ctx context.Context, s *Scope, _ None) (Sizes, error) {
	list, err := s.Model.Weights(ctx)
	if err != nil {
		return Sizes{}, err
	}
	sizes := Sizes{Shares: list.Shares, Parameters: list.Parameters, InConstants: list.InConstants}
	if list.Store != nil {
		sizes.Prefix = list.Store.Prefix
	}
	return sizes, nil
})

func refOf(weight *weights.Weight) Ref {
	if weight.IsConstant {
		return NodeRef(weight.Node.Function, weight.Node.Name)
	}
	return KeyRef(weight.Key)
}

func (s *Scope) metaIndex() int { return slices.Index(s.Model.MetaGraphs, s.Meta) }

// weightOf finds the tensor of a key, or of a node that holds one. It is nil, and its position -1, if there is none.
func (s *Scope) weightOf(ref Ref) (weight *weights.Weight, position int) {
	list, found := s.Weights(), false
	switch ref.Kind {
	case KindKey:
		position, found = list.Index(ref.Name)
	case KindNode:
		position, found = list.IndexOfNode(weights.Node{MetaGraph: s.metaIndex(), Function: ref.In, Name: ref.Name})
	}
	if !found {
		return nil, -1
	}
	return &list.All[position], position
}

// tensorIndex finds the listed tensors. Its items count from the first of those.
func (s *Scope) tensorIndex(ctx context.Context) (*textindex.Index, error) {
	return Once(s, "tensor index", func() (*textindex.Index, error) {
		list := s.Weights()
		first, end := list.Listed(s.metaIndex())
		return textindex.New(ctx, end-first, func(i int, to []string) []string {
			weight := &list.All[first+i]
			to = append(to, weight.Name)
			for _, other := range [...]string{list.ShortKey(weight), weight.Variable} {
				if other != "" && other != weight.Name {
					to = append(to, other)
				}
			}
			return to
		})
	})
}

// A KeyFilter picks tensors of the list.
type KeyFilter struct {
	Text string       // words in the name or the key
	Role weights.Role // "" for any
}

// filterTensors is weights.List.Choose with an index, which keeps up with typing.
func (s *Scope) filterTensors(ctx context.Context, filter KeyFilter) ([]int, error) {
	list, err := s.Model.Weights(ctx)
	if err != nil {
		return nil, err
	}
	var byRole weights.Filter
	if filter.Role != "" {
		byRole.Roles = []weights.Role{filter.Role}
	}
	words := list.Words(filter.Text)
	if len(words) == 0 {
		return list.Choose(s.metaIndex(), byRole), nil
	}
	index, err := s.tensorIndex(ctx)
	if err != nil {
		return nil, err
	}
	var chosen []int
	first, _ := list.Listed(s.metaIndex())
	for _, item := range index.Match(strings.Join(words, " ")) {
		if position := first + int(item); filter.Role == "" || list.All[position].Role == filter.Role {
			chosen = append(chosen, position)
		}
	}
	return chosen, nil
}

func listKeys(ctx context.Context, s *Scope) (*textindex.Index, func(int) Hit, error) {
	if s.Model.Store == nil { // constants are found as nodes
		return nil, nil, nil
	}
	index, err := s.tensorIndex(ctx)
	return index, func(i int) Hit {
		weight := &s.Weights().All[i]
		return Hit{refOf(weight), weight.Name, strings.TrimSpace(s.secondName(weight) + " " + weight.DType.String() + " " + weight.Shape.String())}
	}, err
}

// secondName is what else a tensor is called: its key, or where that is its name, its variable's.
func (s *Scope) secondName(weight *weights.Weight) string {
	if key := s.Weights().ShortKey(weight); key != weight.Name {
		return key
	}
	if weight.Variable != weight.Name {
		return weight.Variable
	}
	return ""
}
