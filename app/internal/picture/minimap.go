package picture

// Minimap draws the whole picture in a few pixels, with its hits and selection. A long, thin picture
// is stretched to fill them, since it would otherwise be a line.
func (p *Picture) Minimap(width, height, selected int, palette Palette) string {
	w := &pen{Shot: Shot{Area: Rect{0, 0, width, height}, Zoom: 1, Palette: palette}}
	w.begin()
	m := p.MapTo(width, height)
	shrink := func(r Rect, least int) Rect {
		x, y := m.ToMap(float64(r.X), float64(r.Y))
		return Rect{int(x), int(y), max(int(float64(r.Width)*m.scaleX), least), max(int(float64(r.Height)*m.scaleY), least)}
	}
	// Many shapes fall on the same pixels, and one of each is enough.
	layer := func(fill, stroke string, rects []Rect) {
		drawn := map[Rect]bool{}
		w.WriteString("<path")
		w.paint(fill, stroke)
		w.WriteString(` d="`)
		for _, r := range rects {
			if !drawn[r] {
				drawn[r] = true
				w.command('M', r.X, r.Y, r.X+r.Width, r.Y, r.X+r.Width, r.Y+r.Height, r.X, r.Y+r.Height)
				w.WriteByte('z')
			}
		}
		w.WriteString(`"/>`)
	}
	var lines []Rect
	for i := range p.Edges {
		for piece := range p.Edges[i].Pieces {
			lines = append(lines, shrink(piece, 0))
		}
	}
	byColor := map[string][]Rect{}
	for i := range p.Boxes {
		color, least := p.Boxes[i].mapColor(i == selected)
		byColor[color] = append(byColor[color], shrink(p.Boxes[i].Rect, least))
	}
	layer("hover", "", byColor["hover"])
	w.WriteString(`<g opacity=".45">`)
	layer("", "edge", lines)
	w.WriteString("</g>")
	for _, color := range []string{"edge", "text", "warning", "accent"} {
		layer(color, "", byColor[color])
	}
	w.WriteString(svgEnd)
	return w.String()
}

// mapColor is the box's color in the minimap, and its least size there.
func (b *Box) mapColor(selected bool) (color string, least int) {
	switch {
	case b.Kind == Open:
		return "hover", 1
	case selected:
		return "accent", 3
	case b.hasHit() || b.Change != Unchanged:
		return "warning", 2
	case b.Traced:
		return "accent", 1
	case b.Kind == Input || b.Kind == Output:
		return "text", 2
	}
	return "edge", 1
}

// A Mapping relates the picture to its minimap.
type Mapping struct{ scaleX, scaleY, left, top float64 }

// MapTo centers the picture in a minimap of the given size.
func (p *Picture) MapTo(width, height int) Mapping {
	const margin, largest, shortestSide = 6, 0.25, 0.5
	w, h := float64(max(p.Width, 1)), float64(max(p.Height, 1))
	fitX, fitY := float64(width-2*margin)/w, float64(height-2*margin)/h
	scale := min(fitX, fitY, largest)
	m := Mapping{scaleX: min(max(scale, fitX*shortestSide), largest), scaleY: min(max(scale, fitY*shortestSide), largest)}
	m.left, m.top = (float64(width)-w*m.scaleX)/2, (float64(height)-h*m.scaleY)/2
	return m
}

// ToMap finds a point of the picture in the minimap.
func (m Mapping) ToMap(x, y float64) (mapX, mapY float64) {
	return m.left + x*m.scaleX, m.top + y*m.scaleY
}

// ToPicture finds a point of the minimap in the picture.
func (m Mapping) ToPicture(mapX, mapY float64) (x, y float64) {
	return (mapX - m.left) / m.scaleX, (mapY - m.top) / m.scaleY
}
