package imports

import (
	"encoding/binary"
	"sort"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A form is an op with its attributes. Most nodes share one with many others, so it is judged once.
type form struct {
	def             *ops.Def // nil if the op is unknown
	inputs, outputs ports
	isOpen          bool   // attributes that are missing or left to a caller hide the types and numbers of its ports
	problem         string // with its attributes
}

// ports are a node's inputs or outputs, in runs of one type: the length of a list is a bare number in the file.
type ports []portRun

type portRun struct {
	arg   *ops.Arg
	dtype tensor.DType
	end   int
}

func (p ports) count() int {
	if len(p) == 0 {
		return 0
	}
	return p[len(p)-1].end
}

// at gives the zero run for a position past the end.
func (p ports) at(position int) portRun {
	if i := sort.Search(len(p), func(i int) bool { return p[i].end > position }); position >= 0 && i < len(p) {
		return p[i]
	}
	return portRun{}
}

func newForm(node *graph.Node, def *ops.Def) *form {
	f := &form{def: def}
	if def != nil {
		f.problem = attrProblem(node, def)
		f.inputs, f.outputs = f.expand(node, def.Inputs), f.expand(node, def.Outputs)
	}
	return f
}

func (f *form) expand(node *graph.Node, args []ops.Arg) (runs ports) {
	const maxListLength = 1 << 30
	attr := func(name string, want graph.AttrKind) graph.Attr {
		found := node.Attr(name)
		if declared := f.def.Attr(name); !found.Present && declared != nil {
			found = graph.AttrFromBytes(name, declared.Default)
		}
		if kind, isList := found.Kind(); kind != want && (kind != graph.AttrNone || !isList && found.Stored().Size() > 0 || !found.Present) {
			f.isOpen = true
		}
		return found
	}
	for i := range args {
		arg := &args[i]
		if arg.TypeListAttr != "" {
			for _, dtype := range attr(arg.TypeListAttr, graph.AttrDType).DTypes() {
				runs = append(runs, portRun{arg, dtype, runs.count() + 1})
			}
			continue
		}
		dtype, length := arg.DType, int64(1)
		if arg.TypeAttr != "" {
			dtype = attr(arg.TypeAttr, graph.AttrDType).DType()
		}
		if arg.NumberAttr != "" {
			length = max(0, min(attr(arg.NumberAttr, graph.AttrInt).Int(), maxListLength))
		}
		runs = append(runs, portRun{arg, dtype, runs.count() + int(length)})
	}
	return runs
}

// formKey spells all that a node's form depends on. It is not ok if that is too long to be worth remembering.
// It also tells which attributes need a closer look for each node.
func formKey(key []byte, node *graph.Node) (_ []byte, ok, mayCall, isColocated bool) {
	const attrField, maxValueSize = wire.Bytes | 5, 1 << 10
	key, ok = append(binary.AppendUvarint(key, uint64(len(node.Op))), node.Op...), true
	var err error // package parse reports damage
	for r := node.Stored().Read(&err); r.Next(); {
		if r.Tag != attrField {
			continue
		}
		name, value := r.RawEntry()
		if name == "_output_shapes" {
			continue
		}
		isColocated = isColocated || name == "_class"
		kind := graph.AttrNone
		if field := value.Read(&err); field.Next() {
			kind = graph.AttrKind(field.Tag.Number())
		}
		isList := kind == 1
		if mayCall = mayCall || kind == graph.AttrFunc || isList; strings.HasPrefix(name, "_") {
			continue
		}
		key = append(append(binary.AppendUvarint(key, uint64(len(name))), name...), byte(kind))
		switch {
		case kind == graph.AttrTensor || kind == graph.AttrShape || kind == graph.AttrFunc || kind == graph.AttrFloat:
		case name == "shared_name" || name == "debug_name":
		case value.Size() > maxValueSize:
			ok = false
		default:
			data, _ := value.Bytes() // in memory, since it is small
			key = append(binary.AppendUvarint(key, uint64(len(data))), data...)
		}
	}
	return key, ok && err == nil, mayCall, isColocated
}

// formOf judges a node by the declaration of its op that suits it best, so that a fault holds in every release.
func (c *checker) formOf(node *graph.Node) *form {
	f := newForm(node, c.graph.Def(node.Op))
	if f.problem == "" || c.graph.FunctionNamed(node.Op) != nil {
		return f
	}
	releases := ops.Releases()
	for i := range releases {
		if def := releases[len(releases)-1-i].Lookup(node.Op); def != nil && attrProblem(node, def) == "" {
			return newForm(node, def)
		}
	}
	if _, isDeclared := c.graph.Declared[node.Op]; !isDeclared && c.graph.Producer > releases[len(releases)-1].Producer() {
		f.problem, f.isOpen = "", true // the newer release that wrote it may allow more
	}
	return f
}
