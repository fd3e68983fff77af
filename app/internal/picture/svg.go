package picture

import (
	"html"
	"strconv"
	"strings"
)

// A Palette gives the color for each name in Colors.
type Palette map[string]string

// Colors names what a Palette holds, as the stylesheet does.
var Colors = []string{
	"bg", "panel", "hover", "selected", "hit", "line", "edge", "text", "muted", "accent", "warning", "ok", "error",
	"op-other", "op-linear", "op-activation", "op-normalization", "op-reduction", "op-arithmetic", "op-control", "op-input",
}

// A Shot says what part of a picture to draw, and how.
type Shot struct {
	Area     Rect
	Zoom     float64
	Selected int // a box, or None
	Palette  Palette
	Opaque   bool // with a background, as a file needs
}

// The zooms below which details are too small to read, and are left out.
const (
	labelZoom = 0.6
	chipZoom  = 0.45
	textZoom  = 0.28
)

const (
	sansFamily = "system-ui,sans-serif"
	monoFamily = "ui-monospace,'SF Mono','JetBrains Mono','Cascadia Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace"
)

const svgEnd = "</g></svg>"

// A pen writes SVG. It uses attributes and no styles, so that the result works in any editor.
type pen struct {
	strings.Builder
	Shot
}

// SVG draws what lies in the shot's area.
func (p *Picture) SVG(shot Shot) string {
	w := &pen{Shot: shot}
	w.begin()
	var seen []int
	for i := range p.Boxes {
		if b := &p.Boxes[i]; b.reach().Overlaps(w.Area) {
			if seen = append(seen, i); b.Kind == Open {
				w.frame(b, p.depth(i), i == w.Selected)
			}
		}
	}
	w.edges(p)
	for _, i := range seen {
		w.box(&p.Boxes[i], i == w.Selected)
	}
	w.WriteString(svgEnd)
	return w.String()
}

func (p *Picture) depth(box int) (depth int) {
	for ; p.Boxes[box].Parent != None; box = p.Boxes[box].Parent {
		depth++
	}
	return depth
}

// reach is the area of the box and its labels.
func (b *Box) reach() Rect {
	r := Rect{b.X, b.Y, b.Width, b.Height + LabelHeight}
	for _, label := range b.Labels {
		r.Width = max(r.Width, label.X+SmallFont.Width(label.Text))
	}
	return r
}

func (w *pen) begin() {
	a := w.Area
	w.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" fill="none" font-family="` + sansFamily + `" viewBox="`)
	w.numbers(a.X, a.Y, a.Width, a.Height)
	w.WriteByte('"')
	w.decimal("width", float64(a.Width)*w.Zoom)
	w.decimal("height", float64(a.Height)*w.Zoom)
	w.decimal("stroke-width", w.hairline())
	w.WriteByte('>')
	if w.Opaque {
		w.rect(a, 0, "bg", "")
	}
	w.WriteString(`<g transform="translate(.5 .5)">`) // so that a line fills one row of pixels
}

// hairline is the width of a line, which stays visible however far out the view is.
func (w *pen) hairline() float64 { return max(1, 0.5/w.Zoom) }

func (w *pen) numbers(numbers ...int) {
	var digits [20]byte
	for i, n := range numbers {
		if i > 0 {
			w.WriteByte(' ')
		}
		w.Write(strconv.AppendInt(digits[:0], int64(n), 10))
	}
}

func (w *pen) attribute(name, value string) {
	for _, part := range [...]string{" ", name, `="`, value, `"`} {
		w.WriteString(part)
	}
}

func (w *pen) integer(name string, n int) { w.attribute(name, strconv.Itoa(n)) }

func (w *pen) decimal(name string, x float64) { w.attribute(name, strconv.FormatFloat(x, 'f', 2, 64)) }

// paint sets a fill and a stroke by their names in the palette; "" is none. An accent is drawn bold.
func (w *pen) paint(fill, stroke string) {
	if fill != "" {
		w.attribute("fill", w.Palette[fill])
	}
	if stroke != "" {
		w.attribute("stroke", w.Palette[stroke])
	}
	if stroke == "accent" {
		w.decimal("stroke-width", 2*w.hairline())
	}
}

func (w *pen) rect(r Rect, radius int, fill, stroke string) {
	w.WriteString("<rect")
	w.integer("x", r.X)
	w.integer("y", r.Y)
	w.integer("width", r.Width)
	w.integer("height", r.Height)
	w.integer("rx", radius)
	w.paint(fill, stroke)
	w.WriteString("/>")
}

// text writes a line that is centered on middleY. The anchor is "start", "middle" or "end".
func (w *pen) text(x, middleY int, anchor string, font Font, color, text string) {
	if text == "" {
		return
	}
	w.WriteString("<text")
	w.integer("x", x)
	w.integer("y", middleY+4)
	w.integer("font-size", int(font.size))
	if anchor != "start" {
		w.attribute("text-anchor", anchor)
	}
	if font.monospaced {
		w.attribute("font-family", monoFamily)
	}
	if font.bold {
		w.attribute("font-weight", "600")
	}
	w.paint(color, "")
	w.WriteString(">" + html.EscapeString(text) + "</text>")
}
