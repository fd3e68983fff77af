package checkpoint

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// exportMenu saves the tensors that are listed, and says first what each format makes of them.
func exportMenu(p *view.Page, filter query.KeyFilter, list query.KeyList) g.Node {
	s := view.Local[state](p)
	which := plain.Count(list.Tensors, "tensor")
	archive := func(ending string, file *query.Export[query.ArchiveParams], change func(tensor.DType) string) g.Node {
		var changes []string
		for _, dtype := range list.DTypes {
			changes = append(changes, change(dtype))
		}
		changes = slices.DeleteFunc(changes, func(text string) bool { return text == "" })
		return p.Button(func() {
			view.Save(p, p.Model.Name+ending, list.Bytes, file, query.ArchiveParams{Filter: filter, ByName: s.byName, IsReal: !s.asStored})
		}, h.Class("export-choice"),
			g.Text(which+" as "+ending), g.Map(changes, view.Muted))
	}
	return view.Menu(g.Group{view.Icon("download"), g.Text("Export")},
		g.If(list.HasKeys, p.Segments("Write them under their", strconv.FormatBool(s.byName), []view.Choice{{Value: "false", Label: "By key"}, {Value: "true", Label: "By name"}},
			func(byName string) { s.byName = byName == "true" })),
		g.If(list.HasQuantized, p.Segments("Write quantized tensors", strconv.FormatBool(s.asStored), []view.Choice{{Value: "false", Label: "Real values"}, {Value: "true", Label: "As stored"}},
			func(asStored string) { s.asStored = asStored == "true" })),
		archive(".npz", query.NPZ, export.NumPyChange),
		archive(".safetensors", query.SafeTensors, export.SafeTensorsChange),
		p.Button(func() { view.Save(p, p.Model.Name+"-keys.csv", 0, query.KeyTable, filter) },
			h.Class("export-choice"), g.Text("The key table as .csv")))
}
