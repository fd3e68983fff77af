package values

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func init() {
	view.Describe(query.KindKey, describeKey)
	view.Add(view.PanelActions, 50, forTensor((*viewer).exportButtons))
	view.Add(view.PanelSections, 4, forTensor((*viewer).nonFinitePlaces))
	view.Add(view.PanelSections, 5, forTensor((*viewer).quantization))
	view.Add(view.PanelSections, 5, forTensor((*viewer).statistics))
	view.Add(view.PanelSections, 6, forTensor((*viewer).storage))
}

func forTensor(render func(*viewer, *view.Page) g.Node) func(*view.Page) g.Node {
	return func(p *view.Page) g.Node {
		if v := current(p); v != nil {
			return render(v, p)
		}
		return nil
	}
}

func describeKey(p *view.Page, ref query.Ref) view.Heading {
	name, under := ref.Name, "The model has no such key."
	if v := current(p); v != nil {
		name, under = v.info.Name, v.info.DType.String()+" "+v.info.Shape.String()+", "+plain.Count(v.info.Bytes, "byte")
	} else if !view.Ask(p, query.Tensor, tensorParams(p)).Fresh {
		under = "…"
	}
	return view.Heading{Label: "Tensor", Name: name, Under: h.P(view.Muted(under))}
}

func (v *viewer) isReadable() bool {
	return v.info.Problem == nil && v.info.DType.Class() != tensor.ClassOpaque
}

func (v *viewer) exportButtons(p *view.Page) g.Node {
	if !v.isReadable() {
		return nil
	}
	save := func(fileName string, slice tensor.Slice) func() {
		size, isFixed := slice.Shape().Bytes(v.shownType().Plain())
		if slices.Equal(slice, tensor.Whole(v.info.Shape)) {
			slice = nil
		}
		if !isFixed {
			size = v.info.Bytes
		}
		params := query.NPYParams{Ref: v.info.Ref, Slice: slice, IsReal: v.reading().IsReal}
		return func() {
			view.Save(p, fileName, size, query.NPY, params).Anyway = func() {
				params.KeepDamaged = true
				view.Save(p, fileName, size, query.NPY, params)
			}
		}
	}
	whole, change := tensor.Whole(v.info.Shape), export.NumPyChange(v.shownType())
	return g.Group{
		p.Button(save(v.info.Name+".npy", whole), h.Class("primary"), view.Icon("download"), g.Text("Export .npy")),
		g.If(!slices.Equal(v.slice, whole), p.Button(save(v.info.Name+"-slice.npy", v.slice), g.Text("Export the slice"))),
		g.If(change != "", h.P(h.Class("muted export-change"), g.Text("NumPy has no such type: "+change+"."))),
	}
}

func (v *viewer) storage(p *view.Page) g.Node {
	if v.info.Key == "" {
		return nil
	}
	facts := g.Group{g.If(v.info.Key != v.info.Name, view.Fact("Key", p.Copyable("the key", v.info.Key))), view.Fact("Role", g.Text(v.info.Role.Title()))}
	if v.info.Slices > 0 {
		facts = append(facts, view.Fact("Slices", g.Text(plain.Number(v.info.Slices))))
	}
	for _, part := range v.info.Parts {
		if part.Slice == "" {
			facts = append(facts, view.Fact("File", view.Name(part.Shard)), view.Fact("Offset", view.Mono(plain.Number(part.Offset))))
		} else {
			facts = append(facts, view.Fact(part.Slice, view.Name(part.Shard), view.Muted("at "+plain.Number(part.Offset))))
		}
	}
	check := v.check(p)
	facts = append(facts, view.Fact("Checksum", v.verdict(p, check)))
	label, twins := "Same bytes as", v.info.SameAs
	if len(twins) == 0 && !v.info.Original.Ref.IsZero() {
		label, twins = "Copy of", []query.Hit{v.info.Original}
	}
	if len(twins) > 0 {
		facts = append(facts, view.Fact(label, h.Ul(h.Class("twins"), g.Map(twins, func(twin query.Hit) g.Node {
			return h.Li(p.Link(twin.Ref, twin.Name))
		})), view.More(len(twins)+v.info.SameAsMore, len(twins), "tensor")))
	}
	return view.Section("Storage", nil, view.Facts(facts), view.More(v.info.Slices, len(v.info.Parts), "slice"),
		g.Iff(check.Value.Problem != nil, func() g.Node { return view.Failure(check.Value.Problem) }))
}

// check is the sweep's result if it has one, and otherwise a check of this tensor alone.
func (v *viewer) check(p *view.Page) view.Result[query.TensorCheck] {
	if v.info.Check.Verdict != sweep.Unchecked || !v.mayReadWhole() {
		return view.Result[query.TensorCheck]{Value: v.info.Check}
	}
	result := view.Ask(p, query.CheckTensor, v.info.Ref)
	if !result.Fresh {
		result.Value = query.TensorCheck{}
	}
	v.learn(result.Value.NonFinite)
	return result
}

func (v *viewer) verdict(p *view.Page, check view.Result[query.TensorCheck]) g.Node {
	switch verdict := check.Value.Verdict; {
	case !v.info.HasChecksum && check.Value.Problem == nil:
		return view.Muted("The format has none")
	case verdict == sweep.Intact:
		return h.Span(h.Class("checksum ok"), view.Icon("ok"), g.Text("Matches"))
	case verdict != sweep.Unchecked:
		return h.Span(h.Class("checksum error"), view.Icon("error"), g.Text(query.Trouble(verdict, tensor.NonFinite{})))
	case v.mayReadWhole():
		return view.Muted("Checking…")
	}
	return h.Span(h.Class("checksum"), view.Muted("Not checked yet"), p.Button(v.startReading, h.Class("link"), g.Text("Check")))
}
