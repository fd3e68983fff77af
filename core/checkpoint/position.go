package checkpoint

// InWhole is the position in the entry of one of a part's elements, both in row-major order.
func (e *Entry) InWhole(part *Part, element int64) int64 {
	if part.Start == nil {
		return element
	}
	p := piece{start: part.Start}
	p.Shape = part.Shape
	return p.inWhole(element, e.Shape)
}
