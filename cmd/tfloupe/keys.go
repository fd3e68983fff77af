package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("keys", "List a model's tensors, its size by role and its parameter count.", &keysCommand{})
}

// keyFilter chooses some of a checkpoint's keys.
type keyFilter struct {
	Filter string   `placeholder:"WORDS" help:"Only the tensors whose key or variable name has all of these words."`
	Role   []string `placeholder:"ROLE" enum:"weights,second-copy,optimizer,state,tables,object-graph" help:"Only the tensors with one of these roles: ${enum}."`
}

func (f keyFilter) choose(all []inventory.Key) (keys []*inventory.Key) {
	words := inventory.Words(f.Filter)
	for i := range all {
		if key := &all[i]; inventory.Matches(words, key.Short(), key.Variable) && (len(f.Role) == 0 || slices.Contains(f.Role, string(key.Role))) {
			keys = append(keys, key)
		}
	}
	return keys
}

type keysCommand struct {
	pathArgument
	keyFilter
	JSON bool `help:"Print JSON."`
}

func noCheckpoint(model *core.Model) error {
	return fmt.Errorf("%s has no checkpoint; \"tfloupe tensor\" and \"tfloupe export\" read the constants of a graph", model.Path)
}

func (k *keysCommand) Run(c *console) error {
	model, err := c.open(k.Path)
	if err != nil {
		return err
	}
	inv := inventory.Of(model)
	all, noun := inv.Keys, "key"
	switch {
	case len(all) == 0 && (inv.InConstants || model.Format == core.GraphDef):
		all, noun = inv.Constants(model.Main().Graph), "constant"
	case model.Checkpoint == nil:
		return noCheckpoint(model)
	}
	keys := k.choose(all)
	if k.JSON {
		return c.printJSON(keysAnswerOf(inv, keys))
	}
	printKeys(c, keys)
	c.printf("\n%s", plain.Count(len(all), noun))
	if len(keys) < len(all) {
		c.printf(" (%s listed)", plain.Number(len(keys)))
	}
	c.printf(", %s\n", plain.Count(inv.Parameters, "parameter"))
	for _, share := range inv.Shares {
		c.printf("  %-28s%9s\n", share.Role.Title(), plain.Bytes(share.Bytes))
	}
	return nil
}

func printKeys(c *console, keys []*inventory.Key) {
	const maxWidth = 100 // one long name must not stretch every line
	rows := [][]string{{"KEY", "VARIABLE", "DTYPE", "SHAPE", "ROLE", "BYTES"}}
	for _, key := range keys {
		rows = append(rows, []string{plain.Text(key.Key), plain.Text(key.Variable), key.DType.String(), key.Shape.String(), string(key.Role), plain.Number(key.Size)})
	}
	if !slices.ContainsFunc(keys, func(key *inventory.Key) bool { return key.Variable != "" }) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(text), maxWidth))
		}
	}
	last := len(widths) - 1
	for _, row := range rows {
		var line strings.Builder
		for i, text := range row[:last] {
			fmt.Fprintf(&line, "%-*s  ", widths[i], text)
		}
		c.printf("%s%*s\n", line.String(), widths[last], row[last])
	}
}
