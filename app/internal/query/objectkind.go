package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	groupVariables = "Variables"
	groupSlots     = "Slots"
	groupFunctions = "Functions"
	groupTables    = "Tables"
	groupAssets    = "Assets"
	groupConstants = "Constants"
)

// An objectKind says what an object is, more closely than the file's own kinds do.
type objectKind struct {
	word, group string
	ownName     string // of a variable, layer or asset file
}

var classWords = map[string]string{
	"": "object", "_generic_user_object": "object", "signature_map": "signatures",
	"trackable_list_wrapper": "list", "trackable_tuple_wrapper": "tuple", "trackable_dict_wrapper": "dict",
}

func (s *Scope) objectKinds(tree *objectTree) []objectKind {
	kinds := make([]objectKind, len(tree.firsts))
	for id := range kinds {
		kinds[id] = s.classify(tree, id)
	}
	layers, _ := s.Model.KerasLayers() // without them, layers go by their base class
	for _, layer := range layers {
		if object := tree.Object(layer.Object); object != nil && object.Kind == objects.KindObject && layer.Class != "" {
			kinds[layer.Object] = objectKind{word: layer.Class, ownName: layer.Name}
		}
	}
	return kinds
}

func (s *Scope) classify(tree *objectTree, id int) objectKind {
	object := tree.Object(id)
	kind := objectKind{word: string(object.Kind)}
	switch object.Kind {
	case objects.KindVariable:
		if kind.group = groupVariables; tree.places[tree.firsts[id]].slotOf >= 0 {
			kind.word, kind.group = "slot", groupSlots
		}
		if variable := tree.variables.ByObject(id); variable != nil {
			kind.ownName = variable.Name
		}
	case objects.KindFunction, objects.KindTrace:
		kind.group = groupFunctions
	case objects.KindAsset:
		kind.group, kind.ownName = groupAssets, s.assetOf(object).Filename
	case objects.KindConstant, objects.KindCapturedTensor:
		kind.group = groupConstants
	case objects.KindObject:
		kind.word = cmp.Or(classWords[object.Class], strings.Replace(object.Class, "_tf_keras_", "Keras ", 1))
	}
	_, table := s.tableNode(tree, id)
	if table != nil || slices.ContainsFunc(object.Stored, func(stored objects.Stored) bool { return stored.Attribute == "table" }) {
		kind.word, kind.group = "table", groupTables
	}
	return kind
}

func (s *Scope) assetOf(object *objects.Object) savedmodel.Asset {
	if object.Kind != objects.KindAsset || object.Asset < 0 || object.Asset >= len(s.Meta.Assets) {
		return savedmodel.Asset{}
	}
	return s.Meta.Assets[object.Asset]
}

// tableNode finds the node that makes a resource, if that is a lookup table.
func (s *Scope) tableNode(tree *objectTree, id int) (function string, node *graph.Node) {
	if tree.Objects[id].Kind != objects.KindResource {
		return "", nil
	}
	const maxNodes = 16 // such a function has the table's node and little else
	if create := tree.Object(childOf(tree.Graph, id, "_create_resource")); create != nil && len(create.Traces) > 0 {
		if f := s.Meta.Graph.FunctionNamed(create.Traces[0]); f != nil {
			for i := range min(len(f.Nodes), maxNodes) {
				if f.Nodes[i].Attr("key_dtype").Present {
					return f.Name, &f.Nodes[i]
				}
			}
		}
	}
	return "", nil
}

// objectValue sums an object up in a few words, or is "" for one that only holds others.
func (s *Scope) objectValue(tree *objectTree, id int) string {
	object := tree.Object(id)
	if variable := tree.variables.ByObject(id); variable != nil {
		values, err := s.Model.Tensor(variable.Key)
		return typeAndValue(variable.DType, variable.Shape, values, err)
	}
	if _, table := s.tableNode(tree, id); table != nil {
		return table.Attr("key_dtype").DType().String() + " → " + table.Attr("value_dtype").DType().String()
	}
	switch object.Kind {
	case objects.KindConstant:
		if node := s.Meta.Graph.Node(object.Node); node != nil {
			constant := node.Attr("value").Constant()
			values, err := constant.Tensor()
			return typeAndValue(constant.DType, constant.Shape, values, err)
		}
	case objects.KindFunction:
		parameters, _ := object.Parameters() // the details name the damage
		return strings.TrimPrefix(parameters+", "+plain.Count(len(object.Traces), "trace"), ", ")
	case objects.KindTrace:
		return traceArguments(tree, object)
	}
	return ""
}

func traceArguments(tree *objectTree, object *objects.Object) string {
	var spelled []string
	for _, name := range object.Traces[:min(1, len(object.Traces))] {
		arguments, _ := tree.Traces[name].NamedArguments(object) // the details name the damage
		for _, argument := range arguments {
			if leaf := leafSetting(argument.Name, argument.Value); isSpec(argument.Value) {
				spelled = append(spelled, strings.TrimPrefix(leaf.Name+": "+leaf.Value, ": "))
			} else {
				spelled = append(spelled, argument.String())
			}
		}
	}
	return "(" + strings.Join(spelled, ", ") + ")"
}

// typeAndValue adds the value of a scalar.
func typeAndValue(dtype tensor.DType, shape tensor.Shape, values tensor.Tensor, err error) string {
	const maxBytes = 60
	text := dtype.String() + " " + shape.String()
	if err == nil && len(values.Shape) == 0 {
		if scalar, err := values.Values(0, 1, maxBytes); err == nil && len(scalar) == 1 {
			text += " = " + scalar[0].String()
		}
	}
	return text
}

func referenceCount(object *objects.Object) string {
	switch items := plain.Count(len(object.Children), "item"); {
	case len(object.Slots) > 0:
		return items + ", " + plain.Count(len(object.Slots), "slot")
	case len(object.Children) > 0:
		return items
	case len(object.Stored) > 0:
		return "stored in the checkpoint"
	}
	return "empty"
}
