package graph_test

import (
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

func TestTextSize(t *testing.T) {
	node := graphtest.Parse(t, "n = XlaCallModule() | module=s:'abc'").Main().Graph.Node("n")
	expect(t, "a string", node.Attr("module").TextSize(), 3)
	expect(t, "an absent attribute", node.Attr("other").TextSize(), 0)
}
