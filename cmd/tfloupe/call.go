package main

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
)

func init() {
	register("call", "Print a program that calls the model.", &callCommand{})
}

type callCommand struct {
	pathArgument
	As        string   `placeholder:"KIND" help:"python (the default, where there is such code), rest, rest-body, grpc, js, c, go, java or converters."`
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
	archive, inside := splitAtArchive(model, loaded)
	if archive != "" {
		options.Path = inside
	} else if loaded == cleanPath(cmd.Path) {
		options.Path = cmd.Path
	}
	kinds := append(call.KindsOf(model), call.Python)
	code, err := call.Code(c.ctx, model, cmp.Or(call.Kind(cmd.As), kinds[0]), options)
	if err != nil {
		return err
	}
	if archive != "" {
		c.note("the program reads no archives; it expects " + archive + " unpacked, with the model at " + strconv.Quote(inside) + ".")
	}
	if archive == "" && model.Checkpoint != nil && strings.Contains(loaded, "[") {
		c.note("TensorFlow reads the [ in " + strconv.Quote(loaded) + " as a pattern, and will not find the weights; move the model to a path without one.")
	}
	c.printf("%s", code)
	return nil
}

// splitAtArchive parts a path of the model into the archive that its graph lies in, if any, and the rest.
func splitAtArchive(model *core.Model, loaded string) (archive, inside string) {
	file := loaded
	if at := slices.IndexFunc(model.Files, func(file core.File) bool { return file.Role == core.FileGraph }); at >= 0 && model.Format.IsTensorFlow() {
		file = model.Files[at].Path
	}
	for above := path.Dir(file); above != path.Dir(above); above = path.Dir(above) {
		if info, err := os.Stat(above); err == nil && !info.IsDir() {
			return above, path.Clean("./" + strings.TrimPrefix(loaded, above))
		}
	}
	if path.Ext(file) == ".gz" {
		return file, strings.TrimSuffix(loaded, ".gz")
	}
	return "", ""
}
