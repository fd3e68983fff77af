package picture

// Overlays are the parts of the screen that lie over the picture, each in a corner. One that is not there is empty.
type Overlays [3]Rect

// overlayOn is the overlay that hides some of r, or the zero Rect.
func (c *Camera) overlayOn(r Rect) Rect {
	x, y := c.ToScreen(r.X, r.Y)
	shown := Rect{int(x), int(y), int(float64(r.Width) * c.Zoom), int(float64(r.Height) * c.Zoom)}
	for _, overlay := range c.Overlays {
		if overlay.Width > 0 && overlay.Overlaps(shown) {
			return overlay
		}
	}
	return Rect{}
}

// uncover moves the picture up or down until r is clear of an overlay.
func (c *Camera) uncover(r Rect) {
	switch overlay := c.overlayOn(r); {
	case overlay == Rect{}:
	case 2*overlay.Y+overlay.Height < int(c.Height):
		c.Y = float64(r.Y) - float64(overlay.Y+overlay.Height+screenMargin)/c.Zoom
	default:
		c.Y = float64(r.Y+r.Height) - float64(overlay.Y-screenMargin)/c.Zoom
	}
}

// roomFor is the row or the column of the screen between the overlays, whichever shows r larger.
func (c *Camera) roomFor(r Rect) Rect {
	screen := c.screen()
	left, top, right, bottom := 0, 0, screen.Width, screen.Height
	for _, overlay := range c.Overlays {
		if overlay.Width == 0 {
			continue
		}
		if 2*overlay.X+overlay.Width < screen.Width {
			left = max(left, overlay.X+overlay.Width)
		} else {
			right = min(right, overlay.X)
		}
		if 2*overlay.Y+overlay.Height < screen.Height {
			top = max(top, overlay.Y+overlay.Height)
		} else {
			bottom = min(bottom, overlay.Y)
		}
	}
	row, column := Rect{0, top, screen.Width, bottom - top}, Rect{left, 0, right - left, screen.Height}
	if fitting(r, column) > fitting(r, row) {
		return column
	}
	return row
}
