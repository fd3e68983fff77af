// Package kerasgraph draws a Keras config as a graph, for each format that holds one.
package kerasgraph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A drawer makes the graph of a model, with a node for each call of a layer and a scope for each call of a nested model.
type drawer struct {
	variables   map[*kerasconfig.Layer][]Variable
	nodes       map[*kerasconfig.Layer]weights.Node
	body        *graphbuild.Body
	meanings    map[string]graphbuild.Meaning
	weightNodes map[*kerasconfig.Layer][]graphbuild.Input
	storedNodes map[*weights.Weight]graphbuild.Tensor
	uses        map[*kerasconfig.Layer]int // how often each layer is drawn
	calls       calls
	layers      *format.Layers
}

// A Drawing is the graph of a model.
type Drawing struct {
	MetaGraph       *savedmodel.MetaGraph
	Nodes           map[*kerasconfig.Layer]weights.Node // of each layer's first call
	Inputs, Outputs []savedmodel.Port                   // in the model's own order; its signature has them by key
	Layers          *format.Layers
}

// Draw makes the graph of a model that has one, and gives each stored variable its Node.
func Draw(ctx context.Context, file string, model *kerasconfig.Layer, variables map[*kerasconfig.Layer][]Variable) (Drawing, error) {
	meanings := map[string]graphbuild.Meaning{}
	builder := graphbuild.New(func(op string) (graphbuild.Meaning, bool) {
		meaning, isStock := meanings[op]
		return meaning, isStock
	})
	d := &drawer{
		variables, map[*kerasconfig.Layer]weights.Node{}, builder.Top, meanings,
		map[*kerasconfig.Layer][]graphbuild.Input{}, map[*weights.Weight]graphbuild.Tensor{}, map[*kerasconfig.Layer]int{}, calls{},
		&format.Layers{Calls: map[string]format.LayerCall{}},
	}
	builder.Rules = d.calls.rules
	d.countUses(model, 1)
	g := model.Graph
	tensors := d.draw(g.Declared, "", nil, false)
	d.layers.Inputs, d.layers.Outputs = ports(g.Inputs, tensors), ports(g.Outputs, tensors)
	inputs, outputs := withoutDictKeys(d.layers.Inputs), withoutDictKeys(d.layers.Outputs)
	signature := &savedmodel.Signature{Key: "serving_default", Inputs: slices.Clone(inputs), Outputs: slices.Clone(outputs)}
	metaGraph, err := builder.MetaGraph(ctx, file, signature)
	return Drawing{metaGraph, d.nodes, inputs, outputs, d.layers}, err
}

// LayerCount leaves out the nested models themselves, and the inputs that Keras does not count.
func LayerCount(model *kerasconfig.Layer) (count int) {
	for l := range model.All() {
		if l.Graph == nil && !l.IsImplied && (l.Kind != kerasconfig.Input || l.Parent == model) {
			count++
		}
	}
	return count
}

func (d *drawer) countUses(model *kerasconfig.Layer, times int) {
	for _, l := range model.Graph.Layers {
		if d.uses[l] = times * len(l.Calls); l.Graph != nil {
			d.countUses(l, d.uses[l])
		}
	}
}

// drawn has the outputs of each call of one graph, by its Index.
type drawn [][]graphbuild.Tensor

func (t drawn) at(source kerasconfig.Source) (graphbuild.Tensor, bool) {
	if source.Call == nil || source.Output >= len(t[source.Call.Index]) || t[source.Call.Index][source.Output].Node == "" {
		return graphbuild.Tensor{}, false
	}
	return t[source.Call.Index][source.Output], true
}

// ports are named after their layers, as Keras names them.
func ports(own []kerasconfig.Port, tensors drawn) (named []format.LayerPort) {
	counts := map[string]int{}
	for _, port := range own {
		if t, exists := tensors.at(port.Source); exists {
			key := port.Call.Layer.Name
			if counts[key]++; counts[key] > 1 {
				key += "_" + strconv.Itoa(counts[key]-1)
			}
			named = append(named, format.LayerPort{Port: t.Port(key), DictKey: port.Key})
		}
	}
	return named
}

