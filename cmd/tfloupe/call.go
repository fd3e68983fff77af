package main

import (
	"os"
	"path/filepath"

	"github.com/tfloupe/tfloupe/core/call"
)

func init() {
	register("call", "Print a program that calls the model.", &callCommand{})
}

type callCommand struct {
	pathArgument
	As        string   `default:"python" placeholder:"KIND" help:"python (the default), rest, rest-body, grpc, c, go, java or converters."`
	Signature string   `placeholder:"KEY" help:"The signature to call; by default serving_default, or the only one."`
	Tags      []string `placeholder:"TAG" help:"The tags of the meta graph."`
	Inputs    []string `placeholder:"TENSOR" help:"For a graph without signatures, the tensors to feed in place of the guesses."`
	Outputs   []string `placeholder:"TENSOR" help:"Likewise, the tensors to fetch."`
}

func (cmd *callCommand) Run(c *console) error {
	model, err := c.open(cmd.Path)
	if err != nil {
		return err
	}
	options := call.Options{Tags: cmd.Tags, Signature: cmd.Signature, Inputs: cmd.Inputs, Outputs: cmd.Outputs}
	loaded := call.Path(model)
	if loaded == filepath.ToSlash(filepath.Clean(cmd.Path)) {
		options.Path = cmd.Path
	}
	code, err := call.Code(c.ctx, model, call.Kind(cmd.As), options)
	if err != nil {
		return err
	}
	if _, err := os.Stat(loaded); err != nil {
		c.note("TensorFlow does not read archives: unpack " + cmd.Path + " to load it.")
	}
	c.printf("%s", code)
	return nil
}
