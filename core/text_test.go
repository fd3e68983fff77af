package core_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/fault"
	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
)

// randomGraph writes one graph in both forms, the text in any of the spellings that TensorFlow takes.
func randomGraph(random *rand.Rand) (binary, text string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	gap := func() string { return pick(" ", "\n", "\r\n", "\t", " # } \"\n") }
	field := func(name, value string) string { return name + ":" + gap() + value + pick("", ",", ";") + gap() }
	block := func(name, body string) string {
		braces := pick("{}", "<>")
		return name + pick("", ":") + gap() + braces[:1] + gap() + body + braces[1:] + pick("", ",") + gap()
	}
	var binaries, texts strings.Builder
	for i := range 1 + random.IntN(1500) {
		name, op, input := pick("a/b", "é", `"}#`, `\`, "-nan")+strconv.Itoa(i), pick("Add", "NoOp"), "^"+strconv.Itoa(random.IntN(9))
		size := random.Int64N(5) - 1
		binaries.WriteString(pb.Bytes(1, pb.Bytes(1, name), pb.Bytes(2, op), pb.Bytes(3, input),
			pb.Bytes(5, pb.Bytes(1, "_output_shapes"), pb.Bytes(2, pb.Bytes(1, pb.Shape(7, size))))))
		shapes := block("list", block("shape", block("dim", field("size", strconv.FormatInt(size, 10)))))
		texts.WriteString(block("node", field("name", strconv.Quote(name))+field("op", "'"+op+"'")+field("input", pick(`"`+input+`"`, `["`+input+`"]`))+
			block("attr", field("key", `"_output" '_shapes'`)+block("value", shapes))))
	}
	return binaries.String(), texts.String()
}

func TestTextAndBinaryGiveOneReport(t *testing.T) {
	for seed := range uint64(10) {
		binary, text := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		fsys := tree{
			"g.pb": binary, "g.pbtxt": text,
			"b/saved_model.pb": pb.Bytes(2, pb.Bytes(2, binary)), "t/saved_model.pbtxt": "meta_graphs { graph_def {" + text + "} }",
		}.fs()
		for _, pair := range [][2]string{{"g.pb", "g.pbtxt"}, {"b", "t"}} {
			if fromText := mustOpen(t, command, fsys, pair[1]); reportOf(t, fromText) != reportOf(t, mustOpen(t, command, fsys, pair[0])) || fromText.Problems != nil {
				t.Errorf("seed %d: %s gives another report, or the problems %v", seed, pair[1], fromText.Problems)
			}
		}
	}
}

func TestOnlyABinaryFileHasItsFaultsAtAByte(t *testing.T) {
	const cause = "a float32 tensor of shape [2] holds 3 bytes, not 8"
	stored := pb.Int(1, 1) + pb.Shape(2, 2) + pb.Bytes(4, "abc")
	binary := pb.Bytes(1, pb.Bytes(1, "c"), pb.Bytes(2, "Const"), pb.Bytes(5, pb.Bytes(1, "value"), pb.Bytes(2, pb.Bytes(8, stored))))
	const text = `node { name: "c" op: "Const" attr { key: "value" value {
	tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } tensor_content: "abc" } } } }`
	fsys := tree{"g.pb": binary, "g.pbtxt": text, "nameless.pbtxt": text + "library { function { } }", "empty.pbtxt": text + "node { }"}.fs()
	constantOf := func(name string) *fault.Error {
		_, err := mustOpen(t, command, fsys, name).Main().Graph.Nodes[0].Attr("value").Constant().Tensor()
		return fault.From(name, err)
	}
	offset := strings.Index(binary, stored)
	for _, test := range []struct {
		got    *fault.Error
		want   string
		offset int
	}{
		{constantOf("g.pb"), "g.pb is damaged at byte " + strconv.Itoa(offset) + ": " + cause, offset},
		{constantOf("g.pbtxt"), "g.pbtxt is damaged: " + cause, 0},
		{mustOpen(t, command, fsys, "nameless.pbtxt").Problems[0], "nameless.pbtxt is damaged: a function has no name", 0},
		{mustFail(t, command, fsys, "empty.pbtxt"), "empty.pbtxt is damaged: a node is empty", 0},
	} {
		if test.got.Headline() != test.want || test.got.Offset != int64(test.offset) {
			t.Errorf("got %q at %d, want %q at %d", test.got.Headline(), test.got.Offset, test.want, test.offset)
		}
	}
}
