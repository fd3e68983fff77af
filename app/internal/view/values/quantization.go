package values

import (
	"strconv"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/tensor"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// reading is the tensor as it is shown: stored, or as the real numbers that it stands for.
func (v *viewer) reading() query.Reading {
	return query.Reading{Ref: v.info.Ref, IsReal: v.info.Formula != "" && !v.inStored}
}

func (v *viewer) shownType() tensor.DType {
	if v.reading().IsReal {
		return tensor.Float32
	}
	return v.info.DType
}

func (v *viewer) quantizationControls(p *view.Page) g.Node {
	if v.info.Formula == "" {
		return nil
	}
	return p.Segments("Show the values", strconv.FormatBool(v.inStored), []view.Choice{{Value: "false", Label: "Real"}, {Value: "true", Label: "Stored"}},
		func(inStored string) { v.inStored = inStored == "true" })
}

func (v *viewer) quantization(p *view.Page) g.Node {
	if v.info.Formula == "" {
		return nil
	}
	facts := g.Group{view.Fact("Formula", h.Span(g.Text(v.info.Formula)))}
	if v.info.Scales != "" {
		facts = append(facts, view.Fact("Scales", h.Span(g.Text(v.info.Scales)), p.CopyButton("the scales", v.info.AllScales)))
	}
	if v.isReadable() && v.mayReadWhole() && v.count() > 1 {
		used, atLimits := "…", "…"
		if use := view.Ask(p, query.RangeUse, v.info.Ref); use.Fresh && use.Err == nil {
			used, atLimits = use.Value.Describe(v.count())
		}
		facts = append(facts, view.Fact("Range used", h.Span(g.Text(used))), view.Fact("At the limits", g.Text(atLimits)))
	}
	return view.Section("Quantization", nil, view.Facts(facts))
}
