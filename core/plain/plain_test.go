package plain_test

import (
	"math"
	"testing"

	"github.com/tfloupe/tfloupe/core/plain"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{plain.Text("dense/κ \"a\\b\""), "dense/κ \"a\\b\""},
		{plain.Text("a\x1b[2J\n\xff\u0085\u202e"), `a\x1b[2J\n\xff\u0085\u202e`},
		{plain.JSON("{\n\"\x7f\u009b\u202eé\"}"), "{\n" + `"\u007f\u009b\u202eé"}`},
		{plain.Number(999), "999"},
		{plain.Number(-100000), "-100,000"},
		{plain.Number(int64(25636712)), "25,636,712"},
		{plain.Count(1, "node"), "1 node"},
		{plain.Count(0, "node"), "0 nodes"},
		{plain.Bytes(1023), "1023 B"},
		{plain.Bytes(1<<20 - 1), "1.0 MiB"},
		{plain.Bytes(math.MaxInt64), "8.0 EiB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
