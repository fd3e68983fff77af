package values

import (
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
)

// A jump is the tensor whose first NaN or infinity another tab has asked to see.
type jump struct{ to query.Ref }

// ShowNonFinite selects a tensor, with the cursor on its first NaN or infinity.
func ShowNonFinite(p *view.Page, ref query.Ref) {
	view.Local[jump](p).to = ref
	p.Go(p.Route().Tab("checkpoint").Select(ref))
}

func (v *viewer) followJump(p *view.Page) {
	if wanted := view.Local[jump](p); wanted.to == v.info.Ref && v.nonFinite.Any() {
		*wanted = jump{}
		v.goTo(v.nonFinite.First)
		Focus(p)
	}
}