func withoutDictKeys(ports []format.LayerPort) (bare []savedmodel.Port) {
	for _, port := range ports {
		bare = append(bare, port.Port)
	}
	return bare
}

// draw adds the calls of a graph. The arguments stand for its inputs; an input without one is fed.
func (d *drawer) draw(trace *kerasconfig.Trace, scope string, arguments []graphbuild.Input, isInTraining bool) drawn {
	g := trace.Graph
	tensors := make(drawn, len(g.Calls))
	for i, port := range g.Inputs[:min(len(g.Inputs), len(arguments))] {
		if port.Call != nil {
			tensors[port.Call.Index] = []graphbuild.Tensor{arguments[i].Tensor}
		}
	}
	for i, call := range g.Calls {
		name := scope + call.Layer.Name
		if call.Number > 0 {
			name += "#" + strconv.Itoa(call.Number+1)
		}
		var inputs []graphbuild.Input
		for _, argument := range call.Inputs {
			if t, exists := tensors.at(argument.Source); exists {
				inputs = append(inputs, graphbuild.Input{Name: cmp.Or(argument.Keyword, "input"), Tensor: t})
			}
		}
		switch inner := trace.Inner[i]; {
		case tensors[i] != nil:
		case inner != nil:
			inside := d.draw(inner, name+"/", inputs, isInTraining || call.Keywords.Get("training").Bool(false))
			for _, port := range inner.Graph.Outputs {
				t, _ := inside.at(port.Source)
				tensors[i] = append(tensors[i], t)
			}
			d.placeAtLastOf(call.Layer, tensors[i])
		default:
			name = d.body.Name(name)
			tensors[i], d.layers.Calls[name] = d.drawCall(call, name, inputs, trace.Outputs[i]), format.LayerCall{Call: call, IsInTraining: isInTraining}
		}
	}
	return tensors
}

// placeAtLastOf lets a finding about a nested model point to the node of its output.
func (d *drawer) placeAtLastOf(model *kerasconfig.Layer, outputs []graphbuild.Tensor) {
	if _, isPlaced := d.nodes[model]; !isPlaced && len(outputs) > 0 && outputs[0].Node != "" {
		d.nodes[model] = *d.body.Place(outputs[0].Node)
	}
}

func (d *drawer) drawCall(call *kerasconfig.Call, name string, inputs []graphbuild.Input, outputs []kerasconfig.Tensor) []graphbuild.Tensor {
	l := call.Layer
	d.calls[name] = drawnCall{call, len(inputs) == len(call.Inputs)}
	node := graphbuild.Node{Name: name, Op: l.Class, Remarks: d.remarks(l)}
	for _, output := range outputs {
		node.Outputs = append(node.Outputs, graphbuild.Type{DType: output.DType, Shape: output.Shape})
	}
	first, isRepeat := d.nodes[l]
	if !isRepeat {
		d.nodes[l], d.weightNodes[l] = *d.body.Place(name), d.drawWeights(l)
	}
	// A large config, or many weights, at each of many calls would grow faster than the file.
	const small = 4096
	node.Attrs = []graphbuild.Attr{graphbuild.Text("config", "as in "+first.Name)}
	if !isRepeat || len(l.Config.JSON()) < small {
		node.Attrs = attributesOf(call)
	}
	if !isRepeat || len(d.weightNodes[l]) < 64 {
		inputs = append(inputs, d.weightNodes[l]...)
	}
	if l.Kind == kerasconfig.Input {
		node.Attrs = append(node.Attrs, graphbuild.DType("dtype", outputs[0].DType), graphbuild.Shape("shape", outputs[0].Shape))
	}
	node.Inputs = inputs
	d.explain(l)
	return d.body.Add(node)
}

