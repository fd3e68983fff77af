package xla

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
)

// WrappedMain is the real program of a module whose main only checks sizes or hands on a token.
const WrappedMain = "_wrapped_jax_export_main"

// A drawing makes a function of each function and region of a module.
type drawing struct {
	builder   *graphbuild.Builder
	place     string
	digest    string
	functions map[string]*graphbuild.Body
	stored    io.ReaderAt // the module in the file
	constants map[string]*Constant
	callbacks []*graph.Function // of TensorFlow, by the module's numbers for them; nil where one is missing
	room      int               // for the values that regions use from outside, which each branch takes anew
}

// A sheet is one function or region while it is drawn.
type sheet struct {
	*drawing
	body    *graphbuild.Body
	name    string
	isOuter bool   // the names of its ops start at the model, and not at a call
	scope   string // around all its ops
	around  string // of a region: the name of its op, which those of its own ops may repeat
	tensors map[*vhlo.Value]graphbuild.Tensor
}

// draw fills in the program's Graph, Main and constants.
func (p *Program) draw(m *Module, module *vhlo.Module) error {
	d := &drawing{
		builder: graphbuild.New(meaningOf), place: m.Place, digest: p.Digest, functions: map[string]*graphbuild.Body{},
		stored: m.stored().Section(), constants: map[string]*Constant{}, room: 4 * vhlo.MaxOps,
	}
	d.builder.Rules = rulesOf
	for _, callback := range m.Node().Attr("function_list").Funcs() {
		d.callbacks = append(d.callbacks, m.Body.Graph().FunctionNamed(callback.Name))
	}
	sheets, mainName := make([]*sheet, len(module.Functions)), ""
	for i, function := range module.Functions {
		if sheets[i] = d.newSheet(function.Name, function.Name == "main" || function.Name == WrappedMain); len(function.Ops) > 0 {
			d.functions[function.Name] = sheets[i].body
		}
	}
	for i, function := range module.Functions {
		s, arguments, results := sheets[i], function.Arguments, resultsOf(&function.Region)
		if function.Name == "main" && d.functions[WrappedMain] != nil {
			s.scope = "input_sizes/"
		}
		// TensorFlow itself supplies the first arguments, such as the platform or a token, and takes the token back.
		supplied, taken := len(arguments)-inline.DataInputs(m.Node()), len(results)-len(m.Node().Attr("Tout").DTypes())
		if function.Name == "main" && len(function.Ops) > 0 && supplied >= 0 && taken >= 0 {
			for _, argument := range arguments[:supplied] {
				node := graphbuild.Node{Name: s.body.Name(s.scope + "supplied"), Op: suppliedOp, Attrs: []graphbuild.Attr{graphbuild.Int("position", int64(argument.ID))}}
				s.add(node, []*vhlo.Value{argument})
			}
			arguments, results, mainName = arguments[supplied:], results[taken:], s.body.Function
		}
		s.fill(function.Ops, arguments, results)
	}
	if d.room < 0 {
		return vhlo.ErrTooLarge
	}
	// The program outlives the question that first needs it, and the reader's limits bound the work.
	built, err := d.builder.MetaGraph(context.Background(), m.Node().Stored().File())
	if err != nil {
		return fmt.Errorf("cannot be drawn: %w", err)
	}
	p.Graph, p.Main, p.constants, built.Graph.Host = built.Graph, built.Graph.FunctionNamed(mainName), d.constants, m.NodeAt
	for _, callback := range d.callbacks {
		if callback != nil {
			p.Graph.Borrow(callback)
		}
	}
	return nil
}

func digestOf(data []byte) string {
	return fmt.Sprintf("%d bytes, CRC %08x", len(data), crc32.ChecksumIEEE(data))
}

func (d *drawing) newSheet(name string, isOuter bool) *sheet {
	name = strings.ReplaceAll(name[:min(len(name), maxName)], separator, "_")
	return &sheet{d, d.builder.Function(d.place + separator + name), name, isOuter, "", "", map[*vhlo.Value]graphbuild.Tensor{}}
}

func resultsOf(region *vhlo.Region) []*vhlo.Value {
	if last := len(region.Ops) - 1; last >= 0 && region.Ops[last].IsReturn() {
		return region.Ops[last].Operands
	}
	return nil
}

func (s *sheet) fill(ops []*vhlo.Op, arguments, results []*vhlo.Value) {
	for i, argument := range arguments {
		s.tensors[argument] = s.body.Input(s.body.Name("arg"+strconv.Itoa(i)), typeOf(argument.Type))
	}
	names := s.namesOf(ops)
	for _, op := range ops {
		switch {
		case op.IsReturn() || s.room < 0:
		case op.Name == "constant" && len(op.Results) == 1:
			s.drawConstant(op, names[op])
		default:
			s.drawOp(op, names[op])
		}
	}
	returned := make([]graphbuild.Tensor, len(results))
	for i, result := range results {
		returned[i] = s.tensors[result]
	}
	s.body.Return(returned...)
}

