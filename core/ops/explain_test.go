package ops

import "testing"

// A second model may be dropped while the explanations are being fetched. Waiting for them would end the worker.
func TestSettingTheLoaderDoesNotWaitForALoad(t *testing.T) {
	explained.Lock()
	defer explained.Unlock()
	if LoadExplanationsWith(func() string { return "" }); explained.load.Load() == nil {
		t.Error("the loader was not set")
	}
}
