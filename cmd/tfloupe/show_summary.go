package main

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// summaryItems is how many signatures, or inputs or outputs of one, keep a summary short.
const summaryItems = 12

func printSummary(c *console, model *core.Model) error {
	list, err := model.Weights(c.ctx)
	if err != nil {
		return err
	}
	about := model.About
	c.printf("%s  %s\n", c.paint(bold, model.Name), plain.Text(strings.TrimSuffix(about.Title+", "+about.Writer, ", ")))
	var size int64
	for _, file := range model.Files {
		size += file.Size
	}
	printField(c, "Files", plain.Count(len(model.Files), "file")+", "+plain.Bytes(size))
	switch parameters := plain.Count(list.Parameters, "parameter"); {
	case model.Checkpoint != nil:
		printField(c, "Weights", parameters+"; "+plain.Count(len(list.Keyed()), "checkpoint key"))
	case list.Store != nil:
		printField(c, "Weights", parameters+"; "+plain.Count(len(list.Keyed()), "tensor"))
	case list.Parameters > 0:
		printField(c, "Weights", parameters+" in constants")
	}
	if len(model.Alternatives) > 1 {
		printField(c, "Opened", fmt.Sprintf("%s, one of %s", model.Path, plain.Count(len(model.Alternatives), "model")))
	}
	for _, meta := range model.MetaGraphs {
		if len(model.MetaGraphs) > 1 {
			c.printf("\n")
		}
		printGraphSummary(c, about, meta)
		if err := printSignatures(c, meta); err != nil {
			return err
		}
	}
	printSections(c, about.Sections)
	return nil
}

func printSections(c *console, sections []core.Section) {
	const maxFacts, maxLabel, maxText = 40, 32, 200
	for _, section := range sections {
		c.printf("\n%s\n", c.paint(bold, section.Title))
		facts, width := section.Facts[:min(len(section.Facts), maxFacts)], 0
		for _, fact := range facts {
			width = max(width, min(utf8.RuneCountInString(fact.Label), maxLabel))
		}
		for _, fact := range facts {
			text := plain.Text(fact.Text)
			if runes := []rune(text); len(runes) > 2*maxText {
				text = string(runes[:maxText]) + "…"
			}
			c.printf("  %s  %s\n", c.paint(faint, fmt.Sprintf("%-*s", width, fact.Label)), text)
		}
		if rest := len(section.Facts) - len(facts); rest > 0 {
			c.printf("  and %s more\n", plain.Number(rest))
		}
	}
}

func printGraphSummary(c *console, about core.About, meta *savedmodel.MetaGraph) {
	const topOps = 5
	if len(meta.Tags) > 0 {
		printField(c, "Tags", strings.Join(meta.Tags, ", "))
	}
	counts, nodes := meta.Graph.OpCounts(), 0
	for _, count := range counts {
		nodes += count.Count
	}
	size := plain.Count(nodes, about.Node)
	if functions := len(meta.Graph.Functions); functions > 0 {
		size += ", with those of " + plain.Count(functions, about.Function)
	}
	printField(c, "Graph", size)
	var top []string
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
			tensors := cmp.Or(port.StoredName, strings.Join(port.Tensors(), ", "))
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
	if dtype == "unknown" && port.Shape == nil {
		return "unknown type and shape"
	}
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
