package tflite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// attributes is an operator's options, its version, and how its tensors are named and scaled.
func (d *drawing) attributes(g *subgraph, op *operator) []graphbuild.Attr {
	attrs := append(flexAttributes(op.flexNode), graphbuild.Int("(version)", op.version))
	for _, o := range op.options {
		attr := graphbuild.Text(strings.TrimLeft(o.name, "_"), clip(spell(o.value), 4000))
		if o.isDefault {
			attr = attr.AsDefault()
		}
		attrs = append(attrs, attr)
	}
	for part, index := range op.callees() {
		if index >= 0 && index < int64(len(d.bodies)) {
			attrs = append(attrs, graphbuild.Func(part, d.bodies[index]))
		}
	}
	const few = 8
	for position, v := range g.values(op.outputs[:min(len(op.outputs), few)]) {
		label := "(output"
		if len(op.outputs) > 1 {
			label += " " + strconv.Itoa(position)
		}
		attrs = append(attrs, graphbuild.Text(label+" tensor)", clip(v.key, 1000)))
		if q := v.scaling(); q != nil {
			attrs = append(attrs, graphbuild.Text(label+" scale)", q.Formula()))
		}
	}
	return attrs
}

// flexAttributes takes those of a TensorFlow NodeDef, but none if it is damaged.
func flexAttributes(node []byte) (attrs []graphbuild.Attr) {
	var err error
	for r := wire.FromBytes("", node).Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|5 {
			name, message := r.RawEntry()
			if value, err := message.Bytes(); err == nil && !strings.HasPrefix(name, "_") {
				attrs = append(attrs, graphbuild.Encoded(name, value))
			}
		}
	}
	if err != nil {
		return nil
	}
	return attrs
}

// remarks say in a few words what the op and its weights do not.
func remarks(op *operator) (words []string) {
	pair := func(label, height, width string, usual int64) {
		h, isSet := op.option(height).(int64)
		if w, _ := op.option(width).(int64); isSet && (h != usual || w != usual) {
			words = append(words, fmt.Sprintf("%s%d×%d", label, h, w))
		}
	}
	pair("", "filter_height", "filter_width", 0)
	pair("stride ", "stride_h", "stride_w", 1)
	pair("dilation ", "dilation_h_factor", "dilation_w_factor", 1)
	if activation, _ := op.option("fused_activation_function").(string); activation != "" && activation != "NONE" {
		words = append(words, strings.ToLower(clip(activation, maxName)))
	}
	if name, _ := op.option("name").(string); op.op == "STABLEHLO_COMPOSITE" && name != "" {
		words = append(words, clip(name, maxName))
	}
	if _, isFlex := op.flexOp(); op.isCustom && !isFlex {
		words = append(words, "custom")
	}
	return words
}
