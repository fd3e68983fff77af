package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
)

func init() {
	register("export", "Write a model's tensors as .npz or .safetensors, or its keys as .csv.", &exportCommand{})
}

type exportCommand struct {
	pathArgument
	Out string `type:"output" required:"" placeholder:"FILE" help:"The file to write. Its ending chooses the format: .npz, .safetensors or .csv."`
	keyFilter
	SkipDamaged bool `help:"Leave out the tensors that are damaged or missing, instead of failing."`
}

var tensorFormats = map[string]func(context.Context, io.Writer, []export.Item) ([]export.Note, error){
	".npz": export.NPZ, ".safetensors": export.SafeTensors,
}

func (e *exportCommand) Run(c *console) error {
	ending := strings.ToLower(filepath.Ext(e.Out))
	write := tensorFormats[ending]
	if write == nil && ending != ".csv" {
		return fmt.Errorf("%s must end in .npz, .safetensors or .csv; \"tfloupe tensor\" writes one tensor as .npy", e.Out)
	}
	model, err := c.open(e.Path)
	if err != nil {
		return err
	}
	inv := inventory.Of(model)
	keys := e.choose(inv.Keys)
	if write == nil {
		if model.Checkpoint == nil {
			return noCheckpoint(model)
		}
		return c.writeFile(e.Out, func(w io.Writer) error { return export.CSV(c.ctx, w, keys) })
	}
	var items []export.Item
	if model.Checkpoint == nil {
		items, err = e.constants(model, inv)
	} else {
		items, err = e.intact(c, model, keys)
	}
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return fmt.Errorf("%s has no such tensor to export; \"tfloupe keys\" lists them all", e.Path)
	}
	return c.writeTensors(e.Out, func(w io.Writer) ([]export.Note, error) { return write(c.ctx, w, items) })
}

// constants stands in for the checkpoint of a frozen graph.
func (e *exportCommand) constants(model *core.Model, inv *inventory.Inventory) ([]export.Item, error) {
	switch {
	case !inv.InConstants && model.Format != core.GraphDef:
		return nil, fmt.Errorf("%s has neither a checkpoint nor frozen weights to export", e.Path)
	case len(e.Role) > 0:
		return nil, fmt.Errorf("%s has no checkpoint, so its tensors have no roles; use --filter", e.Path)
	}
	words := inventory.Words(e.Filter)
	items := slices.DeleteFunc(export.Constants(model.Main().Graph), func(item export.Item) bool {
		return !inventory.Matches(words, item.Name)
	})
	return items, checkExpansion(items...)
}

// checkExpansion keeps a few bytes of graph from filling the disk: a Const may give one value for any shape.
func checkExpansion(constants ...export.Item) error {
	const limit = 16 << 30
	room := int64(limit)
	for _, item := range constants {
		count, _ := item.Shape.Elements()
		width := int64(max(1, item.DType.Size()))
		if count > room/width {
			return fmt.Errorf("with %q, of shape %s, the constants take more than %s, which is the limit; write fewer, or a slice",
				item.Name, item.Shape, plain.Bytes(limit))
		}
		room -= max(0, count) * width
	}
	return nil
}

// intact verifies the keys first, so that damage does not pass into a format that has no checksums.
func (e *exportCommand) intact(c *console, model *core.Model, keys []*inventory.Key) (items []export.Item, err error) {
	check := sweep.Of(model.Checkpoint, inventory.Entries(keys))
	if err := check.Run(c.ctx); err != nil {
		return nil, err
	}
	skipped := export.Note{Text: "damaged tensors are left out"}
	for i, key := range keys {
		switch problem := check.Result(i).Problem; {
		case problem == nil:
			items = append(items, export.ItemOf(model.Checkpoint, key.Entry))
		case e.SkipDamaged:
			skipped.Names = append(skipped.Names, key.Key)
		default:
			return nil, fmt.Errorf("%w To export the other tensors, add --skip-damaged", problem)
		}
	}
	if len(skipped.Names) > 0 {
		c.note(skipped.String())
	}
	return items, nil
}

// writeTensors saves a file, and then tells what the format made of the tensors.
func (c *console) writeTensors(path string, write func(io.Writer) ([]export.Note, error)) error {
	var notes []export.Note
	err := c.writeFile(path, func(w io.Writer) (err error) {
		notes, err = write(w)
		return err
	})
	if err != nil {
		return err
	}
	for _, note := range notes {
		c.note(note.String())
	}
	c.printf("Wrote %s\n", plain.Text(path))
	return nil
}
