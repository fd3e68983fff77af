package xla_test

import (
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/internal/xla"
)

func field(number protowire.Number, parts ...[]byte) []byte {
	var joined []byte
	for _, part := range parts {
		joined = append(joined, part...)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), joined)
}

// graphWith feeds a module one input, and takes one result.
func graphWith(module []byte) []byte {
	text := func(number protowire.Number, text string) []byte { return field(number, []byte(text)) }
	x := field(1, text(1, "x"), text(2, "Placeholder"), field(5, text(1, "dtype"), text(2, "\x30\x01")))
	return append(x, field(1, text(1, "y"), text(2, xla.Op), text(3, "x"),
		field(5, text(1, "module"), field(2, field(2, module))), field(5, text(1, "Tout"), field(2, text(1, "\x30\x01"))))...)
}

func seeds(t testing.TB) (modules [][]byte) {
	for _, path := range []string{"encodings/graph.pb", "branches/model", "baked_weights/model", "legacy_polymorphic/model", "keras_export/model", "newest_sharded/model"} {
		for _, module := range xla.Modules(formattest.Open(t, corpus+"generated/"+path).Main().Graph) {
			modules = append(modules, []byte(module.Node().Attr("module").Text()))
		}
	}
	return modules
}

func exercise(t *testing.T, module []byte) {
	formattest.Exercise(t, fstest.MapFS{"graph.pb": {Data: graphWith(module)}}, "graph.pb")
}

func FuzzModule(f *testing.F) {
	for _, module := range seeds(f) {
		f.Add(module)
	}
	f.Fuzz(exercise)
}

func TestEveryCutIsDamage(t *testing.T) {
	whole := seeds(t)[5]
	for size := 0; size < len(whole); size += 7 {
		program := xla.Modules(formattest.OpenBytes(t, "graph.pb", graphWith(whole[:size])).Main().Graph)[0].Program()
		if obstacle, isDamage := program.Obstacle(); !isDamage {
			t.Fatalf("%d of %d bytes: %q", size, len(whole), obstacle)
		}
	}
}

func TestEveryBytecodeVersionComputesTheSame(t *testing.T) {
	versions := seeds(t)[:6]
	for i, module := range versions[1:] {
		d := formattest.Must(diff.New(t.Context(), formattest.OpenBytes(t, "a.pb", graphWith(versions[0])), formattest.OpenBytes(t, "b.pb", graphWith(module))))
		if formattest.Must(0, d.Run(t.Context())); d.Verdict().Headline != "B computes the same as A" {
			t.Errorf("encoding %d: %+v", i+1, d.Verdict())
		}
	}
}
