package checkpoint_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/checkpoint"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func open(t *testing.T, name string) *viewtest.Page {
	return viewtest.Open(t, "corpus/generated/"+name).Visit("#tab=checkpoint")
}

func lacks(t *testing.T, p *viewtest.Page, phrase string) {
	t.Helper()
	if text := p.Text("main"); strings.Contains(text, phrase) {
		t.Errorf("%q is shown:\n%s", phrase, text)
	}
}

func TestTheTreeStartsWithTheSecondCopyFolded(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.Expect("main", "stem/ 2 tensors Weights 448 bias _all_variables/1 float32 [4] Weight 16", "Weight, not trained 16",
		"kernel _all_variables/0 float32 [3, 3, 3, 4] Weight 432 (second copy)/ 10 tensors Second copy 5,812 _CHECKPOINTABLE_OBJECT_GRAPH string [] Object graph 2,226")
	p.Expect("status", "21 keys in 1 shard, 13.5 KiB", "Checksums match, no NaN")

	p.Send("main", `id="keys"`, "click", view.Event{Item: "0"})
	lacks(t, p, "moving_mean")
	p.Visit("#tab=checkpoint&kind=key&name=variables/8/.ATTRIBUTES/VARIABLE_VALUE")
	p.Expect("main", "kernel variables/8 float32 [256, 5] Second copy 5,120")
}

func TestFilterRoleAndOrder(t *testing.T) {
	p := open(t, "tf28_keras_trained/model")
	p.Send("main", ">Flat", "click", view.Event{})
	p.Send("main", "Filter keys", "input", view.Event{Value: "ADAM kernel/"})
	p.Expect("status", "4 of 22 keys, 448 B")
	p.Send("main", "Filter keys", "input", view.Event{})
	p.Send("main", `aria-label="Role"`, "change", view.Event{Value: "3"})
	p.Send("main", ">Bytes", "click", view.Event{})
	p.Expect("main", "Bytes Size hidden/kernel layer_with_weights-0/kernel float32 [4, 8] Weight 128 scores/kernel")
	p.Expect("status", "4 of 22 keys, 268 B")
}

func TestEveryKeyIsInTheTreeOnce(t *testing.T) {
	for _, name := range []string{"odd_names/model", "manager_adam/model", "many_keys/model", "dtypes/model/ckpt.index"} {
		p := open(t, name)
		params := query.KeysParams{Folds: map[query.Ref]bool{}, Window: query.Window{Count: 1 << 20}}
		var keys map[query.Ref]int
		for opened := -1; opened != len(params.Folds); {
			opened, keys = len(params.Folds), map[query.Ref]int{}
			list, err := query.Keys.Answer(t.Context(), p.Scope(), params)
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range list.Rows.Rows {
				if row.Tensors > 0 {
					params.Folds[row.Ref] = true
				} else {
					keys[row.Ref]++
				}
			}
		}
		for _, entry := range p.Scope().Model.Checkpoint.Entries {
			if count := keys[query.KeyRef(entry.Key)]; count != 1 {
				t.Errorf("%s lists %q %d times", name, entry.Key, count)
			}
		}
	}
}

func TestTroubleShowsInTheList(t *testing.T) {
	p := open(t, "non_finite/model")
	p.Expect("main", "all_nan 64 NaN", "late 1 NaN, 2 infinite")
	p.Expect("status", "65 NaN, 2 infinite in 2 tensors")

	p = viewtest.Open(t, "trouble/generated/mixed_steps/model").Visit("#tab=checkpoint")
	p.Send("main", `id="keys"`, "click", view.Event{Item: "1"})
	p.Expect("main", "global_step Wrong checksum", "linear/ 4 damaged")

	p = viewtest.Open(t, "trouble/generated/damaged_shards/gap").Visit("#tab=checkpoint")
	p.Expect("main", "add ckpt.data-00001-of-00003 to see all their values", "layer_1/kernel Shard missing")
	p.Expect("status", "2 tensors without data")
}

func TestAGraphListsItsConstants(t *testing.T) {
	open(t, "frozen_graph/frozen.pb").Expect("main", "these are the graph’s constants", "frozen into the graph", "float32")
	open(t, "frozen_graph/frozen.pb").Visit("#").Expect("main", "in constants")
}

func TestTheOverviewCountsParametersOnce(t *testing.T) {
	open(t, "keras_cnn/model").Visit("#").Expect("main", "Parameters 1,453 stored twice", "Weights 5.7 KiB 6.8% Second copy of the weights 5.7 KiB 6.8%")
}

func TestExportsFollowTheFilter(t *testing.T) {
	p := open(t, "dtypes/model/ckpt.index")
	p.Send("main", "Filter keys", "input", view.Event{Value: "float16"})
	p.Expect("main", "3 tensors as .npz bfloat16 is written as float32")
	p.Send("main", "as .npz", "click", view.Event{})
	p.Send("main", "as .csv", "click", view.Event{})
	p.Text("main")
	npz := p.Saved[p.Model.Name+".npz"]
	if archive, err := zip.NewReader(bytes.NewReader(npz), int64(len(npz))); err != nil || len(archive.File) != 3 {
		t.Error(archive, err)
	}
	if table := string(p.Saved[p.Model.Name+"-keys.csv"]); strings.Count(table, "\n") != 4 || !strings.Contains(table, "\nbfloat16,,bfloat16,[9],9,18,weights,") {
		t.Error(table)
	}
}

func TestDamageIsNotExported(t *testing.T) {
	p := viewtest.Open(t, "trouble/generated/damaged_shards/flipped").Visit("#tab=checkpoint")
	p.Send("main", "as .safetensors", "click", view.Event{})
	p.Expect("notice", `the checksum of tensor "layer_3/kernel" is wrong`, "filter the list")
}

func TestAModelThatIsMostlyGraphNamesItsLargestParts(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/keras_mlp/model")
	p.Expect("main", "In the graph 5 functions", "Largest function __inference__traced_save", "Largest node")
}
