// Package graphtest gives tests graphs: those of the fixtures, and ones written in a short notation.
package graphtest

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/textproto"
)

// A Failer is a *testing.T or a *rapid.T.
type Failer interface {
	Fatalf(format string, args ...any)
}

// Parse opens a GraphDef that has a line for each node. A "def" line starts a function, and
// gives its arguments and returns. Attributes follow bars, as the text of an AttrValue or as "@function".
//
//	x = Placeholder() | dtype=type:DT_FLOAT
//	y = PartitionedCall(x, ^other) | f=@double
//	def double(a) sum:z:0, ^check
//	sum = AddV2(a, a)
func Parse(t Failer, notation string) *core.Model {
	var text strings.Builder
	text.WriteString("versions{producer:1000}\n")
	field, opener, closer := "node", "library{", ""
	for line := range strings.Lines(notation) {
		head, attrs, _ := strings.Cut(strings.TrimSpace(line), " | ")
		name, rest, isCall := strings.Cut(head, "(")
		inputs, returns, _ := strings.Cut(rest, ")")
		if function, isFunction := strings.CutPrefix(name, "def "); isFunction {
			text.WriteString(opener + signature(function, items(inputs), items(returns)))
			field, opener, closer = "node_def", "}", "}}"
		} else if isCall {
			name, op, _ := strings.Cut(name, " = ")
			text.WriteString(field + node(name, op, items(inputs), attrs))
		}
	}
	return Open(t, []byte(text.String()+closer))
}

func items(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func node(name, op string, inputs []string, attrs string) string {
	text := fmt.Sprintf("{name:%q op:%q", name, op)
	for _, input := range inputs {
		text += fmt.Sprintf(" input:%q", input)
	}
	for attr := range strings.SplitSeq(attrs, " | ") {
		key, value, found := strings.Cut(attr, "=")
		if function, isFunction := strings.CutPrefix(value, "@"); isFunction {
			value = fmt.Sprintf("func{name:%q}", function)
		}
		if found {
			text += fmt.Sprintf(" attr{key:%q value{%s}}", key, value)
		}
	}
	return text + "}\n"
}

func signature(name string, arguments, returns []string) string {
	declared, returned := fmt.Sprintf("name:%q", name), ""
	for _, argument := range arguments {
		declared += fmt.Sprintf(" input_arg{name:%q type:DT_FLOAT}", argument)
	}
	for i, result := range returns {
		if node, isControl := strings.CutPrefix(result, "^"); isControl {
			returned += fmt.Sprintf(" control_ret{key:%q value:%q}", node, node)
		} else {
			declared += fmt.Sprintf(" output_arg{name:'out%d' type:DT_FLOAT}", i)
			returned += fmt.Sprintf(" ret{key:'out%d' value:%q}", i, result)
		}
	}
	return "function{signature{" + declared + "}" + returned + "\n"
}

// Open opens a file's contents, binary or text.
func Open(t Failer, data []byte) *core.Model {
	model, err := core.Opener{ConvertText: textproto.Convert}.Open(context.Background(), fstest.MapFS{"graph": {Data: data}}, "graph")
	if err != nil {
		t.Fatalf("opening the graph: %v", err)
	}
	return model
}

// Files lists the binary files among the healthy fixtures that hold a graph.
func Files(t testing.TB) (paths []string) {
	for _, folder := range []string{"corpus/generated", "flow/generated"} {
		err := fs.WalkDir(bundletest.Fixtures(), folder, func(path string, _ fs.DirEntry, err error) error {
			for _, ending := range []string{"/saved_model.pb", "/graph.pb", "/frozen.pb", ".meta"} {
				if strings.HasSuffix(path, ending) {
					paths = append(paths, path)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return paths
}
