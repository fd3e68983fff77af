package checkpoint

import (
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/values"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// roleWords are short enough for a column.
var roleWords = map[weights.Role]string{
	weights.Weights: "Weight", weights.SecondCopy: "Second copy", weights.Optimizer: "Optimizer",
	weights.State: "State", weights.Tables: "Table", weights.ObjectGraph: "Object graph", weights.Graph: "Operand",
}

func renderList(p *view.Page, keys view.Result[query.KeyList]) g.Node {
	s := view.Local[state](p)
	list := view.List{
		ID: listID, Label: "Keys", Order: &s.order, Tree: !keys.Value.IsFlat, Nothing: "No tensor matches.",
		Enter: func(query.Ref) { values.Focus(p) },
		Columns: []view.Column{
			{Title: "Name", SortBy: "name"}, {Title: "Key", SortBy: "key", Class: "keys-variable"},
			{Title: "Dtype", SortBy: "dtype", Class: "keys-dtype", Fit: "dtype"}, {Title: "Shape", SortBy: "shape", Fit: "shape"},
			{Title: "Role", SortBy: "role", Class: "keys-role"}, {Title: "Bytes", SortBy: "bytes", Class: "num", LargestFirst: true},
			{Title: "Size", Class: "keys-bar"},
		},
	}
	class := "keys"
	if !p.Model.HasKeys {
		list.Label, list.Columns[0].Title, class = "Constants", "Constant", "keys without-roles"
	}
	if !keys.Value.HasKeys {
		class += " without-variables"
	}
	return h.Div(h.Class(class), view.RenderList(p, list, keys.Value.Rows, keys.Fresh, func(key query.KeyRow) view.Row {
		return renderRow(s, key, keys.Value.MaxBytes)
	}))
}

func renderRow(s *state, key query.KeyRow, maxBytes int64) view.Row {
	row := view.Row{Ref: key.Ref, Depth: key.Depth}
	name, role := view.Found(key.Label, s.filter.Text), roleWords[key.Role]
	variable, shape := view.Found(key.Key, s.filter.Text), view.Exact(key.Shape)
	switch {
	case key.Tensors > 0:
		row.Ref, row.Expanded, row.Toggle = query.Ref{}, key.Open, func() { s.folds[key.Ref] = !key.Open }
		name, shape = h.Span(h.Class("keys-group"), name), view.Muted(plain.Count(key.Tensors, "tensor"))
		if key.Role == weights.Weights || key.Role == weights.Tables {
			role += "s"
		}
		if key.Mixed && role != "" {
			role = "Mostly " + strings.ToLower(role)
		}
	case key.NotTrained && key.Role == weights.Weights:
		role += ", not trained"
	}
	if key.Trouble != "" {
		icon := "warning"
		if key.IsDamaged {
			icon = "error"
		}
		name = g.Group{name, h.Span(h.Class("keys-trouble "+icon), view.Icon(icon), g.Text(key.Trouble))}
	}
	share := float64(key.Bytes) / float64(max(1, maxBytes))
	row.Cells = []g.Node{
		name, variable, view.Exact(key.DType), shape, view.Muted(role), g.Text(plain.Number(key.Bytes)),
		swatch(key.Role, view.Style(fmt.Sprintf("width:%.1f%%", 100*share))),
	}
	return row
}
