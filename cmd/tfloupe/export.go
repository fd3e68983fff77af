package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("export", "Write a model's tensors as .npz or .safetensors, or its keys as .csv.", &exportCommand{})
}

type exportCommand struct {
	pathArgument
	Out string `type:"output" required:"" placeholder:"FILE" help:"The file to write. Its ending chooses the format: .npz, .safetensors or .csv."`
	keyFilter
	Names       string `enum:"key,variable" default:"key" placeholder:"key|variable" help:"Write each tensor under its key, or under its variable's name and without second copies."`
	SkipDamaged bool   `help:"Leave out the tensors that are damaged or missing, instead of failing."`
	Dequantize  bool   `help:"Write the real numbers that quantized tensors stand for, as float32."`
}

var tensorFormats = map[string]export.Writer{".npz": export.NPZ, ".safetensors": export.SafeTensors}

func (e *exportCommand) Run(c *console) error {
	ending := strings.ToLower(filepath.Ext(e.Out))
	write := tensorFormats[ending]
	if write == nil && ending != ".csv" {
		return fmt.Errorf("%s must end in .npz, .safetensors or .csv; \"tfloupe tensor\" writes one tensor as .npy", e.Out)
	}
	list, chosen, err := e.choose(c, e.Path)
	switch {
	case err != nil:
		return err
	case write == nil:
		return c.writeFile(e.Out, func(w io.Writer) error { return export.Table(c.ctx, w, list.At(chosen)) })
	case len(chosen) == 0:
		return fmt.Errorf("%s has no such tensor to export; \"tfloupe keys\" lists them all", e.Path)
	}
	options := export.Options{ByName: e.Names == "variable", SkipDamaged: e.SkipDamaged, Dequantize: e.Dequantize}
	err = c.writeTensors(e.Out, func(w io.Writer) ([]export.Note, error) {
		return export.Weights(c.ctx, w, write, list, chosen, options)
	})
	if errors.Is(err, export.ErrDamaged) {
		return fmt.Errorf("%w To export the other tensors, add --skip-damaged", err)
	}
	return err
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
