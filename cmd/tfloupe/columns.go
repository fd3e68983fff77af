package main

import (
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/plain"
)

// alignColumns returns a line for each row. The first row has the headings, which end in ":" over numbers.
// A cell of more than maxWidth pushes only its own line aside.
func alignColumns(table [][]string, maxWidth int) (lines []string) {
	widths, isNumeric := make([]int, len(table[0])), make([]bool, len(table[0]))
	for i := range widths {
		table[0][i], isNumeric[i] = strings.CutSuffix(table[0][i], ":")
		for _, cells := range table {
			cells[i] = plain.Text(cells[i])
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cells[i]), maxWidth))
		}
	}
	for _, cells := range table {
		for i, cell := range cells {
			if padding := strings.Repeat(" ", max(0, widths[i]-utf8.RuneCountInString(cell))); isNumeric[i] {
				cells[i] = padding + cell
			} else {
				cells[i] = cell + padding
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return lines
}
