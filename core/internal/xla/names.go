package xla

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
)

const maxName = 400

// nameOf leaves out of an op's path what the op around its region says already.
func (s *sheet) nameOf(op *vhlo.Op) string {
	path := pathOf(op, s.isOuter)
	if inner, isInside := strings.CutPrefix(path, s.around+"/"); isInside {
		return inner
	}
	return s.scope + strings.TrimPrefix(path, scopeOf(s.around))
}

func onlyPrepares(op *vhlo.Op) bool { return roleOf(op.Name) == graph.Reads }

func scopeOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

// IsFunctionScope reports whether a part of a name in a module's graph stands for a function or a region, and not for a layer.
func IsFunctionScope(g *graph.Graph, part string) bool {
	if g.Host.Body == nil {
		return false
	}
	isOfRegion := part == "body" || part == "checkpoint" || strings.HasPrefix(part, "branch_")
	isOfEinsum := strings.Contains(part, "->")
	return isOfRegion || isOfEinsum || g.FunctionNamed(g.Host.Body.Qualified(g.Host.Node().Name)+separator+part) != nil
}

// pathOf turns a location such as "jit(apply)/Mlp/Dense_1/dot_general" into scopes and a name.
// In an outer function the location starts at the model, and in any other at the call.
func pathOf(op *vhlo.Op, isOuter bool) string {
	location, _, _ := strings.Cut(op.Location[:min(len(op.Location), maxName)], "[") // older JAX adds the op's parameters
	var path []string
	parts := strings.Split(location, "/")
	for i, part := range parts {
		for strings.HasPrefix(part, "vmap(") && strings.HasSuffix(part, ")") { // which is no layer
			part = part[len("vmap(") : len(part)-1]
		}
		jitted, isJit := strings.CutPrefix(strings.TrimPrefix(part, "p"), "jit(")
		switch isLast := i == len(parts)-1; {
		case !isJit && !isLast && part != "":
			path = append(path, part)
		case isJit && !isLast && (!isOuter || len(path) == 0): // older JAX repeats the caller's scopes in a function
			path = nil
		case isJit:
			path = append(path, strings.TrimSuffix(jitted, ")"))
		case isLast && op.Name == "call":
			path = append(path, op.Attr("callee").Text)
		case isLast && (strings.HasPrefix(op.Name, part) || op.Name == "convolution" || op.Name == "compare" || op.Name == "select" || op.Name == "concatenate" || onlyPrepares(op)):
			path = append(path, op.Name) // JAX's word for it adds nothing, or is that of the op whose input it prepares
		case isLast:
			path = append(path, part)
		}
	}
	return strings.Join(path, "/")
}

// namesOf names the ops of a body. A constant goes with the first op that takes it, since its own location may be that of a distant op.
func (s *sheet) namesOf(ops []*vhlo.Op) map[*vhlo.Op]string {
	var steps []step
	for _, op := range ops {
		if op.Name != "constant" && !op.IsReturn() {
			name := s.nameOf(op)
			steps = append(steps, step{Op: op, scope: scopeOf(name), name: name[len(scopeOf(name)):]})
		}
	}
	if s.scope == "" {
		group(steps)
	}
	names, scopes := map[*vhlo.Op]string{}, map[*vhlo.Value]string{}
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		names[step.Op] = step.scope + step.group + step.name
		for _, operand := range step.Operands {
			scopes[operand] = step.scope + step.group
		}
	}
	for _, op := range ops {
		if op.Name == "constant" && len(op.Results) > 0 {
			names[op] = scopes[op.Results[0]] + op.Name
		}
	}
	return names
}
