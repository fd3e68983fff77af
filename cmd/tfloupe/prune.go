package main

import (
	"io"
	"strings"

	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("prune", "List or write the graph without its training-only nodes.", &pruneCommand{})
}

type pruneCommand struct {
	pathArgument
	Protect []string `placeholder:"NODE" help:"Nodes to keep, such as the outputs. Those of signatures are always kept."`
	Tags    []string `placeholder:"TAG" help:"The tags of the meta graph."`
	Out     string   `type:"output" placeholder:"FILE" help:"Write the pruned graph there, as a binary GraphDef."`
	JSON    bool     `help:"Print the nodes as JSON."`
}

func (cmd *pruneCommand) Run(c *console) error {
	model, err := c.open(cmd.Path)
	if err == nil {
		err = model.RequireTensorFlow("prune it")
	}
	if err != nil {
		return err
	}
	metaGraph, err := model.Tagged(cmd.Tags)
	if err != nil {
		return err
	}
	pruned, err := freeze.Prune(metaGraph, cmd.Protect)
	if err == nil && cmd.Out != "" {
		err = c.writeFile(cmd.Out, func(w io.Writer) error { return pruned.Write(c.ctx, w) })
	}
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return c.printJSON(pruned)
	case cmd.Out != "":
		c.printf("Wrote %s: %s of %s.\n", plain.Text(cmd.Out), plain.Number(len(pruned.Nodes)), plain.Count(len(metaGraph.Graph.Nodes), "node"))
		return nil
	}
	for _, node := range pruned.Nodes {
		c.printf("%s = %s(%s)\n", plain.Text(node.Name), c.paint(cyan, node.Op), plain.Text(strings.Join(node.Inputs, ", ")))
	}
	return nil
}
