package values_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/checkpoint"
	_ "github.com/tfloupe/tfloupe/app/internal/view/nodes"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const dtypes = "corpus/generated/dtypes/model/ckpt.index"

func show(t *testing.T, model, key string) *viewtest.Page {
	return viewtest.Open(t, model).Visit(view.Route{"tab": "checkpoint"}.Select(query.KeyRef(key)).String())
}

func press(p *viewtest.Page, keys ...string) {
	for _, key := range keys {
		p.Send("main", `id="value-grid"`, "keydown", view.Event{Key: key})
	}
}

func slice(p *viewtest.Page, typed string) {
	p.Send("main", `aria-label="Slice"`, "change", view.Event{Value: typed})
}

// rank_6 counts from 0 in a shape of [1, 2, 1, 3, 2, 2].
func TestAxesSteppersAndSlices(t *testing.T) {
	p := show(t, dtypes, "rank_6")
	p.Expect("main", "0 1 0 0 1 1 2 3 [0, 0, 0, 0, 0, 0] = 0 4 of 24 values")
	p.Send("main", "Index on axis 3", "input", view.Event{Value: "2"})
	press(p, "ArrowRight")
	p.Expect("main", "0 1 0 8 9 1 10 11 [0, 0, 0, 2, 0, 1] = 9")
	p.Send("main", "Swap the axes", "click", view.Event{})
	p.Expect("main", "0 1 0 8 10 1 9 11 [0, 0, 0, 2, 0, 1] = 9")

	slice(p, "0, 1, 0, ::-1, :, 1")
	p.Expect("main", "2 1 0 0 21 17 13 1 23 19 15")
	p.Send("main", "Copy the values", "click", view.Event{})
	if p.Copied != "21\t17\t13\n23\t19\t15" {
		t.Errorf("copied %q", p.Copied)
	}
	slice(p, "0, 2")
	p.Expect("main", "index 2 is outside axis 1, whose size is 2", "0 21 17 13")
	slice(p, "1:")
	p.Expect("main", "The slice is empty.")
}

func TestEveryTensorOfEveryTypeShows(t *testing.T) {
	for _, model := range []string{dtypes, "corpus/generated/dtypes_narrow/model/ckpt.index", "corpus/generated/format_v1/model", "corpus/generated/partitioned/model"} {
		p := viewtest.Open(t, model)
		c := p.Scope().Model.Checkpoint
		for _, entry := range c.Entries {
			p.Visit(view.Route{"tab": "checkpoint"}.Select(query.KeyRef(entry.Key)).String())
			whole, _ := c.Tensor(entry.Key)
			p.Expect("panel", "Checksum Matches")
			if whole.Len() == 0 {
				p.Expect("main", "The tensor is empty")
				continue
			}
			first, _ := whole.Values(0, 1, 600)
			p.Expect("main", "] = "+first[0].String())
			if last, _ := whole.Values(whole.Len()-1, 1, 600); len(entry.Shape) <= 2 {
				press(p, "Ctrl+End")
				p.Expect("main", "] = "+last[0].String())
			}
		}
	}
}

func TestStringsShowAsTextOrHex(t *testing.T) {
	p := show(t, dtypes, "string")
	p.Expect("main", `2 naïve 日本語 3 \xff\xfe\x00`)
	p.Send("main", ">Hex", "click", view.Event{})
	p.Expect("main", "3 fffe00", "[0] = 706c61696e")
	if strings.Contains(p.Markup("main"), "heat-map") {
		t.Error("strings have a heat map")
	}
}

func TestStatisticsLeadToTheFirstNaN(t *testing.T) {
	p := show(t, "corpus/generated/non_finite/model", "late/.ATTRIBUTES/VARIABLE_VALUE")
	p.Expect("panel", "Min -0.9998551 Max 0.99992806 Mean -0.00274923", "Count 4,096 Zeros 0 NaN 1 Infinite 2", "32 bins", "Offset 256")
	p.Send("main", `title="Go to`, "click", view.Event{})
	p.Expect("main", "[40, 1] = +Inf")
}

