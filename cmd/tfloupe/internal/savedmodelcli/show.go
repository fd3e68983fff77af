// Package savedmodelcli prints what TensorFlow's "saved_model_cli show" prints. Scripts parse
// that text, so its wording and spacing are fixed.
package savedmodelcli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Flags are those of saved_model_cli. A nil one was not given, which differs from an empty one.
type Flags struct {
	All, ListOps         bool
	TagSet, SignatureDef *string
}

type printer struct {
	out io.Writer
}

func (p printer) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }

// Show prints nothing if it fails. Unlike saved_model_cli, it escapes the control characters in a name.
func Show(out io.Writer, model *core.Model, flags Flags) error {
	p := printer{out}
	switch {
	case flags.All:
		p.all(model)
	case flags.TagSet == nil:
		if flags.ListOps {
			p.printf("--list_ops must be paired with a tag-set or with --all.\n")
		}
		p.tagSets(model)
	default:
		return p.oneMetaGraph(model, flags)
	}
	return nil
}

func (p printer) tagSets(model *core.Model) {
	p.printf("The given SavedModel contains the following tag-sets:\n")
	for _, meta := range byTags(model) {
		p.printf("%s\n", repr(strings.Join(slices.Sorted(slices.Values(meta.Tags)), ", ")))
	}
}

func (p printer) all(model *core.Model) {
	for _, meta := range byTags(model) {
		p.printf("\nMetaGraphDef with tag-set: '%s' contains the following SignatureDefs:\n", plain.Text(strings.Join(meta.Tags, ", ")))
		for _, signature := range meta.Signatures {
			p.printf("\nsignature_def['%s']:\n", plain.Text(signature.Key))
			p.signature(signature, "  ")
		}
		p.ops(meta)
	}
	if at := slices.IndexFunc(model.MetaGraphs, func(m *savedmodel.MetaGraph) bool { return m.Objects != nil }); at >= 0 {
		p.functions(model.MetaGraphs[at].Objects)
	}
}

func (p printer) oneMetaGraph(model *core.Model, flags Flags) error {
	tags := strings.FieldsFunc(*flags.TagSet, func(r rune) bool { return r == ',' })
	at := slices.IndexFunc(model.MetaGraphs, func(m *savedmodel.MetaGraph) bool { return m.HasTags(tags) })
	if at < 0 {
		var sets []string
		for _, meta := range model.MetaGraphs {
			sets = append(sets, strings.Join(meta.Tags, ","))
		}
		return fmt.Errorf("%s has no meta graph with the tag-set %q; choose from %q", model.Name, *flags.TagSet, sets)
	}
	meta := model.MetaGraphs[at]
	var keys []string
	for _, signature := range meta.Signatures {
		keys = append(keys, signature.Key)
	}
	if flags.SignatureDef != nil && meta.Signature(*flags.SignatureDef) == nil {
		return fmt.Errorf("%s has no signature %q; choose from %q", model.Name, *flags.SignatureDef, keys)
	}
	if flags.ListOps {
		p.ops(meta)
	}
	if flags.SignatureDef != nil {
		p.signature(meta.Signature(*flags.SignatureDef), "")
		return nil
	}
	p.printf("The given SavedModel MetaGraphDef contains SignatureDefs with the following keys:\n")
	for _, key := range keys {
		p.printf("SignatureDef key: \"%s\"\n", plain.Text(key))
	}
	return nil
}

func (p printer) signature(signature *savedmodel.Signature, indent string) {
	side := func(noun string, ports []savedmodel.Port) {
		p.printf("%sThe given SavedModel SignatureDef contains the following %s(s):\n", indent, noun)
		for _, port := range ports {
			p.printf("%s  %ss['%s'] tensor_info:\n", indent, noun, plain.Text(port.Key))
			p.printf("%[1]s      dtype: %[2]s\n%[1]s      shape: %[3]s\n%[1]s      name: %[4]s\n", indent, port.DType.EnumName(), shapeOf(port), plain.Text(port.Tensor))
		}
	}
	side("input", signature.Inputs)
	side("output", signature.Outputs)
	p.printf("%sMethod name is: %s\n", indent, plain.Text(signature.Method))
}

func (p printer) ops(meta *savedmodel.MetaGraph) {
	set := "set()"
	if used := usedOps(meta.Graph); len(used) > 0 {
		set = "{" + reprs(used) + "}"
	}
	p.printf("The MetaGraph with tag set [%s] contains the following ops: %s\n", reprs(meta.Tags), set)
}

// usedOps follows plain calls only. Like TensorFlow, it misses what only a branch or a loop uses.
func usedOps(g *graph.Graph) []string {
	used, entered := map[string]bool{}, map[*graph.Function]bool{}
	bodies := []*graph.Body{&g.Body}
	use := func(name string) {
		if function := g.FunctionNamed(name); function == nil {
			used[name] = true
		} else if !entered[function] {
			entered[function] = true
			bodies = append(bodies, &function.Body)
		}
	}
	for ; len(bodies) > 0; bodies = bodies[1:] {
		for i := range bodies[0].Nodes {
			node := &bodies[0].Nodes[i]
			if use(node.Op); node.Op == "PartitionedCall" || node.Op == "StatefulPartitionedCall" {
				use(node.Attr("f").Func().Name)
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}

func byTags(model *core.Model) []*savedmodel.MetaGraph {
	return slices.SortedStableFunc(slices.Values(model.MetaGraphs), func(a, b *savedmodel.MetaGraph) int { return slices.Compare(a.Tags, b.Tags) })
}

func shapeOf(port savedmodel.Port) string {
	if port.Shape == nil && port.Encoding != savedmodel.Composite {
		return "unknown_rank"
	}
	sizes := make([]string, len(port.Shape))
	for i, size := range port.Shape {
		sizes[i] = strconv.FormatInt(size, 10)
	}
	return "(" + strings.Join(sizes, ", ") + ")"
}

func repr(text string) string { return objects.Value{Kind: objects.ValueString, Name: text}.String() }

func reprs(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = repr(text)
	}
	return strings.Join(quoted, ", ")
}
