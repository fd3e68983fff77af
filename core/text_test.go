package core_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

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
