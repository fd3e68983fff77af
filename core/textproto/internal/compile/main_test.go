package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCompiledSchemaIsCurrent(t *testing.T) {
	want, err := compile("../..")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../schema.bin"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("schema.bin is stale (%v); run go generate ./core/textproto", err)
	}
}
