package viewtest

// Props renders until every answer is in, and returns what the widget with that id gets, or nil.
func (p *Page) Props(id string) any {
	p.t.Helper()
	p.Markup("main")
	return p.frame.Props[id]
}
