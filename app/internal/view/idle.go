package view

import "slices"

// IsBusy reports whether a view that has rendered so far waits for an answer, leaving out the
// questions with these names. Work that can wait uses it to let the open tab go first.
func (p *Page) IsBusy(except ...string) bool {
	return slices.ContainsFunc(p.asked, func(a *ask) bool { return a.wanted != a.answered && !slices.Contains(except, a.name) })
}