func (s *sheet) add(node graphbuild.Node, results []*vhlo.Value) {
	outputs := make([]graphbuild.Type, len(results))
	for i, result := range results {
		outputs[i] = typeOf(result.Type)
	}
	node.Outputs = append(outputs, node.Outputs...)
	for i, output := range s.body.Add(node)[:len(results)] {
		s.tensors[results[i]] = output
	}
}

func (s *sheet) drawOp(op *vhlo.Op, name string) {
	node := graphbuild.Node{Name: s.body.Name(name), Op: op.Name}
	// What JAX asserts of symbolic sizes is settled when the module is compiled.
	node.RunsAnyway = (len(op.Results) == 0 || op.Attr("has_side_effect").Int != 0) && op.Attr("call_target_name").Text != "shape_assertion"
	isWhole := describe(&node, op)
	if callee := cmp.Or(op.Attr("callee").Text, op.Attr("decomposition").Text); s.functions[callee] != nil {
		node.Attrs = append(node.Attrs, graphbuild.Func("f", s.functions[callee]))
		if callee == WrappedMain { // so that it opens no scope
			node.Attrs = append(node.Attrs, graphbuild.Bool("_implied", true))
		}
	} else if callee != "" {
		node.Op, isWhole = missingCallOp, false
	}
	if callback := s.callbackOf(op); callback != nil {
		node.Attrs = append(node.Attrs, graphbuild.FuncNamed("f", callback.Name))
	}
	captured := s.drawRegions(&node, op)
	for _, operand := range slices.Concat(op.Operands, captured) {
		node.Inputs = append(node.Inputs, graphbuild.Input{Tensor: s.tensors[operand]})
	}
	if !isWhole {
		node.Attrs = append(node.Attrs, graphbuild.Text(UnreadAttr, s.digest))
	}
	s.add(node, op.Results)
}

// callbackOf is the function of TensorFlow that an op runs, or nil.
func (d *drawing) callbackOf(op *vhlo.Op) *graph.Function {
	for _, setting := range op.Attr("tf.backend_config").Items {
		if setting.Name == "called_index" && setting.Int >= 0 && setting.Int < int64(len(d.callbacks)) {
			return d.callbacks[setting.Int]
		}
	}
	return nil
}

// drawRegions makes a function of each region. The values that they use from outside become further inputs of the node.
func (s *sheet) drawRegions(node *graphbuild.Node, op *vhlo.Op) (captured []*vhlo.Value) {
	if applied := plainReducer(op); applied != "" {
		node.Attrs, node.Remarks = append(node.Attrs, graphbuild.Text("applies", applied)), append(node.Remarks, applied)
		return nil
	}
	captured = s.capturedBy(op)
	for i := range op.Regions {
		region, part := &op.Regions[i], regionName(op, i)
		inner, results := s.newSheet(s.name+"."+op.Name+"."+part, s.isOuter), resultsOf(region)
		if inner.around = pathOf(op, s.isOuter); op.Name == "while" && i == 1 { // a loop hands on all that it takes
			results = slices.Concat(results, captured)
			for _, value := range captured {
				node.Outputs = append(node.Outputs, typeOf(value.Type))
			}
		}
		if s.room -= len(captured) + 16; s.room < 0 {
			return nil
		}
		inner.fill(region.Ops, slices.Concat(region.Arguments, captured), results)
		node.Attrs = append(node.Attrs, graphbuild.Func(part, inner.body))
	}
	return captured
}

func (s *sheet) capturedBy(op *vhlo.Op) (captured []*vhlo.Value) {
	isListed := map[*vhlo.Value]bool{}
	for i := range op.Regions {
		for inner := range op.Regions[i].AllOps() {
			for _, operand := range inner.Operands {
				if _, isOutside := s.tensors[operand]; isOutside && !isListed[operand] {
					isListed[operand], captured = true, append(captured, operand)
				}
			}
		}
	}
	return captured
}

// plainReducer is the op of a region that only combines its two arguments, which is not worth a body.
func plainReducer(op *vhlo.Op) string {
	if len(op.Regions) != 1 || len(op.Regions[0].Ops) != 2 {
		return ""
	}
	region := &op.Regions[0]
	if only := region.Ops[0]; len(only.Attrs)+len(only.Regions) == 0 && len(only.Operands) == 2 &&
		slices.Equal(only.Operands, region.Arguments) && slices.Equal(only.Results, resultsOf(region)) {
		return only.Name
	}
	return ""
}

func regionName(op *vhlo.Op, position int) string {
	switch {
	case op.Name == "while" && position < 2:
		return [...]string{"cond", "body"}[position]
	case op.Name == "if" && position < 2:
		return [...]string{"then_branch", "else_branch"}[position]
	case op.Name == "case":
		return "branch_" + strconv.Itoa(position)
	case len(op.Regions) == 1:
		return "region"
	}
	return "region_" + strconv.Itoa(position)
}
