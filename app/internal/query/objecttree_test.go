package query

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/objects"
)

func TestTheTreeHasEachReferenceOnceWhateverTheGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		graph := &objects.Graph{Objects: make([]objects.Object, rapid.IntRange(1, 8).Draw(t, "objects"))}
		anyID, references := rapid.IntRange(-1, len(graph.Objects)), 0
		for i := range graph.Objects {
			object := &graph.Objects[i]
			for _, id := range rapid.SliceOfN(anyID, 0, 3).Draw(t, "children") {
				object.Children = append(object.Children, objects.Child{Name: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name"), Object: id})
			}
			for _, id := range rapid.SliceOfN(anyID, 0, 1).Draw(t, "slots") {
				object.Slots = append(object.Slots, objects.Slot{Name: "m", Original: anyID.Draw(t, "original"), Object: id})
			}
			references += len(object.Children) + len(object.Slots)
		}
		tree := newObjectTree(graph)
		for place, p := range tree.places {
			if p.parent >= 0 && tree.places[p.parent].Object != unnamed {
				references--
			}
			if ref := tree.ref(place); !ref.IsZero() && tree.placeOf(ref) != place || p.parent >= 0 && tree.places[p.parent].end < p.end {
				t.Fatalf("place %d, %q, is misplaced in %+v", place, tree.path(place), tree.places)
			}
		}
		if references != 0 {
			t.Fatalf("%d references are left out", references)
		}
		for id, first := range tree.firsts {
			if path, ok := graph.Path(id); tree.places[first].Object != id || ok && id > 0 && tree.path(first) != path {
				t.Fatalf("object %d is first at %q, want %q", id, tree.path(first), path)
			}
		}
	})
}

func TestADeepChainHasShortPaths(t *testing.T) {
	graph := &objects.Graph{Objects: make([]objects.Object, 100_000)}
	for i := range graph.Objects {
		graph.Objects[i].Children = []objects.Child{{Name: "next", Object: (i + 1) % len(graph.Objects)}}
	}
	tree := newObjectTree(graph)
	if last := len(tree.places) - 1; last != len(graph.Objects) || !tree.isRepeat(last) || len(tree.path(last)) > 500 {
		t.Errorf("%d places, and the last path has %d bytes", len(tree.places), len(tree.path(last)))
	}
}
