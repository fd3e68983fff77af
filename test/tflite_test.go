package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestTFLiteShowsItsQuantization(t *testing.T) {
	p := harness.Open(t, harness.Fixture("lite/corpus/generated/full_int8/model.tflite"))
	p.WaitText("[role=tabpanel]", "real = 0.00390625 × (stored + 128)")
	p.Go("#tab=graph&kind=node&name=sequential_1/dense_1/MatMul")
	p.WaitMark("tfloupe:graph")
	p.WaitText("#panel", "RELU6")
	p.ClickText("sequential_1/dense_1/kernel")
	p.WaitText("#panel", "100% of -127 to 127")
	p.WaitText("#panel", "real values")
	p.Click("button", "Stored")
	p.WaitText("#panel", "stored values")

	p.Open(harness.Fixture("lite/trouble/sources/lstm_any_batch"))
	p.Go("#tab=health&target=tflite")
	p.WaitText("[role=tabpanel]", "only with Flex, because of TensorListReserve")
}