func TestStorage(t *testing.T) {
	show(t, "corpus/generated/keras_cnn/model", "_all_variables/3/.ATTRIBUTES/VARIABLE_VALUE").Expect("panel",
		"float32 [256, 5], 5,120 bytes", "File variables.data-00000-of-00001 Offset 6,276 Checksum Matches Same bytes as variables/8")
	show(t, "trouble/generated/damaged_shards/flipped", "layer_3/kernel").Expect("panel", "Checksum Wrong checksum")
	show(t, "trouble/generated/damaged_shards/gap", "layer_1/kernel").Expect("main", "ckpt.data-00001-of-00003 is missing")
	show(t, "trouble/generated/ftrl_slices/two_parts", "embedding").Expect("panel", "Slices 2 [0:25, :]", "Checksum Slices missing")
	show(t, dtypes, "nothing").Expect("panel", `has no key "nothing"`)
}

func TestExportSaysWhatIsWidened(t *testing.T) {
	p := show(t, dtypes, "bfloat16")
	p.Expect("panel", "bfloat16 is written as float32")
	slice(p, ":2")
	p.Send("panel", "Export the slice", "click", view.Event{})
	p.Text("panel")
	if npy := string(p.Saved["bfloat16-slice.npy"]); !strings.Contains(npy, "'<f4', 'fortran_order': False, 'shape': (2,)") {
		t.Errorf("%q", npy)
	}
}

func TestAConstHasTheSameValues(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/frozen_graph/frozen.pb").Visit("#tab=nodes&kind=node&name=linear/kernel")
	p.Expect("main", "Values linear/kernel Slice", "] = ")
	p.Expect("panel", "Export .npy", "Statistics")
}

func TestEveryNaNCanBeReached(t *testing.T) {
	p := show(t, "corpus/generated/non_finite/model", "late/.ATTRIBUTES/VARIABLE_VALUE")
	p.Expect("panel", "Indices with NaN or infinity axis 0 40, ")
	var seen []string
	for _, label := range []string{"Next", "Next", "Next", "Next", "Previous"} {
		p.Send("main", `aria-label="`+label, "click", view.Event{})
		seen = append(seen, regexp.MustCompile(`\d of 3`).FindString(p.Text("main")))
		if !regexp.MustCompile(`\] = (NaN|.Inf)`).MatchString(p.Text("main")) {
			t.Fatal(p.Text("main"))
		}
	}
	if got := strings.Join(seen, ", "); got != "1 of 3, 2 of 3, 3 of 3, 1 of 3, 3 of 3" {
		t.Error(got)
	}
}

func TestADamagedTensorIsSavedOnlyOnRequest(t *testing.T) {
	p := show(t, "trouble/generated/damaged_shards/flipped", "layer_3/kernel")
	p.Send("panel", `class="primary"`, "click", view.Event{})
	if p.Expect("notice", "was not saved", "checksum"); len(p.Saved) > 0 {
		t.Fatal("it was saved")
	}
	p.Send("notice", "Save it anyway", "click", view.Event{})
	if p.Text("notice") != "" || len(p.Saved["layer_3_kernel.npy"]) == 0 {
		t.Error(p.Text("notice"))
	}
}

func TestAMistakeInTheSliceGoesAsItIsCorrected(t *testing.T) {
	p := show(t, dtypes, "rank_6")
	slice(p, "1:")
	slice(p, "x")
	p.Expect("main", "The slice is empty", "neither an index")
	if p.Send("main", `aria-label="Slice"`, "input", view.Event{Value: ""}); strings.Contains(p.Text("main"), "neither") {
		t.Error("the mistake stays")
	}
	p.Send("main", `aria-label="Slice"`, "keydown", view.Event{Key: "Enter"})
	p.Expect("main", "4 of 24 values")
}
