package tflite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
)

// shortName is the first of the names that the converter has joined, without the ":0" of a TensorFlow tensor.
func (v *value) shortName() string {
	name, _, _ := strings.Cut(v.name, ";")
	return clip(strings.TrimSuffix(name, ":0"), maxName)
}

// madeUp has the beginnings of the names that the converter gives where TensorFlow's is lost.
var madeUp = []string{"arith.", "std.", "tfl.", "tf.Const", "cst", "StatefulPartitionedCall", "PartitionedCall", "Identity"}

// isNamed reports whether the name says where in the source model the tensor is from.
func (v *value) isNamed() bool {
	name := v.shortName()
	isMadeUp := func(start string) bool { return strings.HasPrefix(name, start) }
	return name != "" && (strings.Contains(name, "/") || !slices.ContainsFunc(madeUp, isMadeUp))
}

// nameOf an operator is that of its result, which has the scopes of its layer. An operator has none of its own.
func (g *subgraph) nameOf(op *operator, position int) string {
	if shared, _ := op.option("shared_name").(string); shared != "" {
		return clip(shared, maxName)
	}
	for _, v := range g.values(op.outputs) {
		if scope := torchScope(v.name); scope != "" {
			return scope + "/" + strings.ToLower(op.op)
		}
		if v.isNamed() {
			return cmp.Or(sourceOf(op, v), v.shortName())
		}
	}
	for _, v := range g.values(op.inputs) { // a model's output has lost its name, but the kernel may have it
		if source := sourceOf(op, v); source != "" && v.isConstant() && !strings.Contains(v.name, ";") {
			return source
		}
	}
	return strings.ToLower(op.op) + "_" + strconv.Itoa(position)
}

// torchScope is the innermost module of a name from PyTorch's converter, without the Python packages of the classes, and "" for any other name.
// That converter ends each path with ";", as in "pkg.Net;;pkg.Net/torch.nn.modules.linear.Linear_fc;2".
func torchScope(name string) string {
	innermost := ""
	for joined := range strings.SplitSeq(strings.TrimRight(name, "0123456789")+";", ";;") { // a name of TensorFlow's is left with a ";"
		if strings.Contains(joined, ".") && !strings.Contains(joined, ";") && strings.Count(joined, "/") >= strings.Count(innermost, "/") {
			innermost = joined
		}
	}
	modules := strings.Split(innermost, "/")
	for i, module := range modules {
		modules[i] = module[strings.LastIndexByte(module, '.')+1:]
	}
	return clip(strings.Join(modules, "/"), maxName)
}

// mainOps has a word from the name of the TensorFlow op at the heart of a fused operator.
var mainOps = map[string]string{"CONV_2D": "conv", "CONV_3D": "conv", "TRANSPOSE_CONV": "conv", "DEPTHWISE_CONV_2D": "depthwise", "FULLY_CONNECTED": "matmul"}

// sourceOf finds that op among the joined names. Earlier ones of its kind are of other layers, whose equal constants were merged.
func sourceOf(op *operator, v *value) string {
	if word := mainOps[op.op]; word != "" {
		for _, name := range slices.Backward(strings.Split(v.name, ";")) {
			if at := strings.LastIndexByte(name, '/'); at > 0 && strings.Contains(strings.ToLower(name[at:]), word) {
				return clip(name, maxName)
			}
		}
	}
	return ""
}

// titleOf a stored tensor is its layer and its part there. The name in the file is often made up, or that of an equal tensor.
func (d *drawing) titleOf(g *subgraph, v *value) string {
	taken := v
	for range 2 { // DENSIFY, then DEQUANTIZE
		if op := taken.reader; op != nil && roles[op.op] == graph.Reads && len(op.outputs) == 1 && op.outputs[0] >= 0 {
			taken = g.tensors[op.outputs[0]]
		}
	}
	op := taken.reader
	if op == nil {
		return cmp.Or(v.shortName(), v.key)
	}
	part := d.descriptions[op.op].input(taken.position)
	isLayerWeight := d.descriptions[op.op].Category == ops.Linear && part != "" && part != "input"
	if v.isNamed() && !strings.Contains(v.name, ";") && (!isLayerWeight || namesWeight(v.shortName())) {
		return v.shortName()
	}
	layer := op.name
	if end := strings.LastIndexByte(layer, '/'); end > 0 && isLayerWeight {
		layer = layer[:end]
	}
	return layer + "/" + cmp.Or(part, "input_"+strconv.Itoa(taken.position))
}

// namesWeight reports whether a name is a variable's, and not that of the op that read it.
func namesWeight(name string) bool {
	last := strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	return !strings.Contains(last, "biasadd") && slices.ContainsFunc([]string{"kernel", "weight", "bias"}, func(word string) bool { return strings.Contains(last, word) })
}
