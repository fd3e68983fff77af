package graph

// Needed marks the nodes that some tensors depend on, by data or by control.
//
// Deprecated: use Graph.Reach.
func (b *Body) Needed(tensors []string, stopsAt func(node int) bool) []bool {
	return b.needed(tensors, stopsAt)
}
