package values

import "github.com/tfloupe/tfloupe/core/tensor"

const (
	// A browser takes about as long for any small read as for this many bytes in a row.
	bytesPerRead = 128 << 10
	// heatBudget is what a heat map may cost, in such bytes.
	heatBudget = 48 << 20
)

// sample chooses evenly spaced values for a heat map: fewer where they lie far apart in the file,
// so that it is quick however large the tensor is.
func (p *plane) sample(shape tensor.Shape, width int) (count, step point) {
	all := point{p.length(p.down), p.length(p.across)}
	for most := (point{64, 256}); ; {
		step = point{(all.row-1)/most.row + 1, (all.column-1)/most.column + 1}
		count = point{(all.row-1)/step.row + 1, (all.column-1)/step.column + 1}
		if readingCost(p.cut(point{}, count, step), shape, width) <= heatBudget {
			return count, step
		}
		if count.column > count.row {
			most.column = count.column * 3 / 4
		} else {
			most.row = count.row * 3 / 4
		}
	}
}

func readingCost(slice tensor.Slice, shape tensor.Shape, width int) float64 {
	cost, stride := float64(bytesPerRead), float64(width)
	for axis := len(slice) - 1; axis >= 0; axis-- {
		r := slice[axis]
		distance := stride * float64(max(r.Step, -r.Step))
		cost += float64(r.Count-1) * min(cost, distance) // each further index is a read of its own, or read across to
		stride *= float64(shape[axis])
	}
	return cost
}
