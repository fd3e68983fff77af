package diff

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
)

// A LoadSummary says whether the release of Keras that wrote A would load the weights of B into it.
type LoadSummary struct {
	OK       *bool    `json:"ok"` // nil if that depends on code that A does not hold
	Problems []string `json:"problems"`
}

func (d *Diff) loadSummary() *LoadSummary {
	if d.loading == nil {
		return nil
	}
	summary := &LoadSummary{Problems: append([]string{}, d.loading.Problems...)}
	if d.loading.IsKnown {
		summary.OK = new(len(summary.Problems) == 0)
	}
	return summary
}

func (d *Diff) verdictOfLoading() Verdict {
	const shown = 3
	switch {
	case d.loading == nil:
		return Verdict{}
	case !d.loading.IsKnown:
		return Verdict{Warning, "Whether A loads the weights of B cannot be told", "A has layers whose weights only their own code knows."}
	case len(d.loading.Problems) == 0:
		return Verdict{Same, "The weights of B load into A with load_weights", d.loading.Rule}
	}
	problems := d.loading.Problems
	detail := strings.Join(problems[:min(shown, len(problems))], " ")
	if more := len(problems) - shown; more > 0 {
		detail += " The JSON lists " + plain.Count(more, "more reason") + "."
	}
	return Verdict{Error, "The weights of B will not load into A with load_weights", detail}
}
