package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestKerasFilesOpenAndLink(t *testing.T) {
	p := harness.Open(t, harness.Fixture("keras/corpus/generated/k3_trained/model.keras"))
	p.WaitText("[role=tabpanel]", "MeanSquaredError")
	p.Go("#tab=graph&kind=node&name=hidden")
	p.WaitMark("tfloupe:graph")
	p.WaitText("#panel", "GlorotUniform(seed=None")
	p.ClickText("hidden/kernel")
	p.WaitText("#panel", "layers/dense/vars/0")
	p.WaitText("#panel", "Std dev")

	p.Open(harness.Fixture("keras/trouble/generated/k28_lstm/model.h5"))
	p.Go("#tab=health&target=keras3")
	p.WaitText("[role=tabpanel]", "LSTM.time_major")

	p.Open(harness.Fixture("keras/trouble/generated/flipped_bit/model.keras"))
	p.Go("#tab=health")
	p.WaitText("[role=tabpanel]", "the checksum that the zip lists")
}
