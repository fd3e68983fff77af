package query

import (
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An AttrRow is an attribute, spelled for people.
type AttrRow struct {
	Name      string
	Text      string
	Values    string   // the first of a tensor
	Functions []string // that it names
	IsDefault bool
}

const (
	maxListItems = 64
	maxTextBytes = 400
)

// spellAttr quotes strings, unless they are spelled already.
func spellAttr(attr graph.Attr, isSpelled bool) AttrRow {
	row := AttrRow{Name: attr.Name, IsDefault: attr.IsDefault}
	if err := attr.Err(); err != nil {
		row.Text = err.Error()
		return row
	}
	kind, isList := attr.Kind()
	switch kind {
	case graph.AttrString:
		if row.Text = spellItems(attr.Texts(), quote); isSpelled {
			row.Text = spellItems(attr.Texts(), shorten)
		}
	case graph.AttrInt:
		row.Text = spellItems(attr.Ints(), func(n int64) string { return strconv.FormatInt(n, 10) })
	case graph.AttrFloat:
		row.Text = spellItems(attr.Floats(), func(f float32) string { return strconv.FormatFloat(float64(f), 'g', -1, 32) })
	case graph.AttrBool:
		row.Text = spellItems(attr.Bools(), strconv.FormatBool)
	case graph.AttrDType:
		row.Text = spellItems(attr.DTypes(), tensor.DType.String)
	case graph.AttrShape:
		row.Text = spellItems(attr.Shapes(), tensor.Shape.String)
	case graph.AttrPlaceholder:
		row.Text = "$" + attr.Placeholder()
	case graph.AttrTensor:
		row.Text = spellItems(attr.Constants(), func(c graph.Constant) string { return c.DType.String() + " " + c.Shape.String() })
		if !isList {
			row.Values = firstValues(attr.Constant())
		}
	case graph.AttrFunc:
		for _, ref := range attr.Funcs() {
			if ref.Name != "" && len(row.Functions) < maxListItems {
				row.Functions = append(row.Functions, ref.Name)
			}
		}
		return row
	case graph.AttrNone:
	}
	if isList {
		row.Text = "[" + row.Text + "]"
	}
	return row
}

func spellItems[T any](items []T, spell func(T) string) string {
	var spelled []string
	for _, item := range items[:min(len(items), maxListItems)] {
		spelled = append(spelled, spell(item))
	}
	if len(items) > maxListItems {
		spelled = append(spelled, "… "+plain.Number(len(items)-maxListItems)+" more")
	}
	return strings.Join(spelled, ", ")
}

// shorten keeps what is spelled already, unless it is as long as a vocabulary.
func shorten(text string) string {
	const maxBytes = 20_000
	if len(text) > maxBytes {
		return strings.ToValidUTF8(text[:maxBytes], "") + "… (" + plain.Count(len(text), "byte") + ")"
	}
	return text
}

func quote(text string) string {
	if len(text) > maxTextBytes {
		return strconv.Quote(text[:maxTextBytes]) + "… (" + plain.Count(len(text), "byte") + ")"
	}
	return strconv.Quote(text)
}

func firstValues(constant graph.Constant) string {
	const count = 16
	values, err := constant.Tensor()
	var head []tensor.Value
	if err == nil {
		head, err = values.Values(0, count, maxTextBytes)
	}
	if err != nil {
		return err.Error()
	}
	text := spellItems(head, tensor.Value.String)
	if values.Len() > count {
		text += ", … " + plain.Number(values.Len()-count) + " more"
	}
	return text
}
