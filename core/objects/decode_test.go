package objects_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
	"github.com/tfloupe/tfloupe/core/objects"
)

func child(id int64, name string) string { return pb.Bytes(1, pb.Int(1, id), pb.Bytes(2, name)) }

func decodeSaved(t *testing.T, fields ...string) *objects.Graph {
	t.Helper()
	graph, err := objects.DecodeSaved(wire.FromBytes("m.pb", []byte(strings.Join(fields, ""))))
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func TestPathsAreTheShortestDespiteCyclesAndFalseIDs(t *testing.T) {
	graph := decodeSaved(t,
		pb.Bytes(1, child(1, "a"), child(99, "gone"), child(-1, "negative"), child(2, "direct")),
		pb.Bytes(1, child(2, "indirect"), child(0, "back"), child(1, "self"), child(3, "b")),
		pb.Bytes(1), pb.Bytes(1, pb.Bytes(3, pb.Int(1, 2), pb.Bytes(2, "m"), pb.Int(3, 4))), pb.Bytes(1))
	for id, want := range map[int]string{0: "", 1: "a", 2: "direct", 3: "a.b"} {
		if path, ok := graph.Path(id); path != want || !ok {
			t.Errorf("object %d: got %q, %t; want %q", id, path, ok, want)
		}
	}
	for _, id := range []int{4, 99, -1} {
		if path, ok := graph.Path(id); ok {
			t.Errorf("object %d has the path %q", id, path)
		}
	}
	if slots := graph.Objects[3].Slots; !slices.Equal(slots, []objects.Slot{{Name: "m", Original: 2, Object: 4}}) {
		t.Errorf("the slots are %v", slots)
	}
}

func TestAnEmptyMessageStillGivesItsKind(t *testing.T) {
	graph := decodeSaved(t, pb.Bytes(1), pb.Bytes(1, pb.Bytes(5)), pb.Bytes(1, pb.Bytes(7)), pb.Bytes(1, pb.Bytes(10)))
	for id, want := range []objects.Kind{objects.KindObject, objects.KindAsset, objects.KindVariable, objects.KindResource} {
		if got := graph.Objects[id].Kind; got != want {
			t.Errorf("object %d is a %s, want %s", id, got, want)
		}
	}
	if shape := graph.Objects[2].Variable.Shape; shape == nil || len(shape) != 0 {
		t.Errorf("a variable without a shape is %v, want a scalar", shape)
	}
}

func TestStructuresSortDictsAndBoundTheirDepth(t *testing.T) {
	member := func(key, value string) string { return pb.Bytes(1, pb.Bytes(1, key), pb.Bytes(2, value)) }
	const zigzagMinusTwo = 3
	deep := ""
	for range wire.MaxDepth {
		deep = pb.Bytes(51, pb.Bytes(1, deep))
	}
	dict := pb.Bytes(53, member("z", pb.Bytes(1)), member("B", pb.Int(12, zigzagMinusTwo)))
	trace := decodeSaved(t, pb.Bytes(2, pb.Bytes(1, "f"), pb.Bytes(2, pb.Bytes(3, deep), pb.Bytes(4, dict)))).Traces["f"]
	if result, err := trace.Result.Decode(); err != nil || len(result.Items) != 2 || result.Items[0].Key != "B" || result.Items[0].Int != -2 {
		t.Errorf("got %+v, %v", result.Items, err)
	}
	if _, err := trace.Arguments.Decode(); err == nil || !strings.Contains(err.Error(), "more than 100 deep") {
		t.Errorf("got %v", err)
	}
}
