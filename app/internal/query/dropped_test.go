package query

import (
	"testing"

	"github.com/tfloupe/tfloupe/core"
)

func TestWhichDropsJoinTheOpenModel(t *testing.T) {
	const first, second = "variables.data-00000-of-00002", "variables.data-00001-of-00002"
	lacksShard := Summary{Format: core.SavedModel, HasKeys: true, MissingShards: []string{second}}
	lacksAll := Summary{Format: core.SavedModel}
	meta := Summary{Format: core.MetaGraph, Path: "run/c-1.meta"}
	for _, test := range []struct {
		model *Summary
		paths []string
		joins bool
	}{
		{&lacksShard, []string{second}, true},
		{&lacksShard, []string{first, second}, true},
		{&lacksShard, []string{first}, false},
		{&lacksShard, []string{"variables.index", first, second}, false},
		{&lacksShard, []string{"other/" + second}, false},
		{&lacksAll, []string{"variables/variables.index", "variables/" + first, "variables/.DS_Store"}, true},
		{&lacksAll, []string{"saved_model.pb", "variables.index"}, false},
		{&meta, []string{"c-1.index", "c-1.data-00000-of-00001"}, true},
		{&meta, []string{"c-2.index"}, false},
		{&meta, nil, false},
	} {
		if test.model.IsCompletedBy(test.paths) != test.joins {
			t.Errorf("%q: want %t", test.paths, test.joins)
		}
	}
}
