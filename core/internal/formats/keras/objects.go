package keras

import (
	"cmp"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
)

// An object is something that a config builds: a layer, an initializer, an optimizer.
type object struct {
	entry kerasconfig.Value
	layer *kerasconfig.Layer // that it is or belongs to; nil in the training config

	isForTraining bool // inference does not use it
}

// class leaves off what Keras 2 puts before the names of its own optimizers.
func (o object) class() string {
	if name, isRegistered := strings.CutPrefix(o.entry.Class(), "Custom>"); isRegistered && o.layer == nil && keras3.has(name) {
		return name
	}
	return o.entry.Class()
}

func (o object) config() kerasconfig.Value { return o.entry.Get("config") }

// isListed reports whether it is a model, or an entry of one.
func (o object) isListed() bool { return o.layer != nil && o.entry == o.layer.Entry }

func (o object) isOperator() bool { return o.isListed() && o.layer.Kind == kerasconfig.Operator }

func (o object) isPolicy() bool {
	return strings.HasSuffix(o.class(), "Policy") || o.class() == "DTypePolicyMap"
}

// isNotation reports whether it only spells a Python value, such as a tuple.
func (o object) isNotation() bool {
	return strings.HasPrefix(o.class(), "__") || o.class() == "TensorShape" || o.class() == "TypeSpec" || o.class() == "function"
}

func (o object) isStock() bool {
	if o.entry.Get("module").Exists() {
		return kerasconfig.IsKerasModule(o.entry)
	}
	if kerasconfig.IsNamesake(o.entry) {
		return false
	}
	class := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(o.class(), "V1"), "V2"), " ")
	return o.isOperator() || o.isPolicy() || kerasconfig.IsStockLayer(o.class()) || keras2.has(class) || keras3.has(class)
}

// lookupName is the key under which Keras looks for a custom object.
func (o object) lookupName(name string) string {
	if registered := o.entry.Get("registered_name").Text(); strings.HasSuffix(registered, ">"+name) {
		return registered
	}
	return name
}

// place names the layer for people.
func (o object) place() string {
	if o.layer == nil {
		return "the training config"
	}
	return cmp.Or(o.layer.Path, o.layer.Name, o.layer.Class)
}

// objects lists all of them, the model first and the training config last.
func (m *model) objects() (all []object) {
	var add func(v kerasconfig.Value, l *kerasconfig.Layer, isForTraining bool)
	add = func(v kerasconfig.Value, l *kerasconfig.Layer, isForTraining bool) {
		if v.Class() != "" && v.Get("config").Exists() {
			all = append(all, object{v, l, isForTraining})
		}
		if v.Class() != "__tensor__" && v.Class() != "__numpy__" {
			for part := range v.Parts() {
				add(part, l, isForTraining)
			}
		}
	}
	addLayer := func(l *kerasconfig.Layer) {
		all = append(all, object{entry: l.Entry, layer: l})
		for key, argument := range l.Config.Members() {
			if l.Graph == nil || key != "layers" {
				add(argument, l, kerasconfig.IsForTraining(key))
			}
		}
		add(l.Entry.Get("inbound_nodes"), l, false) // a call's arguments are built too
	}
	if m.root != nil {
		addLayer(m.root)
	}
	for l := range m.layers() {
		if l.Entry.Exists() {
			addLayer(l)
		}
	}
	add(m.compile, nil, true)
	return all
}

// eachCustom visits the classes and functions that an object names, and that Keras lacks.
func (o object) eachCustom(visit func(name, kind, module string)) {
	module := o.entry.Get("module").Text()
	switch {
	case o.class() == "function":
		name := cmp.Or(o.config().Text(), o.entry.Get("registered_name").Text())
		if !kerasconfig.IsKerasModule(o.entry) && (module != "builtins" || !isStockFunction(name)) {
			visit(name, "function", module)
		}
	case o.isNotation():
	case !o.isStock():
		visit(o.class(), "class", module)
	case o.config().Get("function_type").Text() == "function":
		visit(o.config().Get("function").Text(), "function", o.config().Get("module").Text())
	default:
		for _, argument := range [...]string{"activation", "recurrent_activation", "fn"} {
			if name := o.config().Get(argument).Text(); name != "" && !isStockName(name) {
				visit(name, "function", "")
			}
		}
	}
}

func (m *model) customCode() (names []string) {
	for _, o := range m.objects() {
		if !o.isForTraining {
			o.eachCustom(func(name, _, _ string) { names = append(names, name) })
		}
	}
	return names
}

// namesIn gives the strings of a loss or a list of metrics, which may be nested.
func namesIn(v kerasconfig.Value) (names []string) {
	if v.IsText() {
		return []string{v.Text()}
	}
	if v.Class() == "" || v.IsList() {
		for part := range v.Parts() {
			names = append(names, namesIn(part)...)
		}
	}
	return names
}

// bytecodes gives the Python code in an object's own arguments, as it is stored.
func (o object) bytecodes() (codes []string) {
	if o.class() == "__lambda__" {
		return []string{cmp.Or(o.config().Get("code").Text(), o.config().Get("value").At(0).Text())}
	}
	for key, value := range o.config().Members() {
		if name, isType := strings.CutSuffix(key, "_type"); isType && value.Text() == "lambda" {
			function := o.config().Get(name)
			codes = append(codes, cmp.Or(function.At(0).Text(), function.Text()))
		}
	}
	// Keras 3 takes such a list for code, whatever its type says.
	if function := o.config().Get("function"); codes == nil && o.class() == "Lambda" && function.IsList() {
		codes = append(codes, function.At(0).Text())
	}
	return codes
}
