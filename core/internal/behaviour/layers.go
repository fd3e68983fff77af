package behaviour

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// This file has the rules for graphs whose nodes are Keras layers.

// unset is the text of a setting that is None, which counts as one that is not stored.
const unset = "None"

const trainingArgument = "(argument training)"

// saidElsewhere has the settings that make no difference, or that the inputs or the vocabulary show.
var saidElsewhere = strings.Fields("name batch_input_shape input_length vocabulary vocabulary_size has_input_vocabulary")

// offByDefault has the arguments for which False is as good as none.
var offByDefault = []string{trainingArgument, "(argument use_causal_mask)", "(argument return_attention_scores)"}

// runsOutsideCode has the stock layers that depend on more than their config. Even bytecode reads globals.
var runsOutsideCode = strings.Fields("Lambda TFSMLayer TorchModuleWrapper JaxLayer FlaxLayer")

// isTraining reports whether a layer acts as in training even in inference.
func isTraining(call format.LayerCall) bool {
	dependsOnIt := call.Layer.Config.Get("rate", "stddev", "seed", "dropout", "momentum", "layer", "cell").Exists()
	return call.Keywords.Get("training").Bool(false) || call.IsInTraining && dependsOnIt
}

// isIdle reports whether a layer hands its input on, unless the model is being trained.
func (m *model) isIdle(node *graph.Node) bool {
	call := m.layers.Calls[node.Name]
	isForTraining := strings.Contains(node.Op, "Dropout") || node.Op == "GaussianNoise" || node.Op == "ActivityRegularization"
	return isForTraining && call.Call != nil && call.Layer.Kind == kerasconfig.Stock && !isTraining(call) &&
		slices.Contains([]string{"", "float32"}, node.Attr("dtype").Text())
}

func (m *model) addLayerSettings(t *term) {
	call := m.layers.Calls[t.node.Name]
	if call.Call == nil {
		return
	}
	isIdle, isTraining := m.isIdle(t.node), isTraining(call)
	var add func(name string, value kerasconfig.Value, isForTraining bool)
	addConfig := func(prefix string, config kerasconfig.Value, isForTraining bool) {
		for key, value := range config.Members() {
			if prefix != "" && key != "name" || !slices.Contains(saidElsewhere, key) {
				add(prefix+key, value, isForTraining || kerasconfig.IsForTraining(key) && !isTraining)
			}
		}
	}
	add = func(name string, value kerasconfig.Value, isForTraining bool) {
		class, text := value.Class(), ""
		switch isObject := value.Get("config").IsObject() && !strings.HasPrefix(class, "__") && !strings.HasSuffix(class, "Policy"); {
		case class != "" && isObject && !isForTraining: // a wrapped layer, or an activation
			text = class
			addConfig(name+".", value.Get("config"), false)
		case name == "axis":
			text = t.axesFromEnd(kerasgraph.Spell(value))
		default:
			text = kerasgraph.Spell(value)
		}
		t.settings = append(t.settings, setting{name, text, isForTraining})
	}
	const bytesPerNode = 64
	if call.Number > 0 {
		m.room -= len(call.Layer.Config.JSON()) / bytesPerNode
	}
	switch {
	case m.room < 0:
		t.doubt = "shared layers whose configs are too large to compare at each call"
	case call.Layer.Kind == kerasconfig.Custom:
		t.doubt = customCode(t.op)
		addConfig("", call.Layer.Config, false)
	case slices.Contains(runsOutsideCode, t.op):
		t.doubt = "the " + t.op + " layer " + t.node.Name + ", whose code is not compared"
	default:
		addConfig("", call.Layer.Config, isIdle)
	}
	for name, value := range kerasgraph.Arguments(call.Call) {
		if name != trainingArgument && (value.Bool(true) || !slices.Contains(offByDefault, name)) {
			add(name, value, isIdle)
		}
	}
	if isTraining {
		t.settings = append(t.settings, setting{name: trainingArgument, text: "True"})
	}
}

func customCode(name string) string { return "the custom " + name + ", whose code is not in the file" }

