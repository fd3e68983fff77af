package textproto

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tfloupe/tfloupe/core/fault"
	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
	"github.com/tfloupe/tfloupe/core/progress"
)

const fixtures = "../../test/fixtures/corpus/generated/"

func convertText(ctx context.Context, message, text string) (string, error) {
	binary, err := Convert(ctx, "g.pbtxt", message, io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
	return string(binary), err
}

func asUTF16(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestSpellingsOfOneGraph(t *testing.T) {
	const plain = "node {\n name: \"é#{\" # why }\n op: \"Const\"\n}\n"
	want := pb.Bytes(1, pb.Bytes(1, "é#{"), pb.Bytes(2, "Const"))
	for name, text := range map[string]string{
		"plain":            plain,
		"byte order mark":  "\ufeff" + plain,
		"UTF-16":           asUTF16(plain),
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(plain, "\n", "\r"),
		"debug marker":     "goo.gle/debugonly  \n" + plain,
		"Latin-1 comment":  "# caf\xe9\n" + plain,
		"other delimiters": `node: < name: '\303\251' "#{"; op: "Const", >;`,
		"list":             `node: [{name: "é#{" op: "Const"}]`,
		"unread field":     `node { name: "é#{" op: "Const" experimental_type { type_id: TFT_NEW } }`,
	} {
		if got, err := convertText(t.Context(), "GraphDef", text); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestNegativeNaNIsNaN(t *testing.T) {
	want, _ := convertText(t.Context(), "GraphDef", `node { name: "-nan" attr { value { list { f: [nan, nan, -inf] } } } }`)
	got, err := convertText(t.Context(), "GraphDef", `node { name: "-nan" attr { value { list { f: [-nan,-NaN, -inf] } } } }`)
	if err != nil || got != want || !strings.Contains(got, "-nan") {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestExpandedAny(t *testing.T) {
	const asset, other = "type.googleapis.com/tensorflow.AssetFileDef", "type.googleapis.com/x.Y"
	got, err := convertText(t.Context(), "MetaGraphDef", `collection_def { value { any_list {
		value { [`+asset+`] { filename: "a.txt" } }
		value { [`+other+`] { anything { goes: HERE } } } } } }`)
	want := pb.Bytes(4, pb.Bytes(2, pb.Bytes(5, pb.Bytes(1, pb.Bytes(1, asset), pb.Bytes(2, pb.Bytes(2, "a.txt"))), pb.Bytes(1, pb.Bytes(1, other)))))
	if err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestUnknownNamesAreLeftOutAndReported(t *testing.T) {
	for _, test := range []struct{ text, same, problem string }{
		{"node { name: 'a'\n  inptu: 'b' }", "node { name: 'a' }", "unknown field inptu at line 2, column 3"},
		{"node { name: 'DT_NEW' attr { value { list { type: [DT_NEW, DT_INT2, DT_NEW] } } } }",
			"node { name: 'DT_NEW' attr { value { list { type: [0, 31, 0] } } } }", "unknown value DT_NEW at line 1, column 52"},
	} {
		want, _ := convertText(t.Context(), "GraphDef", test.same)
		if got, err := convertText(t.Context(), "GraphDef", test.text); got != want || err == nil || !strings.Contains(err.Error(), test.problem) {
			t.Errorf("%s: got %q, %v; want %q and %q", test.text, got, err, want, test.problem)
		}
	}
}

func TestFaultsHaveAPlace(t *testing.T) {
	many := strings.Repeat("node { name: 'a' op: 'B' }\n", 10_000)
	for _, test := range []struct {
		text    string
		kind    fault.Kind
		problem string
	}{
		{many + "node { name: 'é' op: 3 }", fault.Damaged, "line 10001, column 22: invalid value for string"},
		{"node {\n name: 'a'\n name: 'b' }", fault.Damaged, `line 3, column 2: non-repeated field "name"`},
		{"node { name: 'a\n' }", fault.Damaged, "line 1, column 14: a string is not closed"},
		{"node { }\n}", fault.Damaged, "line 2, column 1: '}' closes nothing"},
		{"node { }\nversion:", fault.Damaged, "line 2, column 9: a field is incomplete"},
		{"node { }\nnode { attr {", fault.Truncated, "block that opens at line 2, column 6"},
		{"node { name: 'a", fault.Truncated, "string that opens at line 1, column 14"},
		{strings.Repeat("x {", 1_000_000), fault.TooLarge, "more than 100 deep at line 1, column 303"},
	} {
		got, err := convertText(t.Context(), "GraphDef", test.text)
		if problem, ok := errors.AsType[*fault.Error](err); got != "" || !ok || problem.Kind != test.kind || !strings.Contains(problem.Problem, test.problem) {
			t.Errorf("got %v; want a fault of kind %s with %q", err, test.kind, test.problem)
		}
	}
}

func TestLongTextReportsProgressAndStops(t *testing.T) {
	text := "meta_graphs { graph_def {" + strings.Repeat("node { name: 'a' op: 'B' }\n", 20_000) + "} }"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last progress.Update
	_, err := convertText(progress.Observe(ctx, func(update progress.Update) {
		if last = update; update.Done > 100_000 {
			cancel()
		}
	}), "SavedModel", text)
	if !errors.Is(err, context.Canceled) || last.Total != int64(len(text)) || last.Done > last.Total/2 {
		t.Errorf("got %v after %+v", err, last)
	}
}

func BenchmarkConvert(b *testing.B) {
	text, err := os.ReadFile(fixtures + "text_only/model/saved_model.pbtxt")
	if err != nil {
		b.Fatal(err)
	}
	_, metaGraph, _ := strings.Cut(string(text), "meta_graphs")
	repeated := strings.Repeat("meta_graphs"+metaGraph, 50)
	b.SetBytes(int64(len(repeated)))
	for b.Loop() {
		if _, err := convertText(b.Context(), "SavedModel", repeated); err != nil {
			b.Fatal(err)
		}
	}
}

// FuzzPieces checks that cutting a text into pieces does not change what it means.
func FuzzPieces(f *testing.F) {
	frozen, err := os.ReadFile(fixtures + "frozen_graph/frozen.pbtxt")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("graph_def {" + string(frozen) + "}")
	f.Add(`graph_def: < node: [{name: 'a'}, {op: "b" "c"}], node { attr { value { f: -nan } } }; # }` + "\r versions { producer: 1 } >")
	f.Add(`collection_def { value { any_list { value { [a.b/tensorflow.AssetFileDef] { filename: "a" } } value { [a.b/x.Y] { z: 1 } } } } }`)
	f.Add(`signature_def { key: "s" value { inputs { value { dtype: DT_NEW } } nwe { a { b: [1, 2] } } } }`)
	message := messages().ByName("MetaGraphDef")
	parse := func(t *testing.T, text string, pieceSize int) proto.Message {
		c := converter{name: "g.pbtxt", text: []byte(text), pieceSize: pieceSize}
		binary, err := c.convert(context.Background(), message)
		if _, isFault := errors.AsType[*fault.Error](err); err != nil && !isFault {
			t.Fatalf("the error has no place: %v", err)
		}
		if err != nil {
			return nil
		}
		parsed := dynamicpb.NewMessage(message)
		if err := proto.Unmarshal(binary, parsed); err != nil {
			t.Fatalf("the result is no protobuf: %v", err)
		}
		return parsed
	}
	f.Fuzz(func(t *testing.T, text string) {
		if whole, cut := parse(t, text, len(text)+1), parse(t, text, 8); whole != nil && !proto.Equal(whole, cut) {
			t.Errorf("whole: %v\nin pieces: %v", whole, cut)
		}
	})
}
