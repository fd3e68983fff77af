package parallel

import "testing"

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "in a worker" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = OnEachCore(func() error { panic("in a worker") })
}