// layerCall keys the ends as Python passes them: in a dict, or else by position. Inputs can be passed by name too.
func (m *model) layerCall() call {
	c := call{key: savedmodel.DefaultSignatureKey}
	endOf := func(port format.LayerPort, key string) end {
		e := endsOf([]savedmodel.Port{port.Port}, nil)[0]
		e.key, e.isPositional = key, port.DictKey == ""
		return e
	}
	inputKeys, outputKeys := inline.Names{}, inline.Names{}
	for _, port := range m.layers.Inputs {
		c.inputs = append(c.inputs, endOf(port, inputKeys.Take(cmp.Or(port.DictKey, port.Key))))
	}
	for i, port := range m.layers.Outputs {
		c.outputs = append(c.outputs, endOf(port, outputKeys.Take(cmp.Or(port.DictKey, "#"+strconv.Itoa(i+1)))))
	}
	return c
}

// compareInputOrder reports inputs that kept their names, but not their places in a list.
func (r *report) compareInputOrder(calls [2]call) {
	a, b := calls[0].inputs, calls[1].inputs
	for i, e := range b {
		if e.isPositional && e.mate >= 0 && e.mate != i && len(a) == len(b) && a[e.mate].isPositional {
			key := func(e end) string { return e.key }
			c := changeOf(Inputs, "the order", join(a, key), join(b, key))
			c.Site = Site{Signature: calls[1].key, Scope: "the inputs", Layer: "the inputs"}
			r.add(&r.Changes, c)
			return
		}
	}
}

// axesFromEnd spells the axes of a normalization alike for Keras 2, which stores [3], and Keras 3, which stores -1.
func (t *term) axesFromEnd(text string) string {
	shapes := t.node.StoredShapes()
	if !strings.HasSuffix(t.op, "Normalization") || len(shapes) == 0 {
		return text
	}
	return join(strings.Split(strings.Trim(text, "[]"), ", "), func(word string) string {
		if axis, err := strconv.Atoi(word); err == nil && axis >= 0 {
			return strconv.Itoa(axis - len(shapes[0]))
		}
		return word
	})
}

// vocabulary is the table of a lookup layer, from its file or its config, or nil.
func (m *model) vocabulary(node *graph.Node) *Stored {
	if m.family != Layers || node.Op != "TextVectorization" && !strings.HasSuffix(node.Op, "Lookup") {
		return nil
	}
	layer := m.layers.Calls[node.Name].Layer
	if m.vocabularies[layer] == nil { // the file is linked to the layer's first call
		m.vocabularies[layer] = &Stored{Name: node.Name, fill: func() (*entries, string) { return m.readVocabulary(node) }}
	}
	return m.vocabularies[layer]
}

func (m *model) readVocabulary(node *graph.Node) (table *entries, doubt string) {
	if file := m.assets[node.Name]; file != "" {
		return m.readLines(file, func(line []byte, number int64) (key, value string, ok bool) {
			return string(line), strconv.FormatInt(number, 10), true
		})
	}
	words := m.layers.Calls[node.Name].Layer.Config.Get("vocabulary")
	if !words.IsList() {
		return nil, "the layer " + node.Name + ", whose vocabulary is not in the file"
	}
	table = &entries{}
	for word := range words.Items() {
		table.add(kerasgraph.Spell(word), strconv.Itoa(len(table.keys)))
	}
	return table, ""
}

// compareIdle pairs the layers that only training uses: in their order if both sides have as many, and otherwise by name.
func (j *judge) compareIdle() {
	a, b := j.a.idle, j.b.idle
	left := map[string]int{}
	keyOf := func(layers []term, i int) string {
		if len(a) == len(b) {
			return strconv.Itoa(i) + layers[i].op
		}
		return layers[i].name() + " " + layers[i].op
	}
	for i := range a {
		left[keyOf(a, i)] = i
	}
	for i := range b {
		if at, found := left[keyOf(b, i)]; found {
			j.compareSettings(&a[at], &b[i])
			delete(left, keyOf(b, i))
		} else {
			j.add(&j.Training, Change{Site: j.site(&b[i]), Kind: Added, B: b[i].op, Detail: b[i].op + " was added"})
		}
	}
	for i := range a {
		if _, isLeft := left[keyOf(a, i)]; isLeft {
			site := Site{Signature: j.signature, Scope: a[i].name(), Layer: a[i].name()}
			j.add(&j.Training, Change{Site: site, Kind: Removed, A: a[i].op, Detail: a[i].op + " was removed"})
		}
	}
}
