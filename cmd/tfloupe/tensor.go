package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

func init() {
	register("tensor", "Print one tensor's statistics and values, or write it as .npy.", &tensorCommand{})
}

type tensorCommand struct {
	pathArgument
	Key   string    `arg:"" help:"A name, key, object path or Const node."`
	Slice sliceFlag `placeholder:"0:2,:" help:"Read only this part, in NumPy's notation."`
	Out   string    `type:"output" placeholder:"FILE.npy" help:"Write the values to this file instead of printing them."`

	Dequantize bool `help:"Give the real numbers that a quantized tensor stands for, as float32."`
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
	list, err := model.Weights(c.ctx)
	if err != nil {
		return err
	}
	position, err := list.Find(t.Key)
	if err != nil {
		return err
	}
	slice, err := tensor.ParseSlice(string(t.Slice), list.All[position].Shape)
	switch {
	case err != nil:
		return err
	case t.Out == "":
		return t.print(c, &list.All[position], slice)
	case t.Slice == "":
		slice = nil
	}
	err = c.writeTensors(t.Out, func(w io.Writer) ([]export.Note, error) {
		return export.Tensor(c.ctx, w, list, position, slice, export.Options{KeepDamaged: t.Slice != "", Dequantize: t.Dequantize})
	})
	if errors.Is(err, export.ErrDamaged) {
		return fmt.Errorf("%w With --slice '...' its bytes are written as they are", err)
	}
	return err
}

func (t *tensorCommand) print(c *console, weight *weights.Weight, slice tensor.Slice) error {
	stored, err := weight.Tensor()
	if err != nil {
		return err
	}
	values := stored
	if t.Dequantize && weight.Quantization != nil {
		values = stored.Dequantized(weight.Quantization)
	}
	// Only a whole tensor has a checksum, and a slice must not cost reading all of it.
	var checked sweep.Result
	if t.Slice != "" {
		if values, err = values.Slice(slice); err != nil {
			return fmt.Errorf("%s is a %s tensor: %w", weight.Name, weight.DType, err)
		}
	} else if weight.HasChecksum() {
		if checked, err = sweep.Check(c.ctx, *weight); err != nil {
			return err
		}
	}
	printHeading(c, weight, checked)
	if t.Slice != "" {
		printField(c, "slice", slice.Format(weight.Shape)+", of shape "+values.Shape.String())
	} else if weight.Quantization != nil && stored.Len() > 1 {
		use, err := stored.RangeUse(progress.Start(c.ctx, "Reading the values", weight.Size), weight.Quantization)
		if err != nil {
			return err
		}
		used, atLimits := use.Describe(stored.Len())
		printField(c, "uses", used)
		printField(c, "at limits", atLimits)
	}
	return printTensor(c, values, slice)
}

func printHeading(c *console, weight *weights.Weight, checked sweep.Result) {
	count, _ := weight.Shape.Elements()
	c.printf("%s\n", c.paint(bold, weight.Name))
	printField(c, "type", fmt.Sprintf("%s %s, %s", weight.DType, weight.Shape, plain.Count(count, "value")))
	if weight.Key != weight.Name {
		printField(c, "key", weight.Key)
	}
	if weight.Variable != "" && weight.Variable != weight.Name {
		printField(c, "variable", weight.Variable)
	}
	if weight.Quantization != nil {
		printField(c, "scale", weight.Quantization.Formula())
	}
	switch len(weight.Parts) {
	case 0:
	case 1:
		part := weight.Parts[0]
		printField(c, "stored", plain.Count(weight.Size, "byte")+" in "+path.Base(part.Shard.Name)+" at offset "+plain.Number(part.Offset))
	default:
		printField(c, "stored", plain.Count(weight.Size, "byte")+" in "+plain.Count(len(weight.Parts), "slice"))
	}
	if checked.Verdict == sweep.Intact {
		printField(c, "checksum", "matches")
	} else if checked.Problem != nil {
		printField(c, "checksum", "WRONG: "+checked.Problem.Error())
	}
}
