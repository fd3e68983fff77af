package picture

import (
	"math"
	"slices"
)

// A Camera is a window onto a picture. Screen coordinates count from the window's top left corner.
type Camera struct {
	X, Y          float64 // the point of the picture in that corner
	Zoom          float64
	Width, Height float64 // on screen
	Covered       float64 // how much of its left side is hidden by something else
	Overlays      Overlays
}

const (
	maxZoom      = 3
	screenMargin = 16
)

// ToPicture finds the point of the picture that lies under a point of the screen.
func (c *Camera) ToPicture(screenX, screenY float64) (x, y int) {
	return int(math.Round(c.X + screenX/c.Zoom)), int(math.Round(c.Y + screenY/c.Zoom))
}

// ToScreen finds a point of the picture on screen.
func (c *Camera) ToScreen(x, y int) (screenX, screenY float64) {
	return (float64(x) - c.X) * c.Zoom, (float64(y) - c.Y) * c.Zoom
}

// Area is the part of the picture that is on screen.
func (c *Camera) Area() Rect {
	x, y := c.ToPicture(0, 0)
	return Rect{x, y, int(c.Width / c.Zoom), int(c.Height / c.Zoom)}
}

// Pan moves the picture by a distance on screen.
func (c *Camera) Pan(right, down float64) { c.X, c.Y = c.X-right/c.Zoom, c.Y-down/c.Zoom }

// ZoomTo changes the zoom, as far as is useful for p, while one point of the screen stays still.
func (c *Camera) ZoomTo(p *Picture, zoom, screenX, screenY float64) {
	c.Pan(-screenX, -screenY)
	c.Zoom = min(max(zoom, min(c.fitting(p.Bounds()), textZoom, c.Zoom)), maxZoom)
	c.Pan(screenX, screenY)
}

func (c *Camera) screen() Rect { return Rect{0, 0, int(c.Width), int(c.Height)} }

// fitting is the zoom at which r just fits, or 1 if there is room to spare.
func (c *Camera) fitting(r Rect) float64 { return fitting(r, c.screen()) }

func fitting(r, room Rect) float64 {
	side := func(length int) float64 { return float64(max(length-2*screenMargin, 1)) }
	return min(side(room.Width)/float64(r.Width), side(room.Height)/float64(r.Height), 1)
}

// Center puts a point of the picture in the middle of the screen.
func (c *Camera) Center(x, y float64) { c.X, c.Y = x-c.Width/2/c.Zoom, y-c.Height/2/c.Zoom }

// Fit shows all of r in the middle, between the overlays if they would hide a box of p there.
func (c *Camera) Fit(p *Picture, r Rect) { c.fit(p, r, false) }

func (c *Camera) fit(p *Picture, r Rect, atTop bool) {
	for _, room := range []Rect{c.screen(), c.roomFor(r)} {
		c.Zoom = fitting(r, room)
		c.X = float64(r.X) + (float64(r.Width)-float64(2*room.X+room.Width)/c.Zoom)/2
		c.Y = float64(r.Y) + (float64(r.Height)-float64(2*room.Y+room.Height)/c.Zoom)/2
		if atTop {
			c.Y = float64(r.Y) - float64(room.Y+screenMargin)/c.Zoom
		}
		if !slices.ContainsFunc(p.Boxes, func(b Box) bool { return r.Contains(b.Rect) && c.overlayOn(b.Heading()) != Rect{} }) {
			return
		}
	}
}

// Begin shows all of p if it can be read that way, and else its start. Either lies at the top,
// which leaves the room below for scopes to open in.
func (c *Camera) Begin(p *Picture) {
	const smallestForStart = 0.75
	if c.fit(p, p.Bounds(), true); c.Zoom >= labelZoom {
		return
	}
	c.Zoom = max(c.fitting(Rect{Width: p.Width}), smallestForStart)
	start, margin := p.Boxes[p.Start()], screenMargin/c.Zoom
	c.Center(float64(start.X+start.Width/2), 0)
	atLeft, atRight := -margin, float64(p.Width)+margin-c.Width/c.Zoom
	c.X, c.Y = min(max(c.X, min(atLeft, atRight)), max(atLeft, atRight)), float64(start.Y)-margin
	for i := range p.Boxes {
		if p.Boxes[i].Y == start.Y {
			c.uncover(p.Boxes[i].Heading())
		}
	}
}

// Show makes r readable. If it is near, the picture moves just far enough; else r comes to the middle.
func (c *Camera) Show(r Rect) {
	defer c.uncover(r)
	area, covered := c.Area(), int(c.Covered/c.Zoom)
	area.X, area.Width = area.X+covered, area.Width-covered
	if c.Zoom < chipZoom || !area.Grow(min(area.Width, area.Height)/4).Overlaps(r) {
		if c.Zoom < labelZoom {
			c.Zoom = 1
		}
		c.Center(float64(r.X+r.Width/2), float64(r.Y+r.Height/2))
		c.Pan(c.Covered/2, 0)
		return
	}
	if !area.Contains(r) {
		r = r.Grow(3 * screenMargin)
		c.X = float64(min(max(area.X, r.X+r.Width-area.Width), r.X+2*screenMargin) - covered)
		c.Y = float64(min(max(area.Y, r.Y+r.Height-area.Height), r.Y))
	}
}

// Follow keeps a box's top left corner still on screen as it changes from one picture to the next.
func (c *Camera) Follow(before, after *Box) {
	c.X += float64(after.X - before.X)
	c.Y += float64(after.Y - before.Y)
}

// Confine keeps some of p on screen, so that it cannot get lost.
func (c *Camera) Confine(p *Picture) {
	const kept = 48
	c.X = min(max(c.X, (kept-c.Width)/c.Zoom), float64(p.Width)-kept/c.Zoom)
	c.Y = min(max(c.Y, (kept-c.Height)/c.Zoom), float64(p.Height)-kept/c.Zoom)
}
