package inventory_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func of(t *testing.T, path string) *inventory.Inventory {
	return inventory.Of(bundletest.Open(t, "corpus/generated/"+path))
}

func TestParametersAreCountedOnce(t *testing.T) {
	type tensors = map[inventory.Role]int
	for path, want := range map[string]struct {
		Parameters int64
		Tensors    tensors
	}{
		"keras_cnn/model": {1453, tensors{"weights": 10, "second-copy": 10, "object-graph": 1}},
		"keras_mlp/model": {67, tensors{"weights": 4, "second-copy": 4, "state": 1, "object-graph": 1}},
		"keras_mlp/model/variables/variables.index": {67, tensors{"weights": 4, "second-copy": 4, "state": 1, "object-graph": 1}},
		"keras_training/model/ckpt-1.index":         {67, tensors{"weights": 4, "optimizer": 10, "state": 1, "object-graph": 1}},
		"tf28_keras_trained/model":                  {67, tensors{"weights": 4, "optimizer": 13, "state": 4, "object-graph": 1}},
		"manager_adam/model/ckpt-9.index":           {8, tensors{"weights": 2, "optimizer": 6, "state": 1, "object-graph": 1}},
		"saver_steps/model/model.ckpt-5.index":      {4, tensors{"weights": 2, "optimizer": 2, "state": 1}},
		"assets_lookup/model":                       {0, tensors{"tables": 2, "object-graph": 1}},
		"dataset_iterator/model/ckpt-1.index":       {0, tensors{"state": 3, "object-graph": 1}},
		"program_only/model":                        {0, tensors{}},
	} {
		inv, got := of(t, path), want
		got.Parameters, got.Tensors = inv.Parameters, tensors{}
		for _, share := range inv.Shares {
			if share.Tensors > 0 {
				got.Tensors[share.Role] = share.Tensors
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestSharesAddUpToTheFiles(t *testing.T) {
	for _, path := range []string{"keras_cnn/model", "assets_lookup/model", "frozen_graph/frozen.pb"} {
		model := bundletest.Open(t, "corpus/generated/"+path)
		var unexplained int64
		for _, file := range model.Files {
			unexplained += file.Size
		}
		inv := inventory.Of(model)
		for _, share := range inv.Shares {
			unexplained -= share.Bytes
		}
		if frozen := model.Checkpoint == nil; unexplained != 0 || inv.InConstants != frozen || frozen && inv.Parameters == 0 {
			t.Errorf("%s: %d bytes have no role; %+v", path, unexplained, inv.Shares)
		}
	}
}

func TestTheCopyIsTheOneThatTheGraphDoesNotServeFrom(t *testing.T) {
	key := of(t, "keras_cnn/model").Key("variables/8" + checkpoint.ValueSuffix)
	if key.Role != inventory.SecondCopy || key.Original != "_all_variables/3"+checkpoint.ValueSuffix {
		t.Errorf("%+v", key)
	}
}

func TestRolesOfTF1Names(t *testing.T) {
	want := map[string]inventory.Role{
		"w": "weights", "w/MyOwnOptimizer": "optimizer", "w/ExponentialMovingAverage": "optimizer",
		"alone/ExponentialMovingAverage": "weights", "OptimizeLoss/w/Adam_1": "optimizer", "w/adam_m": "optimizer",
		"training/Adam/w/m": "optimizer", "beta1_power_1": "optimizer", "global_step": "state", "Adam_smith/w": "weights",
		"vocab-keys": "tables", "vocab-values": "tables", "attention-values": "weights", "bn/momentum": "weights",
	}
	var tensors []bundletest.Tensor
	for key := range want {
		tensors = append(tensors, bundletest.Tensor{Key: key, DType: tensor.Float32, Shape: tensor.Shape{2}, Data: make([]byte, 8)})
	}
	c, _ := bundletest.New(tensors...)
	for _, key := range inventory.Of(&core.Model{Checkpoint: c}).Keys {
		if key.Role != want[key.Key] {
			t.Errorf("%s is %s, want %s", key.Key, key.Role, want[key.Key])
		}
	}
}

func TestFind(t *testing.T) {
	cnn, trained := of(t, "keras_cnn/model"), of(t, "tf28_keras_trained/model")
	for _, test := range []struct {
		inv        *inventory.Inventory
		name, want string
	}{
		{cnn, "_all_variables/3" + checkpoint.ValueSuffix, "_all_variables/3"},
		{cnn, "_all_variables/3", "_all_variables/3"},
		{cnn, "logits/kernel", "_all_variables/3"},
		{cnn, "logits/kernel:0", "_all_variables/3"},
		{cnn, "variables.8", "variables/8"},
		{trained, "trainable_variables.0", "layer_with_weights-0/kernel"},
		{trained, "total", `"total" could mean 2 tensors; name one by its key: "keras_api/metrics/0/total" or "keras_api/metrics/1/total"`},
		{cnn, "Logit/kernal", `no tensor is called "Logit/kernal"; did you mean "logits/kernel"?`},
		{cnn, "stem", `no tensor is called "stem"; did you mean "stem/bias" or "stem/kernel"?`},
		{cnn, "zzzzzz", `no tensor is called "zzzzzz"`},
	} {
		key, err := test.inv.Find(test.name)
		got := fmt.Sprint(err)
		if err == nil {
			got = checkpoint.ShortKey(key.Key)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
