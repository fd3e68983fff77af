package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	maxPrinted     = 1000 // values; a larger tensor shows only its start
	previewColumns = 8
	previewRows    = 12
	maxStringBytes = 200
)

// printValues prints a line for each row of the last axis, after the row's index in the whole tensor.
func printValues(c *console, values tensor.Tensor, slice tensor.Slice) error {
	total, rowLen := values.Len(), int64(1)
	if total == 0 {
		c.printf("(no values)\n")
		return nil
	}
	across := -1 // the axis along a line
	for axis, r := range slice {
		if !r.Single && values.DType != tensor.String {
			across, rowLen = axis, r.Count
		}
	}
	rows, columns := total/rowLen, rowLen
	if total > maxPrinted {
		rows, columns = min(rows, previewRows), min(columns, previewColumns)
	}
	labels, cells := make([]string, rows), make([][]string, rows)
	labelWidth, cellWidth := 0, 0
	for row := range rows {
		line, err := values.Values(row*rowLen, int(columns), maxStringBytes)
		if err != nil {
			return err
		}
		for _, value := range line {
			if cells[row] = append(cells[row], value.String()); values.DType != tensor.String {
				cellWidth = max(cellWidth, len(value.String()))
			}
		}
		labels[row] = rowLabel(slice.Index(row*rowLen), across)
		labelWidth = max(labelWidth, len(labels[row]))
	}
	for row, label := range labels {
		c.printf("%s", c.paint(faint, fmt.Sprintf("%-*s", labelWidth, label)))
		for _, cell := range cells[row] {
			c.printf("  %*s", cellWidth, plain.Text(cell))
		}
		if columns < rowLen {
			c.printf("  …")
		}
		c.printf("\n")
	}
	if rows*columns < total {
		c.printf("%s of %s; choose others with --slice, or write them all with --out.\n", plain.Number(rows*columns), plain.Count(total, "value"))
	}
	return nil
}

func rowLabel(index []int64, across int) string {
	terms := make([]string, len(index))
	for axis, at := range index {
		if terms[axis] = strconv.FormatInt(at, 10); axis == across {
			terms[axis] = ":"
		}
	}
	return "[" + strings.Join(terms, ", ") + "]"
}

func printTensor(c *console, values tensor.Tensor, slice tensor.Slice) error {
	if values.DType.Class() == tensor.ClassOpaque {
		printField(c, "values", "cannot be shown for this type")
		return nil
	}
	if values.DType.IsReal() && values.Len() > 1 {
		if err := printStats(c, values, slice); err != nil {
			return err
		}
	}
	c.printf("\n")
	return printValues(c, values, slice)
}

func printStats(c *console, values tensor.Tensor, slice tensor.Slice) error {
	size, _ := values.Shape.Bytes(values.DType)
	stats, err := values.Stats(progress.Start(c.ctx, "Reading the values", size))
	if err != nil {
		return err
	}
	if stats.Mean != nil {
		printField(c, "range", fmt.Sprintf("%s to %s, mean %.7g", stats.Min, stats.Max, *stats.Mean))
	}
	counts := fmt.Sprintf("%s, %s NaN, %s infinite", plain.Count(stats.Zeros, "zero"), plain.Number(stats.NaN), plain.Number(stats.Inf))
	if stats.NaN+stats.Inf > 0 {
		counts += "; the first is at " + tensor.Shape(slice.Index(stats.FirstNonFinite)).String()
	}
	printField(c, "counts", counts)
	return nil
}
