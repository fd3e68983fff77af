package values

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

// binEdges spells the bounds of the bins, with enough digits to tell them apart.
// For integers, each is the first that its bin holds.
func binEdges(stats query.Statistics, bins int, areIntegers bool) (edges []string) {
	for digits := 3; digits <= 17 && len(slices.Compact(slices.Clone(edges))) <= bins; digits++ {
		edges = make([]string, bins+1)
		for bin := range edges {
			share := float64(bin) / float64(bins)
			edge := stats.Low*(1-share) + stats.High*share // each end apart, since their difference can overflow
			if edges[bin] = rounded(edge, digits); areIntegers {
				edges[bin] = strconv.FormatFloat(stats.Low+math.Ceil((stats.High-stats.Low)*float64(bin)/float64(bins)), 'f', 0, 64)
			}
		}
	}
	return edges
}

func histogram(stats query.Statistics, counts []int64, areIntegers bool) g.Node {
	bins := len(counts)
	if bins < 2 {
		return nil
	}
	edges := binEdges(stats, bins, areIntegers)
	tallest, bars := slices.Max(counts), make(g.Group, bins)
	for bin, count := range counts {
		first, last := edges[bin], edges[bin+1]
		if next, err := strconv.ParseInt(last, 10, 64); areIntegers && bin < bins-1 && err == nil {
			last = strconv.FormatInt(next-1, 10)
		}
		if first != last {
			first += " to " + last
		}
		bars[bin] = h.Span(h.Title(first+": "+plain.Count(count, "value")),
			g.If(count > 0, h.Span(view.Style(fmt.Sprintf("height:%.1f%%", 100*float64(count)/float64(tallest))))))
	}
	caption := plain.Count(bins, "bin") + ", the tallest holds " + plain.Number(tallest)
	hasMiddle := bins%2 == 0 && !areIntegers && len(edges[bins/2]) < 14
	return g.Group{
		h.P(h.Class("histogram-caption muted"), g.Text(caption)),
		h.Div(h.Class("histogram"), h.Role("img"), h.Aria("label", "Histogram: "+caption), view.Whole(bars)),
		h.Div(h.Class("histogram-axis mono muted"), h.Span(g.Text(edges[0])), g.If(hasMiddle, h.Span(g.Text(edges[bins/2]))), h.Span(g.Text(edges[bins]))),
	}
}
