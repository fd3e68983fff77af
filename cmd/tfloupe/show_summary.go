package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// summaryItems is how many signatures, or inputs or outputs of one, keep a summary short.
const summaryItems = 12

var formatNames = map[core.Format]string{
	core.SavedModel: "SavedModel", core.MetaGraph: "meta graph", core.GraphDef: "GraphDef", core.Checkpoint: "checkpoint",
}

func printSummary(c *console, model *core.Model) error {
	c.printf("%s  %s%s\n", c.paint(bold, model.Name), formatNames[model.Format], plain.Text(writtenBy(model.Main())))
	var size int64
	for _, file := range model.Files {
		size += file.Size
	}
	printField(c, "Files", plain.Count(len(model.Files), "file")+", "+plain.Bytes(size))
	if inv := inventory.Of(model); model.Checkpoint != nil {
		printField(c, "Weights", plain.Count(inv.Parameters, "parameter")+"; "+plain.Count(len(inv.Keys), "checkpoint key"))
	} else if inv.Parameters > 0 {
		printField(c, "Weights", plain.Count(inv.Parameters, "parameter")+" in constants")
	}
	if len(model.Alternatives) > 1 {
		printField(c, "Opened", fmt.Sprintf("%s, one of %s", model.Path, plain.Count(len(model.Alternatives), "model")))
	}
	for _, meta := range model.MetaGraphs {
		if len(model.MetaGraphs) > 1 {
			c.printf("\n")
		}
		printGraphSummary(c, meta)
		if err := printSignatures(c, meta); err != nil {
			return err
		}
	}
	return nil
}

func writtenBy(meta *savedmodel.MetaGraph) string {
	switch {
	case meta == nil:
		return ""
	case meta.TensorFlowVersion != "":
		return ", TensorFlow " + meta.TensorFlowVersion
	case ops.ForProducer(meta.Graph.Producer) != 0:
		return ", probably TensorFlow " + ops.ForProducer(meta.Graph.Producer).String()
	}
	return ""
}

func printGraphSummary(c *console, meta *savedmodel.MetaGraph) {
	const topOps = 5
	if len(meta.Tags) > 0 {
		printField(c, "Tags", strings.Join(meta.Tags, ", "))
	}
	size := plain.Count(meta.Graph.NodeCount(), "node")
	if functions := len(meta.Graph.Functions); functions > 0 {
		size += ", with those of " + plain.Count(functions, "function")
	}
	printField(c, "Graph", size)
	var top []string
	counts := meta.Graph.OpCounts()
	for _, count := range counts[:min(len(counts), topOps)] {
		top = append(top, count.Op+" "+plain.Number(count.Count))
	}
	if len(top) > 0 {
		printField(c, "Top ops", strings.Join(top, ", "))
	}
	if len(meta.Assets) > 0 {
		printField(c, "Assets", plain.Count(len(meta.Assets), "file"))
	}
}

func printSignatures(c *console, meta *savedmodel.MetaGraph) error {
	signatures := meta.PublicSignatures()
	for _, signature := range signatures[:min(len(signatures), summaryItems)] {
		c.printf("\n%s  %s\n", c.paint(bold, signature.Key), c.paint(faint, signature.Method))
		if err := printPorts(c, meta, signature); err != nil {
			return err
		}
	}
	if rest := len(signatures) - summaryItems; rest > 0 {
		c.printf("\nand %s; --all lists them\n", plain.Count(rest, "more signature"))
	}
	if len(signatures) > 0 {
		return nil
	}
	if meta.Objects != nil {
		c.printf("\n%s\n", c.paint(yellow, "No signature: only Python can call this model, through the functions that --all lists."))
		return nil
	}
	guessed, err := call.Guessed(c.ctx, meta)
	if err != nil || len(guessed.Inputs)+len(guessed.Outputs) == 0 {
		return err
	}
	c.printf("\n%s\n", c.paint(yellow, "No signature is declared; these inputs and outputs are guesses."))
	return printPorts(c, meta, guessed)
}

func printPorts(c *console, meta *savedmodel.MetaGraph, signature *savedmodel.Signature) error {
	const maxWidth = 48 // one long name must not stretch every line
	inputs, err := call.Inputs(c.ctx, meta, signature)
	if err != nil {
		return err
	}
	sides := [][]savedmodel.Port{signature.Inputs, signature.Outputs}
	var keyWidth, typeWidth int
	for _, ports := range sides {
		for _, port := range ports[:min(len(ports), summaryItems)] {
			keyWidth = max(keyWidth, min(utf8.RuneCountInString(plain.Text(port.Key)), maxWidth))
			typeWidth = max(typeWidth, min(len(portType(port)), maxWidth))
		}
	}
	for side, label := range []string{"in ", "out"} {
		ports := sides[side]
		for i, port := range ports[:min(len(ports), summaryItems)] {
			tensors := strings.Join(port.Tensors(), ", ")
			if tensors == port.Key {
				tensors = ""
			}
			if side == 0 {
				tensors += inputRemark(inputs[i])
			}
			line := fmt.Sprintf("  %s  %s  %-*s", c.paint(faint, label), c.paint(cyan, fmt.Sprintf("%-*s", keyWidth, plain.Text(port.Key))), typeWidth, portType(port))
			if tensors != "" {
				line += "  " + c.paint(faint, strings.TrimSpace(tensors))
			}
			c.printf("%s\n", strings.TrimRight(line, " "))
		}
		if rest := len(ports) - summaryItems; rest > 0 {
			c.printf("  %s  and %s more\n", c.paint(faint, label), plain.Number(rest))
		}
	}
	return nil
}

func portType(port savedmodel.Port) string {
	dtype, shape := call.TypeOf(port)
	return dtype + " " + shape
}

func inputRemark(input call.Input) string {
	switch {
	case input.IsExample():
		return "  (" + input.ExampleClass() + " with " + plain.Count(len(input.Features), "feature") + ")"
	case input.Image:
		return "  (encoded image)"
	case input.Default != "":
		return "  (default " + input.Default + ")"
	case input.Part != "":
		return "  (" + input.Part + ")"
	}
	return ""
}
