package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func init() {
	register("tensor", "Print one tensor's statistics and values, or write it as .npy.", &tensorCommand{})
}

type tensorCommand struct {
	pathArgument
	Key   string    `arg:"" help:"A checkpoint key, variable name, object path or Const node."`
	Slice sliceFlag `placeholder:"0:2,:" help:"Read only this part, in NumPy's notation."`
	Out   string    `type:"output" placeholder:"FILE.npy" help:"Write the values to this file instead of printing them."`
}

// sliceFlag takes a value such as "-1", which would otherwise pass for a flag.
type sliceFlag string

func (s *sliceFlag) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New(`expected a slice such as "0:2,:"`)
	}
	*s = sliceFlag(fmt.Sprint(token.Value))
	return nil
}

func (t *tensorCommand) Run(c *console) error {
	if t.Out != "" && tensorFormats[strings.ToLower(filepath.Ext(t.Out))] != nil {
		return fmt.Errorf("one tensor is written as .npy; \"tfloupe export\" writes %s", t.Out)
	}
	if strings.EqualFold(filepath.Ext(t.Out), ".csv") {
		return fmt.Errorf("one tensor is written as .npy, not as text; name another file than %s", t.Out)
	}
	model, err := c.open(t.Path)
	if err != nil {
		return err
	}
	item, key, err := findTensor(model, t.Key)
	if err != nil {
		return err
	}
	values, err := item.Open()
	if err != nil {
		return err
	}
	slice, err := tensor.ParseSlice(string(t.Slice), item.Shape)
	if err != nil {
		return err
	}
	if t.Slice != "" {
		if values, err = values.Slice(slice); err != nil {
			return fmt.Errorf("%s is a %s tensor: %w", item.Name, item.DType, err)
		}
	}
	// Only a whole tensor has a checksum, and a slice must not cost reading all of it.
	var checked sweep.Result
	if key != nil && t.Slice == "" {
		if checked, err = sweep.One(c.ctx, model.Checkpoint, key.Entry); err != nil {
			return err
		}
	}
	if t.Out == "" {
		printHeading(c, item, key, checked)
		if t.Slice != "" {
			printField(c, "slice", slice.Format(item.Shape)+", of shape "+values.Shape.String())
		}
		return printTensor(c, values, slice)
	}
	if checked.Problem != nil {
		return fmt.Errorf("%w With --slice '...' its bytes are written as they are", checked.Problem)
	}
	item.Shape, item.Open = values.Shape, func() (tensor.Tensor, error) { return values, nil }
	if key == nil {
		if err := checkExpansion(item); err != nil {
			return err
		}
	}
	return c.writeTensors(t.Out, func(w io.Writer) ([]export.Note, error) { return export.NPY(c.ctx, w, item) })
}

// findTensor looks in the checkpoint, and then among the graph's constants, which have no key.
func findTensor(model *core.Model, name string) (export.Item, *inventory.Key, error) {
	inv := inventory.Of(model)
	key, err := inv.Find(name)
	if err == nil {
		return export.ItemOf(model.Checkpoint, key.Entry), key, nil
	}
	if model.Main() == nil {
		return export.Item{}, nil, err
	}
	var constants []string
	for _, item := range export.Constants(model.Main().Graph) {
		if item.Name == strings.TrimSuffix(name, ":0") {
			return item, nil, nil
		}
		if inv.InConstants || model.Checkpoint == nil {
			constants = append(constants, item.Name)
		}
	}
	_, err = inv.Find(name, constants...)
	return export.Item{}, nil, err
}

func printHeading(c *console, item export.Item, key *inventory.Key, checked sweep.Result) {
	count, _ := item.Shape.Elements()
	c.printf("%s\n", c.paint(bold, item.Name))
	printField(c, "type", fmt.Sprintf("%s %s, %s", item.DType, item.Shape, plain.Count(count, "value")))
	if key == nil {
		return
	}
	if key.Variable != "" {
		printField(c, "variable", key.Variable)
	}
	where := plain.Count(len(key.Parts), "slice")
	if len(key.Parts) == 1 {
		where = path.Base(key.Parts[0].Shard.Name) + " at offset " + plain.Number(key.Parts[0].Offset)
	}
	printField(c, "stored", plain.Count(key.Size, "byte")+" in "+where)
	if checked.Verdict == sweep.Intact {
		printField(c, "checksum", "matches")
	} else if checked.Problem != nil {
		printField(c, "checksum", "WRONG: "+checked.Problem.Error())
	}
}
