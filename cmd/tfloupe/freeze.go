package main

import (
	"io"
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("freeze", "Write one GraphDef with constants for weights, as converters want it.", &freezeCommand{})
}

type freezeCommand struct {
	pathArgument
	Out           string   `type:"output" required:"" placeholder:"FILE" help:"Where to write the binary GraphDef."`
	Signature     string   `placeholder:"KEY" help:"The signature to freeze; by default serving_default, or the only one."`
	Tags          []string `placeholder:"TAG" help:"The tags of the meta graph."`
	Outputs       []string `placeholder:"NODE" help:"The nodes or tensors to compute, in place of a signature's outputs. An op inside a function has the name that the Graph tab shows."`
	Inputs        []string `placeholder:"NODE" help:"With --outputs, nodes or tensors to replace by placeholders."`
	FillDefaults  bool     `help:"Write out attributes that have their default value, which some converters need."`
	Fold          bool     `help:"Compute the ops whose inputs are all constants, which OpenCV needs."`
	CutPipeline   bool     `help:"Replace what an iterator or queue delivers by placeholders."`
	KeepVariables bool     `help:"Only leave out what the outputs do not need. The file then holds no weights."`
	JSON          bool     `help:"Print the inputs and outputs as JSON."`
}

func (cmd *freezeCommand) Run(c *console) error {
	model, err := c.open(cmd.Path)
	if err == nil {
		err = model.RequireTensorFlow("freeze it")
	}
	if err != nil {
		return err
	}
	metaGraph, err := model.Tagged(cmd.Tags)
	if err != nil {
		return err
	}
	options := freeze.Options{
		Signature: cmd.Signature, Outputs: cmd.Outputs, Inputs: cmd.Inputs,
		FillDefaults: cmd.FillDefaults, Fold: cmd.Fold, CutPipeline: cmd.CutPipeline, KeepVariables: cmd.KeepVariables,
	}
	frozen, err := freeze.Freeze(c.ctx, model, metaGraph, options)
	if err == nil {
		err = c.writeFile(cmd.Out, func(w io.Writer) error { return frozen.Write(c.ctx, w) })
	}
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return c.printJSON(frozen)
	}
	c.printf("Wrote %s: %s, %s.\n", plain.Text(cmd.Out), plain.Count(frozen.Nodes, "node"), plain.Bytes(frozen.Size))
	list := func(label string, tensors map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(tensors)) {
			c.printf("  %-6s %s = %s\n", label, plain.Text(key), c.paint(cyan, tensors[key]))
		}
	}
	list("input", frozen.Inputs)
	list("output", frozen.Outputs)
	for _, note := range frozen.Notes("add --fold") {
		c.printf("%s\n", plain.Text(note))
	}
	return nil
}
