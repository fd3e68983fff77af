// Package promises fails when the working tree breaks a program that was written against the last release.
// The folder "released" holds what that release offered; docs/contributing.md says how to renew it.
package promises

import (
	"flag"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

var renew = flag.Bool("renew", false, "if nothing is broken, store the working tree as the last release")

func TestMain(m *testing.M) { harness.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
