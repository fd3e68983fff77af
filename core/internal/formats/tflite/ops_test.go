package tflite

import (
	"testing"

	"github.com/tfloupe/tfloupe/core/graph"
)

func TestEveryBuiltinIsExplained(t *testing.T) {
	for _, op := range enumBuiltinOperator {
		if d := describe(opCode{op: op}); d.isStock && d.Explanation == "" && graph.TensorFlow.Explain(d.Like) == "" {
			t.Errorf("%s, which is like %q, has no sentence", op, d.Like)
		}
	}
}
