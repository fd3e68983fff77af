package signatures

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

const portsID = "ports"

var (
	dtypeColumn = view.Column{Title: "Dtype", Class: "dtype", Fit: "dtype"}
	shapeColumn = view.Column{Title: "Shape", Class: "shape", Fit: "shape"}
)

var portColumns = []view.Column{
	{Title: "Side", Class: "side muted"}, {Title: "Key · Python, Serving", Class: "key"},
	{Title: "Tensor name · tf.Session, converters", Class: "tensor"}, {Title: "Op name · C, Go, Java", Class: "roomy-only"},
	{Title: "Index", Class: "wide-only"}, dtypeColumn, shapeColumn,
}

// plainPortColumns are for a format that has only one way to name a tensor.
var plainPortColumns = []view.Column{{Title: "Side", Class: "side muted"}, {Title: "Key", Class: "key"}, {Title: "Tensor name", Class: "tensor"}, dtypeColumn, shapeColumn}

var sides = map[query.Kind]string{query.KindInput: "in", query.KindOutput: "out"}

func ports(p *view.Page, s *state, facts query.SignatureFacts) g.Node {
	const manyRows = 12
	if s.typed != s.filter {
		s.filter = s.typed
		p.ScrollToTop(portsID)
	}
	rows := view.Ask(p, query.Ports, query.PortsParams{Signature: s.signature, Filter: s.typed, Window: p.Window(portsID), Selected: p.Selection()})
	var beside g.Node
	if facts.Rows > manyRows {
		count := plain.Count(facts.Inputs, "input") + ", " + plain.Count(facts.Outputs, "output")
		beside = g.Group{view.Muted(count), view.Spacer(), p.Filter("Filter keys and tensors", &s.typed, portsID)}
	}
	list := view.List{ID: portsID, Label: "Inputs and outputs", Columns: portColumns, Nothing: "No input or output matches.", Enter: showInGraph(p)}
	class, notes := "ports", portNotes(facts)
	if !p.Model.Format.IsTensorFlow() {
		list.Columns, class, notes = plainPortColumns, "plain-ports", nil
	}
	if facts.Rows == 0 {
		list.Nothing = "It has no inputs and no outputs."
	}
	return view.Section("Inputs and outputs", beside,
		table(p, class, list, rows.Value, rows.Fresh, func(row query.SignatureRow) view.Row { return portRow(p, row, s.typed) }),
		notes)
}

func portRow(p *view.Page, row query.SignatureRow, typed string) view.Row {
	side := sides[row.Ref.Kind]
	key := g.Node(g.Group{
		copyable(p, "the key", row.Ref.Name, typed), g.If(row.Remark != "", view.Tag(row.Remark)),
		g.If(row.Default != "", h.Span(h.Class("tag"), h.Title(plain.Text(row.Default)), view.Text("default "+row.Default))),
	})
	if row.Component != "" {
		side, key = "", h.Span(h.Class("component"), view.Name(row.Component))
	}
	index := g.Group{view.Exact(row.Index)}
	if row.Misordered {
		index = append(index, h.Span(h.Role("img"), h.Aria("label", "not its position"), h.Title("Not its position"), view.Icon("warning")))
	}
	cells := []g.Node{g.Text(side), key, copyable(p, "the tensor name", row.Tensor, typed)}
	if p.Model.Format.IsTensorFlow() {
		cells = append(cells, copyable(p, "the op name", row.Op, ""), index)
	}
	return view.Row{Ref: row.Ref, Cells: append(cells, view.Exact(row.DType), view.Exact(row.Shape))}
}

var namings = map[call.Naming]string{
	call.ByPosition: "The outputs are named by position: the function returned a tensor, a list or a tuple.",
	call.ByField:    "The outputs are named by field: the function returned a named tuple.",
	call.ByKey:      "The outputs are named by key, as the model's author chose.",
}

var internalJobs = map[string]string{
	savedmodel.InitSignatureKey:  "A loader runs this node once, after it has restored the variables.",
	savedmodel.TrainSignatureKey: "It names the node that takes one step of training.",
}

func portNotes(facts query.SignatureFacts) g.Node {
	switch port := facts.MisorderedPort; {
	case facts.IsInternal:
		return note("info", g.Text("This signature is TensorFlow's own, and is not meant to be called. "+internalJobs[facts.Key]))
	case facts.Misordered > 0:
		return g.Group{
			note("info", g.Text(namings[facts.Naming])),
			note("warning", h.Strong(view.Mono(port.Ref.Name), g.Text(" is tensor "+port.Index+" of its op, not "+port.Ref.Name[len("output_"):]+".")),
				g.Text(" TensorFlow sorts the keys as text, which moves "+plain.Count(facts.Misordered, "output")+" here. In C, Go and Java, take each index from this table.")),
		}
	case facts.Outputs > 0:
		return note("info", g.Text(namings[facts.Naming]))
	}
	return nil
}

var featureColumns = []view.Column{
	{Title: "Feature", Class: "key"}, {Title: "Kind", Class: "wide-only"}, {Title: "Default", Class: "tensor"},
	dtypeColumn, shapeColumn,
}

var layouts = map[call.Layout]string{
	call.FixedLength: "Fixed length", call.Padded: "Padded sequence", call.VariableLength: "Variable length", call.Ragged: "Ragged",
}

func features(p *view.Page, id string, input query.Ref) g.Node {
	result := view.Ask(p, query.Features, query.FeaturesParams{Input: input, Window: p.Window(id)})
	if !result.Ready {
		return view.Pending(p, result)
	}
	found := result.Value
	list := view.List{ID: id, Label: "Features", Columns: featureColumns, Nothing: "The names of the features are not constants of the graph."}
	beside := g.Group{h.Strong(view.Name(input.Name)), h.Span(h.Class("muted wide-only"), g.Text("read by")), h.Span(h.Class("wide-only"), p.Link(found.Parser, found.Parser.Name))}
	return view.Section(found.Class+" features in", beside, table(p, "features", list, found.Rows, result.Fresh, func(feature call.Feature) view.Row {
		name := g.Group{copyable(p, "the feature's name", feature.Name, ""), g.If(feature.InList, view.Tag("feature list")), g.If(feature.Image, view.Tag("image"))}
		return view.Row{Cells: []g.Node{name, g.Text(layouts[feature.Layout]), featureDefault(feature), view.Exact(feature.DType.String()), view.Exact(feature.Shape.String())}}
	}))
}

func featureDefault(feature call.Feature) g.Node {
	switch {
	case feature.Required:
		return view.Muted("None, so it is required")
	case feature.Layout == call.Padded && feature.Default != "":
		return view.Muted("Empty; padded with " + feature.Default)
	case feature.Default == "":
		return view.Muted("Empty")
	}
	return view.Name(feature.Default)
}
