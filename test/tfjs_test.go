package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestATensorFlowJSModelAsksForItsShards(t *testing.T) {
	p := harness.Open(t, harness.Fixture("lite/corpus/generated/tfjs_fused/model/model.json"))
	p.WaitText("[role=tabpanel]", "group1-shard1of1.bin is missing")
	p.Go("#tab=graph")
	p.WaitMark("tfloupe:graph")
	p.Drop(harness.Fixture("lite/corpus/generated/tfjs_fused/model/group1-shard1of1.bin"))
	p.WaitText("#status", "No NaN")
	p.Go("#tab=signatures")
	p.WaitText("[role=tabpanel]", "tf.loadGraphModel")
}
