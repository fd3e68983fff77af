package xla

import (
	"path"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
	"github.com/tfloupe/tfloupe/core/ops"
)

// A step is an op with the parts of its name. The first two are empty or end in a slash.
type step struct {
	*vhlo.Op
	scope, group, name string
}

// idioms are the functions that JAX spells out without a scope, each with the names of its steps.
var idioms = [...]struct{ name, steps string }{
	{"softmax", "reduce_max maximum subtract exponential reduce_sum divide"},
	{"softmax", "reduce_max subtract exponential reduce_sum divide"},
	{"gelu", "integer_pow integer_pow multiply add multiply tanh add multiply multiply"},
}

// fewestInExpression is how many ops one expression must have made to be drawn as one box.
const fewestInExpression = 4

// group gives a scope to each idiom, and to the arithmetic that one expression of the source made between layers.
func group(steps []step) {
	taken := inline.Names{}
	mark := func(run []step, name string) {
		name = taken.Take(run[0].scope + name)[len(run[0].scope):] + "/"
		for i := range run {
			run[i].group = name
		}
	}
	for first := range steps {
		for _, idiom := range idioms {
			if length := idiomAt(steps[first:], idiom.steps); length > 0 {
				mark(steps[first:first+length], idiom.name)
			}
		}
	}
	firstSource, isMixed := map[string]vhlo.Source{}, map[string]bool{}
	for _, step := range steps {
		if source, isSeen := firstSource[step.scope]; !isSeen {
			firstSource[step.scope] = step.Source
		} else if source != step.Source {
			isMixed[step.scope] = true
		}
	}
	for first, end := 0, 0; first < len(steps); first = end {
		source, isLoose := steps[first].Source, isMixed[steps[first].scope]
		for end = first; end < len(steps) && steps[end].Source == source; end++ {
			meaning, _ := meaningOf(steps[end].Name)
			isLoose = isLoose && steps[end].scope == steps[first].scope && steps[end].group == "" && meaning.Category != ops.Linear && meaning.Category != ops.Control
		}
		if isLoose && source.File != "" && end-first >= fewestInExpression {
			file := path.Base(strings.ReplaceAll(source.File[max(0, len(source.File)-maxName):], `\`, "/"))
			mark(steps[first:end], file+" line "+strconv.FormatUint(source.Line, 10))
		}
	}
}

// idiomAt is how many steps at the start spell out an idiom, or 0.
func idiomAt(steps []step, wanted string) int {
	for i := range steps {
		name, rest, _ := strings.Cut(wanted, " ")
		switch step := &steps[i]; {
		case step.scope != steps[0].scope || step.group != "":
			return 0
		case step.name == name && rest == "":
			return i + 1
		case step.name == name:
			wanted = rest
		case i == 0 || !onlyPrepares(step.Op):
			return 0
		}
	}
	return 0
}
