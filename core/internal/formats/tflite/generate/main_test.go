package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTablesAreCurrent(t *testing.T) {
	want, err := generate()
	got, _ := os.ReadFile("../tables.go")
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("run go generate (error: %v)", err)
	}
}
