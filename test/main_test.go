// Package test holds the tests that drive the page in a real browser.
package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
