package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

func init() {
	register("keys", "List a model's tensors, its size by role and its parameter count.", &keysCommand{})
}

// keyFilter chooses some of a model's tensors.
type keyFilter struct {
	Filter string   `placeholder:"WORDS" help:"Only the tensors whose name or key has all of these words."`
	Role   []string `placeholder:"ROLE" enum:"weights,second-copy,optimizer,state,tables,object-graph,graph" help:"Only the tensors with one of these roles: ${enum}."`
}

// choose opens a model, and returns its weights with the positions of those that pass the filter.
func (f keyFilter) choose(c *console, path string) (*weights.List, []int, error) {
	model, err := c.open(path)
	if err != nil {
		return nil, nil, err
	}
	list, err := model.Weights(c.ctx)
	if err != nil {
		return nil, nil, err
	}
	if list.Store == nil && !list.InConstants && model.Format != core.GraphDef {
		return nil, nil, errors.New(strings.TrimSpace(fmt.Sprintf("%s has no %s, and no weights in its graph. %s", path, strings.ToLower(model.About.Store), model.About.NoWeights)))
	}
	filter := weights.Filter{Text: f.Filter}
	for _, role := range f.Role {
		filter.Roles = append(filter.Roles, weights.Role(role))
	}
	return list, list.Choose(-1, filter), nil
}

type keysCommand struct {
	pathArgument
	keyFilter
	JSON bool `help:"Print JSON."`
}

func (k *keysCommand) Run(c *console) error {
	list, chosen, err := k.choose(c, k.Path)
	if err != nil {
		return err
	}
	keys, noun := list.At(chosen), "key"
	if k.JSON {
		return c.printJSON(keysAnswerOf(list, keys))
	}
	if list.Store == nil {
		noun = "constant"
	} else if _, end := list.Listed(-1); end > len(list.Keyed()) {
		noun = "tensor"
	}
	printKeys(c, keys)
	first, end := list.Listed(-1)
	c.printf("\n%s", plain.Count(end-first, noun))
	if len(keys) < end-first {
		c.printf(" (%s listed)", plain.Number(len(keys)))
	}
	c.printf(", %s\n", plain.Count(list.Parameters, "parameter"))
	for _, share := range list.Shares {
		c.printf("  %-28s%9s\n", share.Role.Title(), plain.Bytes(share.Bytes))
	}
	return nil
}

func printKeys(c *console, keys []*weights.Weight) {
	rows := [][]string{{"NAME", "KEY", "DTYPE", "SHAPE", "ROLE", "BYTES:"}}
	for _, key := range keys {
		rows = append(rows, []string{key.Name, key.Key, key.DType.String(), key.Shape.String(), string(key.Role), plain.Number(key.Size)})
	}
	if !slices.ContainsFunc(keys, func(key *weights.Weight) bool { return key.Name != key.Key }) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	for _, line := range alignColumns(rows, 100) {
		c.printf("%s\n", line)
	}
}