func (d *drawer) drawWeights(l *kerasconfig.Layer) (inputs []graphbuild.Input) {
	for _, v := range d.variables[l] {
		t, isDrawn := d.storedNodes[v.Stored]
		if !isDrawn {
			of := graphbuild.Type{Shape: v.Shape}
			if v.Stored != nil {
				of.DType = v.Stored.DType
			}
			var place *weights.Node
			if t, place = d.body.Weight(d.body.Name(l.Path+"/"+v.OwnName()), of); v.Stored != nil {
				v.Stored.Node, d.storedNodes[v.Stored] = place, t
			}
		}
		inputs = append(inputs, graphbuild.Input{Name: v.OwnName(), Tensor: t})
	}
	return inputs
}

var categories = map[kerasconfig.Group]ops.Category{
	kerasconfig.LinearGroup: ops.Linear, kerasconfig.RecurrentGroup: ops.Linear, kerasconfig.ArithmeticGroup: ops.Arithmetic,
	kerasconfig.ActivationGroup: ops.Activation, kerasconfig.NormalizationGroup: ops.Normalization,
	kerasconfig.PoolingGroup: ops.Reduction, kerasconfig.InputGroup: ops.Input, kerasconfig.PreprocessingGroup: ops.Input,
}

func (d *drawer) explain(l *kerasconfig.Layer) {
	group, summary := kerasconfig.Describe(l.Class)
	switch l.Kind {
	case kerasconfig.Input:
		d.meanings[l.Class] = graphbuild.Meaning{Category: ops.Input, Role: graph.Input, Explanation: summary}
	case kerasconfig.Stock:
		d.meanings[l.Class] = graphbuild.Meaning{Category: categories[group], Explanation: summary}
	case kerasconfig.Operator:
		if group = kerasconfig.ArithmeticGroup; l.Function() == l.Class {
			group = kerasconfig.OperatorGroup(l.Class)
		}
		if summary == "" {
			d.meanings[l.Class] = graphbuild.Meaning{Category: categories[group], Explanation: "A function that was applied to tensors between the layers."}
		} else if _, isKnown := d.meanings[l.Class]; !isKnown {
			d.meanings[l.Class] = graphbuild.Meaning{Category: categories[group], Explanation: summary}
		}
	}
}

// remarks say in a few words what the class and the weights do not.
func (d *drawer) remarks(l *kerasconfig.Layer) (remarks []string) {
	add := func(remark string, applies bool) {
		if applies && remark != "" {
			remarks = append(remarks, remark[:min(len(remark), 100)])
		}
	}
	config := l.Config
	if wrapped := l.Wrapped(); wrapped.Exists() {
		config = wrapped.Get("config")
		add(wrapped.Class(), true)
	}
	add(l.Function(), l.Function() != l.Class)
	if size := config.Get("pool_size").Shape(); size != nil {
		add(strings.NewReplacer("[", "", "]", "", ", ", "×").Replace(size.String()), true)
	}
	if strides := config.Get("strides").Shape(); slices.ContainsFunc(strides, func(size int64) bool { return size > 1 }) && !strides.Equal(config.Get("pool_size").Shape()) {
		add("stride "+strings.NewReplacer("[", "", "]", "", ", ", "×").Replace(strides.String()), true)
	}
	add("rate "+config.Get("rate", "p").JSON(), l.Kind == kerasconfig.Stock && config.Get("rate", "p").IsSet())
	activation := NameOf(config.Get("activation"))
	add(activation, activation != "linear")
	add("custom", l.Kind == kerasconfig.Custom)
	add("frozen", !l.IsTrainable() && len(d.variables[l]) > 0)
	add(fmt.Sprintf("shared by %d calls", d.uses[l]), d.uses[l] > 1)
	return remarks
}

// NameOf is the name of a function or of an object's class, however it is stored.
func NameOf(v kerasconfig.Value) string {
	if v.Class() == "function" {
		return cmp.Or(v.Get("config").Text(), v.Get("registered_name").Text())
	}
	return cmp.Or(v.Text(), v.Class())
}
