package check

import (
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/core/ops"
)

func TestEffectsNameRealOpsAndPaths(t *testing.T) {
	for op, e := range effects {
		def := ops.Lookup(op)
		if def == nil {
			t.Errorf("no release has %s", op)
			continue
		}
		for _, name := range e.paths {
			if def.Attr(name) == nil && !slices.ContainsFunc(def.Inputs, func(arg ops.Arg) bool { return arg.Name == name }) {
				t.Errorf("%s has no input or attribute %s", op, name)
			}
		}
	}
}
