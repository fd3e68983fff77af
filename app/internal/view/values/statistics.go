package values

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/datacheck"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func (v *viewer) mayReadWhole() bool {
	return !v.stopped && (v.readWhole || v.info.Bytes <= datacheck.Small)
}

func (v *viewer) startReading() { v.readWhole, v.stopped = true, false }

func (v *viewer) statistics(p *view.Page) g.Node {
	if !v.isReadable() || !v.info.DType.IsReal() || v.count() < 2 {
		return nil
	}
	extent := "whole tensor"
	if v.reading().IsReal {
		extent += ", real values"
	} else if v.info.Formula != "" {
		extent += ", stored values"
	}
	return view.Section("Statistics", view.Muted(extent), h.Div(h.Class("statistics"), v.statisticsBody(p)))
}

func (v *viewer) statisticsBody(p *view.Page) g.Node {
	if !v.mayReadWhole() {
		return p.Button(v.startReading, g.Text("Read all "+plain.Bytes(v.info.Bytes)))
	}
	working := func(update progress.Update) g.Node {
		return g.If(update.Stage != "", p.Progress(update, func() { v.stopped = true }))
	}
	stats := view.Ask(p, query.TensorStats, v.reading())
	switch {
	case stats.Err != nil:
		return view.Failure(stats.Err)
	case !stats.Fresh:
		return h.Div(h.Class("statistics-pending"), working(stats.Progress))
	}
	v.learn(stats.Value.NonFinite)
	spread := view.Ask(p, query.TensorSpread, v.reading())
	switch {
	case spread.Err != nil:
		return view.Failure(spread.Err)
	case !spread.Fresh:
		return h.Div(h.Class("statistics-pending"), v.figures(stats.Value, "…"), working(spread.Progress))
	}
	return g.Group{v.figures(stats.Value, rounded(spread.Value.StdDev, 6)), histogram(stats.Value, spread.Value.Counts, v.shownType().Class() != tensor.ClassFloat)}
}

func rounded(number float64, digits int) string { return strconv.FormatFloat(number, 'g', digits, 64) }

func (v *viewer) figures(stats query.Statistics, deviation string) g.Node {
	finite := func(label, value string) g.Node {
		if stats.Min == "" {
			return view.Fact(label, view.Muted("none"))
		}
		return view.Fact(label, view.Mono(value))
	}
	count := func(label string, count int64, isBad bool) g.Node {
		return view.Fact(label, g.If(isBad && count > 0, view.Icon("warning")), view.Mono(plain.Number(count)))
	}
	return h.Div(h.Class("statistics-figures"),
		view.Facts(finite("Min", stats.Min), finite("Max", stats.Max), finite("Mean", rounded(stats.Mean, 6)), finite("Std dev", deviation)),
		view.Facts(count("Count", v.count(), false), count("Zeros", stats.Zeros, false),
			count("NaN", stats.NonFinite.NaN, true), count("Infinite", stats.NonFinite.Inf, true)))
}
