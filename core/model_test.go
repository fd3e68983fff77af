package core_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
)

func TestWrongNamesAreErrors(t *testing.T) {
	for _, path := range []string{"keras_mlp/model", "frozen_graph/frozen.pb", "manager_adam/model", "format_v1/model"} {
		model, err := core.Open(os.DirFS("../test/fixtures/corpus/generated"), path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := model.Node("nowhere"); err == nil || !strings.Contains(err.Error(), `"nowhere"`) {
			t.Errorf("%s: Node gave %v", path, err)
		}
		if _, err := model.Tensor("nowhere"); err == nil {
			t.Errorf("%s: Tensor found a key that is not there", path)
		}
		if _, err := model.Tagged([]string{"nowhere"}); err == nil {
			t.Errorf("%s: Tagged found tags that are not there", path)
		}
		for _, object := range []int{-1, 0, 1 << 30} {
			if key, err := model.VariableKey(object); err == nil {
				t.Errorf("%s: object %d has the key %q", path, object, key)
			}
		}
		if err := model.Close(); err != nil {
			t.Error(err)
		}
	}
}
