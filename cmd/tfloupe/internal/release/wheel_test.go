package main

import "testing"

func TestPythonVersion(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.0": "1.2.0", "1.2rc1": "1.2rc1", "v1.2.0-3-gabc-dirty": "1.2.0+3.gabc.dirty", "4a67b85": "0+4a67b85", "1234567": "0+1234567", "": "0",
	} {
		if got := pythonVersion(version); got != want {
			t.Errorf("%q: got %q, want %q", version, got, want)
		}
	}
}
