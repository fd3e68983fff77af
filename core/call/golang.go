package call

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const goMust = `
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
`

const goImport = `	graph := tf.NewGraph()
	if err := graph.Import(must(os.ReadFile(%q)), ""); err != nil {
		log.Fatal(err)
	}
	session := must(tf.NewSession(graph, %s))`

const goPrint = `	results := must(session.Run(feeds, fetches, %s))
	for i, result := range results {
		fmt.Println(labels[i], result.Shape()) // the values are result.Value()
	}`

func writeGo(out *source, p *plan) error {
	feeds := p.sessionFeeds()
	if err := p.needBinary(); err != nil {
		return err
	}
	if err := p.checkSpelled(slices.DeleteFunc(slices.Clone(feeds), func(f feed) bool { return f.serialized() == "" })); err != nil {
		return err
	}
	for _, f := range feeds {
		// The binding panics on a type that Go lacks, and makes no empty tensor of the wide unsigned ones.
		if !hasGoType(f.dtype) || f.isRawInGo() && f.dtype >= tensor.Uint32 {
			return fmt.Errorf("the input %q of %s is %s %s, which TensorFlow's Go binding cannot make; use C or Python, or export with a float32 input", f.key, p.model.Name, f.dtype, f.size)
		}
	}
	out.line("// Needs libtensorflow, and: go get github.com/wamuir/graft/tensorflow\npackage main\n\nimport (")
	if slices.ContainsFunc(feeds, feed.isRawInGo) {
		out.line("\t\"bytes\"")
	}
	if out.line("\t\"fmt\"\n\t\"log\""); p.model.Format == core.GraphDef {
		out.line("\t\"os\"")
	}
	out.line("\n\ttf \"github.com/wamuir/graft/tensorflow\"\n)")
	for i, f := range feeds {
		if data := f.serialized(); data != "" {
			out.line("")
			f.describeBytes(out, strconv.Quote)
			out.line("const bytes%d = %s", i, quoteInLines(data, strconv.QuoteToASCII, " +\n\t"))
		}
	}
	options := "nil"
	if out.line("\nfunc main() {"); p.isPinned() {
		options = "options"
		out.line("\t// %s: allow_soft_placement.\n\toptions := &tf.SessionOptions{Config: []byte{0x38, 1}}", pinnedRemark)
	}
	if p.model.Format == core.GraphDef {
		out.line(goImport, p.path, options)
	} else {
		out.line("\tmodel := must(tf.LoadSavedModel(%q, []string{%s}, %s))", p.path, joined(p.meta.Tags, strconv.Quote), options)
		out.line("\tgraph, session := model.Graph, model.Session")
	}
	out.line("\tdefer session.Close()\n")
	p.notes(out, "\t//", strconv.Quote)
	out.line("\tfeeds := map[tf.Output]*tf.Tensor{}")
	for i, f := range feeds {
		out.line("\t// %q%s", f.key, trailing(": ", f.remark()))
		out.line("\tfeeds[graph.Operation(%q).Output(%d)] = must(%s)", f.op, f.index, goValue(f, i))
	}
	fetches, echoed := p.splitFetches()
	out.line("\n\tfetches := []tf.Output{")
	for _, fetch := range fetches {
		out.line("\t\tgraph.Operation(%q).Output(%d),", fetch.op, fetch.index)
	}
	out.line("\t}\n\tlabels := []string{")
	for _, fetch := range fetches {
		remark := ""
		if !hasGoType(fetch.dtype) {
			remark = "Go has no such type, so Value() panics: read the bytes with WriteContentsTo"
		}
		out.line("\t\t%q,%s", fetch.label(), trailing(" // ", remark))
	}
	out.line("\t}")
	if fillers := p.tableFillers(); fillers != nil {
		out.line("\t// %s.\n\tmust(session.Run(nil, nil, %s))", tablesRemark, goOperations(fillers))
	}
	out.line(goPrint, goOperations(p.targets))
	for _, text := range echoed {
		out.line("\tfmt.Println(%q) // %s", text, echoRemark)
	}
	out.WriteString("}\n" + goMust)
	return nil
}

func goOperations(names []string) string {
	if len(names) == 0 {
		return "nil"
	}
	return "[]*tf.Operation{" + joined(names, func(op string) string { return fmt.Sprintf("graph.Operation(%q)", op) }) + "}"
}

func hasGoType(dtype tensor.DType) bool {
	return dtype != tensor.Float16 && dtype != tensor.Bfloat16 && dtype < tensor.Float8E5M2 && !strings.HasPrefix(dtype.String(), "q")
}

// isRawInGo reports whether the input is empty, so that no Go array tells its shape.
func (f feed) isRawInGo() bool { return !f.isString() && slices.Contains(f.size, 0) }

func goValue(f feed, position int) string {
	if f.isRawInGo() {
		return fmt.Sprintf("tf.ReadTensor(tf.DataType(%d), []int64{%s}, bytes.NewReader(nil))", f.dtype, numbers(f.size))
	}
	var literal strings.Builder
	for _, size := range f.size {
		fmt.Fprintf(&literal, "[%d]", size)
	}
	literal.WriteString(f.dtype.String())
	switch isScalar := len(f.size) == 0; {
	case f.serialized() != "":
		if isScalar {
			literal.Reset()
		}
		nested(&literal, f.size, "{", "}", func() string { return "bytes" + strconv.Itoa(position) })
	case !isScalar:
		literal.WriteString("{" + numbers(f.values) + "}")
	case f.isString():
		return `tf.NewTensor("")`
	case f.dtype == tensor.Bool:
		return "tf.NewTensor(false)"
	default:
		literal.WriteString("(0)")
	}
	return "tf.NewTensor(" + literal.String() + ")"
}
