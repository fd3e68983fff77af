package behaviour

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A setting is an attribute that does not have its default value, spelled in full.
type setting struct {
	name, text    string
	isForTraining bool
}

// sameOps has the ops that later releases, or freezing, write in place of others.
var sameOps = map[string]string{
	"Add": "AddV2", "StatelessWhile": "While", "StatelessIf": "If", "StatelessCase": "Case",
	"BatchMatMul": "BatchMatMulV3", "BatchMatMulV2": "BatchMatMulV3", "FusedBatchNorm": "FusedBatchNormV3", "FusedBatchNormV2": "FusedBatchNormV3",
	"ResourceGather": "GatherV2", "ResourceGatherNd": "GatherNd", "RefSwitch": "Switch", "LookupTableFind": "LookupTableFindV2",
}

var commutative = strings.Fields("AddV2 AddN Mul Maximum Minimum SquaredDifference Equal NotEqual LogicalAnd LogicalOr Add Multiply Average ADD MUL MAXIMUM MINIMUM" +
	" add multiply maximum minimum and or")

// hints are the attributes that say how to run an op, or name things, and leave its results alone.
var hints = strings.Fields("use_cudnn_on_gpu parallel_iterations output_shapes frame_name shared_name container tensor_array_name " +
	"validate_indices config config_proto executor_type grad_a grad_b grad_x grad_y summarize use_locking (version)")

// An opRules is what holds for every node of one op.
type opRules struct {
	op       string
	ignored  map[string]bool
	defaults map[string]string
	doubt    string
	commutes bool
	isRandom bool
}

func (m *model) rulesOf(g *graph.Graph, op string) *opRules {
	if rules := m.rules[op]; rules != nil {
		return rules
	}
	rules, def := &opRules{op: op, ignored: map[string]bool{}, defaults: map[string]string{}}, g.Def(op)
	m.rules[op] = rules
	isStock := g.Dialect.Knows(op)
	if same := sameOps[op]; same != "" && !g.IsBuilt {
		rules.op = same
	}
	rules.commutes, rules.isRandom = slices.Contains(commutative, rules.op), def != nil && def.Stateful && strings.Contains(op, "Random")
	switch {
	case m.family == Layers: // each layer says whether it is custom
		return rules
	case !isStock && (def == nil || def.Stateful || g.IsBuilt):
		rules.doubt = "the custom op " + op + ", which may hold a state of its own"
	case strings.Contains(op, "PyFunc"):
		rules.doubt = op + ", whose Python code is not in the file"
	case op == "ASSIGN_VARIABLE":
		rules.doubt = "variables that change from call to call, whose order of reads and writes is not compared"
	case op == "ImmutableConst" || def != nil && !g.IsBuilt && len(def.Inputs) == 0 && slices.ContainsFunc(def.Outputs, isHandle):
		rules.doubt = op + ", whose contents are not in the graph"
	}
	for i := 0; i < len(hints) && isStock; i++ {
		rules.ignored[hints[i]] = true
	}
	if def == nil {
		return rules
	}
	for _, arg := range def.Inputs { // these follow from the operands
		rules.ignored[arg.TypeAttr], rules.ignored[arg.NumberAttr], rules.ignored[arg.TypeListAttr] = true, true, true
	}
	if role := g.Role(op); strings.HasPrefix(op, "ResourceGather") || role == graph.Branch {
		rules.ignored["dtype"], rules.ignored["Tout"] = true, true
	}
	for _, attr := range def.Attrs {
		if attr.Default != nil {
			rules.defaults[attr.Name] = spell(g, graph.AttrFromBytes(attr.Name, attr.Default))
		}
	}
	return rules
}

func isHandle(arg ops.Arg) bool { return arg.DType == tensor.Resource || arg.IsRef }

// describe fills in a term's op and settings.
func (b *builder) describe(t *term) {
	rules := b.rulesOf(t.body.Graph(), t.node.Op)
	t.op, t.doubt, t.isRandom = rules.op, rules.doubt, rules.isRandom
	t.commutes = rules.commutes && len(t.operands) == 2 && (t.node.Op != "Add" || t.node.Attr("T").DType() != tensor.String)
	t.hasFunctions = b.graph.FunctionNamed(t.node.Op) != nil
	if b.family == Layers {
		b.addLayerSettings(t)
	} else {
		b.addAttributes(t, rules)
	}
	switch {
	case b.graph.Role(t.node.Op) == graph.Input: // which nothing feeds
		t.settings = append(t.settings, setting{name: "name", text: t.node.Name})
	case t.op == "ReadFile" && len(t.operands) > 0 && (b.at(t.operands[0]).stored == nil || b.at(t.operands[0]).stored.file == ""):
		t.doubt = "a file that is not among its assets"
	case b.graph.IsBuilt && len(t.operands) > 1: // an operand that is left out moves the later ones up
		var names []string
		for _, slot := range b.graph.InputSlots(t.node) {
			names = append(names, slot.Name)
		}
		t.settings = append(t.settings, setting{name: operandNames, text: strings.Join(slices.Compact(names), ", ")})
	}
}

func (b *builder) addAttributes(t *term, rules *opRules) {
	attrs, err := t.node.Attrs()
	if err != nil {
		t.doubt = "the damaged node " + t.node.Name
	}
	for _, attr := range attrs {
		if strings.HasPrefix(attr.Name, "_") || rules.ignored[attr.Name] || b.family == Lite && strings.HasSuffix(attr.Name, " tensor)") {
			continue
		}
		kind, _ := attr.Kind()
		switch {
		case attr.Err() != nil || kind == graph.AttrPlaceholder:
			t.doubt = "the attribute " + attr.Name + " of " + t.node.Name + ", which has no readable value"
		case kind == graph.AttrFunc:
			t.hasFunctions = true
		case kind == graph.AttrTensor:
			for _, value := range attr.Constants() {
				t.operands = append(t.operands, b.add(term{stored: b.constant(value, attr.Name)}))
			}
		default:
			text := spell(t.body.Graph(), attr)
			if usual, hasDefault := rules.defaults[attr.Name]; !hasDefault || text != usual {
				t.settings = append(t.settings, setting{name: attr.Name, text: text})
			}
		}
	}
}

const operandNames = "(operands)"

// spell gives equal texts for equal values, however they are encoded.
func spell(g *graph.Graph, attr graph.Attr) string {
	kind, isList := attr.Kind()
	var text string
	switch kind {
	case graph.AttrString:
		if text = join(attr.Texts(), strconv.Quote); g.IsBuilt {
			text = strings.Join(attr.Texts(), ", ")
		}
	case graph.AttrInt:
		text = join(attr.Ints(), func(n int64) string { return strconv.FormatInt(n, 10) })
	case graph.AttrFloat:
		text = join(attr.Floats(), func(x float32) string { return fmt.Sprint(x) })
	case graph.AttrBool:
		text = join(attr.Bools(), strconv.FormatBool)
	case graph.AttrDType:
		text = join(attr.DTypes(), tensor.DType.String)
	case graph.AttrShape:
		text = join(attr.Shapes(), tensor.Shape.String)
	default:
	}
	if isList {
		return "[" + text + "]"
	}
	return text
}

func join[T any](items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, ", ")
}

func (t *term) setting(name string) (setting, bool) {
	at := slices.IndexFunc(t.settings, func(s setting) bool { return s.name == name })
	if at < 0 {
		return setting{}, false
	}
	return t.settings[at], true
}
