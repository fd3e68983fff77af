package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/summary"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// layerHeadings end in ":" over numbers.
var layerHeadings = []string{"Layer", "Kind", "Output shape", "Parameters:", "%:", "Multiply-adds:", "%:", "Activations:"}

func layerCells(row *summary.Row, outer string, totals summary.Cost) []string {
	return []string{
		summary.Title(row.Scope, outer), row.Kind, row.OutputShape.String(), plain.Number(row.Parameters), summary.Share(row.Parameters, totals.Parameters),
		summary.Partial(plain.Number(row.MACs), row.MACs, row.Uncounted > 0), summary.Share(row.MACs, totals.MACs),
		summary.Partial(plain.Bytes(row.ActivationBytes), row.ActivationBytes, row.IsUnsized),
	}
}

func totalLines(s *summary.Summary) [][2]string {
	totals := &s.Totals
	isUnsized := slices.ContainsFunc(s.Rows, func(row summary.Row) bool { return row.IsUnsized })
	byOp := slices.SortedFunc(maps.Keys(totals.MACsByOp), func(a, b string) int {
		return cmp.Or(cmp.Compare(totals.MACsByOp[b], totals.MACsByOp[a]), strings.Compare(a, b))
	})
	for i, op := range byOp {
		byOp[i] = op + " " + summary.Share(totals.MACsByOp[op], totals.MACs)
	}
	macs := total(len(totals.Uncounted) > 0, totals.MACs, plain.Number)
	if len(byOp) > 0 {
		macs += " (" + strings.Join(byOp, ", ") + ")"
	}
	return [][2]string{
		{"Parameters", total(len(totals.UncountedWeights) > 0, totals.Parameters, plain.Number)},
		{"Multiply-adds", macs},
		{"Activations", total(isUnsized, totals.ActivationBytes, plain.Bytes)},
	}
}

func portsText(shapes map[string]tensor.Shape) string {
	keys := slices.SortedFunc(maps.Keys(shapes), plain.CompareNaturally)
	listed := keys[:min(len(keys), shownPerCode)]
	for i, key := range listed {
		listed[i] = key + " " + shapes[key].String()
	}
	if len(keys) > len(listed) {
		listed = append(listed, "and "+plain.Number(len(keys)-len(listed))+" more")
	}
	return cmp.Or(strings.Join(listed, ", "), "none")
}

func summaryNotes(s *summary.Summary) []string {
	notes := s.Notes()
	if key, isOpen := s.OpenInput(); isOpen {
		notes = append(notes, fmt.Sprintf("The input %s is %s. Give its sizes with --shape %[1]s=SIZE,…", key, s.Inputs[key]))
	}
	return notes
}

func printLayers(c *console, name string, s *summary.Summary, limits []limit) {
	c.printf("%s\n", c.paint(bold, name))
	outer := summary.Outer(s.Rows)
	for _, field := range [][2]string{{"Signature", s.Signature}, {"Inputs", portsText(s.Inputs)}, {"Outputs", portsText(s.Outputs)}, {"Scope", strings.TrimSuffix(outer, "/")}} {
		if field[1] != "" {
			printField(c, field[0], field[1])
		}
	}
	table := [][]string{slices.Clone(layerHeadings)}
	for i := range s.Rows {
		table = append(table, layerCells(&s.Rows[i], outer, s.Totals.Cost))
	}
	c.printf("\n")
	printLayerTable(c, table)
	for _, line := range totalLines(s) {
		c.printf("%s %s\n", c.paint(bold, fmt.Sprintf("%-14s", line[0])), plain.Text(line[1]))
	}
	gap := "\n"
	for _, note := range summaryNotes(s) {
		c.printf("%s%s\n", gap, c.paint(yellow, note))
		gap = ""
	}
	for _, l := range limits {
		colour := red
		if l.Outcome == limitMet {
			colour = green
		}
		c.printf("%s%s\n", gap, c.paint(colour, l.Message))
		gap = ""
	}
}

func printLayerTable(c *console, table [][]string) {
	lines := alignColumns(table, 100)
	rule := c.paint(faint, strings.Repeat("─", utf8.RuneCountInString(lines[0])))
	c.printf("%s\n%s\n", c.paint(bold, lines[0]), rule)
	for _, line := range lines[1:] {
		c.printf("%s\n", line)
	}
	c.printf("%s\n", rule)
}

func printLayersMarkdown(c *console, name string, s *summary.Summary, limits []limit) {
	c.printf("### Cost of %s\n\n", markdownCode(name))
	for _, l := range limits {
		if l.Outcome == limitMet {
			c.printf("%s\n\n", l.Message)
		} else {
			c.printf("**%s**\n\n", l.Message)
		}
	}
	for _, line := range append(totalLines(s), [2]string{"Inputs", portsText(s.Inputs)}, [2]string{"Outputs", portsText(s.Outputs)}) {
		c.printf("- **%s:** %s\n", line[0], markdownText(line[1]))
	}
	notes := summaryNotes(s)
	for _, note := range notes[:min(len(notes), markdownRows)] {
		c.printf("- %s\n", markdownText(note))
	}
	outer, shown := summary.Outer(s.Rows), costliestRows(s, markdownRows)
	var table [][]string
	for _, i := range shown {
		cells := layerCells(&s.Rows[i], outer, s.Totals.Cost)
		cells[0], cells[1], cells[2] = markdownCode(cells[0]), markdownText(cells[1]), markdownCode(cells[2])
		table = append(table, cells)
	}
	printMarkdownTable(c, layerHeadings, table)
	if len(shown) < len(s.Rows) {
		c.printf("\nThese are the %d of %s rows with the largest shares of the multiply-adds or the parameters.\n", len(shown), plain.Number(len(s.Rows)))
	}
}

// costliestRows gives positions, in the order of computation.
func costliestRows(s *summary.Summary, count int) []int {
	share := func(i int) float64 {
		return max(float64(s.Rows[i].MACs)/float64(max(1, s.Totals.MACs)), float64(s.Rows[i].Parameters)/float64(max(1, s.Totals.Parameters)))
	}
	order := make([]int, len(s.Rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(share(b), share(a)) })
	order = order[:min(len(order), count)]
	slices.Sort(order)
	return order
}
