package picture

import "slices"

const cornerRadius = 4

// frame draws an open scope, beneath the edges. Nested ones alternate in shade.
func (w *pen) frame(b *Box, depth int, selected bool) {
	stroke := "edge"
	if selected {
		stroke = "accent"
	}
	w.rect(b.Rect, cornerRadius+2, [...]string{"panel", "bg"}[depth%2], stroke)
}

func (w *pen) box(b *Box, selected bool) {
	w.WriteString("<g")
	w.integer("data-box", b.ID)
	w.WriteByte('>')
	if b.Kind == Input || b.Kind == Output {
		w.port(b, selected)
	} else {
		w.card(b, selected)
	}
	w.change(b)
	if w.Zoom >= labelZoom {
		for _, label := range b.Labels {
			w.text(b.X+label.X, b.Y+b.Height+LabelHeight/2+3, "start", SmallFont, "muted", label.Text)
		}
	}
	w.WriteString("</g>")
}

func (w *pen) port(b *Box, selected bool) {
	fill, ink := "text", "bg"
	if b.Hit {
		fill, ink = "hit", "text"
	} else if b.Traced {
		fill = "accent"
	}
	if selected {
		w.rect(b.Grow(3), RowHeight/2+3, "", "accent")
	}
	w.rect(b.Rect, RowHeight/2, fill, "")
	if w.Zoom >= textZoom {
		x := b.X + (b.Width+NoteFont.Width(b.Note)-NameFont.Width(b.Title))/2
		w.text(x-4, b.Y+RowHeight/2, "end", NoteFont, ink, b.Note)
		w.text(x+2, b.Y+RowHeight/2, "start", Font{size: 12, monospaced: true, bold: true}, ink, b.Title)
	}
}

// card draws an op or a closed scope, and the heading of an open one.
func (w *pen) card(b *Box, selected bool) {
	if b.Kind != Open {
		fill, stroke := b.colors(selected)
		if b.Kind == Closed && w.Zoom >= textZoom {
			w.rect(Rect{b.X + 3, b.Y + 3, b.Width - 6, b.Height}, cornerRadius, "bg", "edge")
		}
		mark := "op-" + b.Category.String()
		if w.Zoom < textZoom && b.hasHit() {
			fill, stroke = "hit", "warning"
		} else if w.Zoom < textZoom && fill == "bg" && !b.Traced && b.Shade == 0 {
			fill, stroke = mark, ""
		}
		w.rect(b.Rect, cornerRadius, fill, stroke)
		w.shade(b)
		if w.Zoom >= textZoom {
			w.rect(Rect{b.X + 5, b.Y + 6, 3, b.Height - 12}, 1, mark, "")
		}
	}
	if w.Zoom < textZoom {
		return
	}
	middleY, noteEnd := b.Y+RowHeight/2, b.X+b.Width-Padding
	if b.IsScope() {
		w.chevron(b.X+ScopeIndent-10, middleY, b.Kind == Open)
		w.text(b.X+ScopeIndent, middleY, "start", NameFont, "text", b.Title)
		if len(b.Chips) > 0 {
			noteEnd = b.X + b.Chips[0].X - 6
		}
	} else {
		w.text(b.X+OpIndent, middleY, "start", TitleFont, "text", b.Title)
	}
	w.text(noteEnd, middleY, "end", NoteFont, "muted", b.Note)
	for _, chip := range b.Chips {
		if w.Zoom >= chipZoom || chip.Hit {
			w.chip(b.chipRect(chip), chip)
		}
	}
}

// shade tints a box, lightly enough for its text unless that is too small to be drawn.
func (w *pen) shade(b *Box) {
	if b.Shade == 0 {
		return
	}
	strongest := 0.3
	if w.Zoom < textZoom {
		strongest = 1
	}
	w.WriteString("<g")
	w.decimal("opacity", strongest*float64(b.Shade-1)/(FullShade-1))
	w.WriteByte('>')
	w.rect(b.Rect, cornerRadius, "op-activation", "")
	w.WriteString("</g>")
	if w.Zoom >= chipZoom {
		w.text(b.X+2, b.Y-7, "start", SmallFont, "op-activation", b.Figure)
	}
}

// change outlines a box and signs it, so that its color is not needed to tell what happened.
func (w *pen) change(b *Box) {
	if b.Change == Unchanged {
		return
	}
	color, sign := [...]string{Added: "ok", Removed: "error", Changed: "warning"}[b.Change], [...]string{Added: "+ ", Removed: "− ", Changed: "~ "}[b.Change]
	w.WriteString("<g")
	if w.decimal("stroke-width", 2*w.hairline()); b.Change == Removed {
		w.attribute("stroke-dasharray", "6 4")
	}
	w.WriteByte('>')
	if w.Zoom < textZoom {
		w.rect(b.Grow(3), cornerRadius, color, color)
	} else {
		w.rect(b.Grow(3), cornerRadius+3, "", color)
		tag := Rect{b.X - 3, b.Y - ChipHeight + 6, SmallFont.Width(sign+b.Figure) + 2*ChipPadding, ChipHeight}
		w.rect(tag, cornerRadius, color, "")
		w.text(tag.X+ChipPadding, tag.Y+ChipHeight/2, "start", SmallFont, "bg", sign+b.Figure)
	}
	w.WriteString("</g>")
}

func (b *Box) hasHit() bool {
	return b.Hit || slices.ContainsFunc(b.Chips, func(c Chip) bool { return c.Hit })
}

func (b *Box) colors(selected bool) (fill, stroke string) {
	switch {
	case selected && b.Hit:
		return "hit", "accent"
	case selected:
		return "selected", "accent"
	case b.Hit:
		return "hit", "warning"
	case b.Traced:
		return "bg", "accent"
	}
	return "bg", "edge"
}

func (w *pen) chevron(x, y int, open bool) {
	w.WriteString(`<path stroke-width="1.3" d="M`)
	if open {
		w.numbers(x-6, y-2, x-2, y+2, x+2, y-2)
	} else {
		w.numbers(x-2, y-4, x+2, y, x-2, y+4)
	}
	w.WriteByte('"')
	w.paint("", "muted")
	w.WriteString("/>")
}

func (w *pen) chip(r Rect, chip Chip) {
	fill, stroke, ink := "", "line", "muted"
	switch {
	case chip.Hit:
		fill, stroke, ink = "hit", "warning", "text"
	case chip.Kind == Weight:
		fill, stroke, ink = "hover", "", "text"
	case chip.Kind == Missing:
		stroke, ink = "error", "error"
	case chip.Kind == Body:
		fill, stroke, ink = "selected", "", "accent"
	}
	w.rect(r, ChipHeight/2, fill, stroke)
	w.text(r.X+r.Width/2, r.Y+ChipHeight/2, "middle", SmallFont, ink, chip.Text)
}
