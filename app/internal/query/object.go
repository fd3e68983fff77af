package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/objects"
)

// ObjectFacts is the details of an object.
type ObjectFacts struct {
	Ref                     Ref
	Path, Kind, Value       string
	OwnName, Class          string
	Trainable               link.Trainable
	Node, SlotOf            ObjectLink
	Keys, Slots, CapturedBy Some[ObjectLink]
	OtherPaths              Some[ObjectLink]
	Traces                  Some[TraceFacts]
	IsFunction              bool
	Damage                  string
}

// TraceFacts describes one trace of a function. The Settings are named as Python would reach them.
type TraceFacts struct {
	Function       ObjectLink
	Tensors, Baked Some[Setting]
	ResultType     string
	Results        Some[Setting]
	Captures       Some[ObjectLink]
}

// ObjectDetails describes the object that a Ref names. Its Ref is zero if there is none.
var ObjectDetails = Define("object", func(ctx context.Context, s *Scope, ref Ref) (ObjectFacts, error) {
	tree, err := s.objectTree(ctx)
	if err != nil || tree.placeOf(ref) < 0 {
		return ObjectFacts{}, err
	}
	id, place := ref.Object(), tree.placeOf(ref)
	object, kind := tree.Object(id), tree.kinds[id]
	facts := ObjectFacts{
		Ref: ref, Path: tree.path(place), Kind: kind.word, Value: s.objectValue(tree, id), OwnName: kind.ownName, Class: object.Class,
		Node: s.objectNode(tree, id), Keys: s.objectKeys(tree, id), IsFunction: kind.group == groupFunctions,
	}
	if variable := tree.variables.ByObject(id); variable != nil {
		facts.Trainable = variable.Trainable
	}
	facts.addReferences(tree, place)
	_, damage := object.Parameters()
	for _, name := range object.Traces {
		facts.Traces.add(func() TraceFacts {
			trace, err := s.describeTrace(tree, object, name)
			damage = cmp.Or(damage, err)
			return trace
		})
	}
	if damage != nil {
		facts.Damage = damage.Error()
	}
	return facts, nil
})

func (f *ObjectFacts) addReferences(tree *objectTree, place int) {
	id := tree.places[place].Object
	if variable := tree.places[tree.firsts[id]].slotOf; variable >= 0 {
		f.SlotOf = tree.link(variable)
	}
	for other := range tree.places {
		if tree.places[other].Object == id && other != place {
			f.OtherPaths.add(func() ObjectLink { return ObjectLink{Ref: tree.ref(other), Name: tree.path(other)} })
		}
		if tree.places[other].slotOf == id {
			f.Slots.add(func() ObjectLink { return ObjectLink{Ref: tree.ref(other), Name: tree.dotted(other)} })
		}
	}
	capturing := map[string]bool{}
	for name, trace := range tree.Traces {
		capturing[name] = slices.Contains(trace.Captures, id)
	}
	for function := range tree.Objects {
		if !tree.isTraceOfFunction(function) && slices.ContainsFunc(tree.Objects[function].Traces, func(name string) bool { return capturing[name] }) {
			f.CapturedBy.add(func() ObjectLink { return tree.link(function) })
		}
	}
}

// isTraceOfFunction knows the children "trace_0" and so on, which repeat what their function says.
func (t *objectTree) isTraceOfFunction(id int) bool {
	parent, _, ok := t.Parent(id)
	return ok && t.Objects[id].Kind == objects.KindTrace && t.Objects[parent].Kind == objects.KindFunction
}

func (s *Scope) objectNode(tree *objectTree, id int) ObjectLink {
	if function, table := s.tableNode(tree, id); table != nil {
		return ObjectLink{NodeRef(function, table.Name), table.Name, table.Op}
	}
	object := tree.Object(id)
	name, _ := graph.SplitTensorName(cmp.Or(object.Node, s.assetOf(object).Tensor))
	if variable := tree.variables.ByObject(id); variable != nil {
		name = variable.Node
	}
	if body, position := s.Node(NodeRef("", name)); body != nil {
		return ObjectLink{NodeRef("", name), name, body.Nodes[position].Op}
	}
	return ObjectLink{}
}

// objectKeys lists what the checkpoint holds for an object. A table names only the start of its keys.
func (s *Scope) objectKeys(tree *objectTree, id int) (keys Some[ObjectLink]) {
	c := s.Model.Checkpoint
	add := func(key string) {
		keys.add(func() ObjectLink {
			if entry := c.Entry(key); entry != nil {
				return ObjectLink{KeyRef(key), checkpoint.ShortKey(key), entry.Shape.String()}
			}
			return ObjectLink{Name: checkpoint.ShortKey(key), Remark: "not stored"}
		})
	}
	if variable := tree.variables.ByObject(id); variable != nil {
		if variable.Key != "" {
			add(variable.Key)
		}
		return keys
	}
	own, _ := c.Objects() // Health reports a damaged one
	for i := 0; own.Object(id) != nil && i < min(len(own.Objects[id].Stored), maxPorts); i++ {
		start := own.Objects[id].Stored[i].Key
		for at, _ := c.Index(start); start != "" && at < len(c.Entries) && strings.HasPrefix(c.Entries[at].Key, start); at++ {
			add(c.Entries[at].Key)
		}
	}
	return keys
}

func (s *Scope) describeTrace(tree *objectTree, owner *objects.Object, name string) (TraceFacts, error) {
	facts, trace := TraceFacts{Function: ObjectLink{Name: name, Remark: "missing"}}, tree.Traces[name]
	if s.Meta.Graph.FunctionNamed(name) != nil {
		facts.Function = ObjectLink{Ref: FunctionRef(name), Name: name}
	}
	if trace == nil {
		return facts, nil
	}
	arguments, err := trace.NamedArguments(owner)
	for i, argument := range arguments {
		eachLeaf(cmp.Or(argument.Name, "args["+strconv.Itoa(i)+"]"), argument.Value, func(name string, value objects.Value) {
			if isSpec(value) {
				facts.Tensors.add(func() Setting { return leafSetting(name, value) })
			} else {
				facts.Baked.add(func() Setting { return leafSetting(name, value) })
			}
		})
	}
	result, resultErr := trace.Result.Decode()
	if facts.ResultType = result.TypeName(); isSpec(result) || !holdsSpec(result) {
		facts.ResultType = ""
	}
	eachLeaf("", result, func(name string, value objects.Value) {
		facts.Results.add(func() Setting { return leafSetting(name, value) })
	})
	for _, id := range trace.Captures {
		facts.Captures.add(func() ObjectLink {
			captured := tree.link(id)
			if variable := tree.variables.ByObject(id); variable != nil {
				captured.Remark = variable.Shape.String()
			} else if !captured.Ref.IsZero() {
				captured.Remark = tree.kinds[id].word
			}
			return captured
		})
	}
	return facts, errors.Join(err, resultErr)
}

func isSpec(value objects.Value) bool {
	return value.Kind == objects.ValueTensorSpec || value.Kind == objects.ValueTypeSpec
}

func holdsSpec(value objects.Value) bool {
	return isSpec(value) || slices.ContainsFunc(value.Items, holdsSpec)
}

// eachLeaf takes a nest apart as far as it holds specs. The wire reader has bounded its depth.
func eachLeaf(name string, value objects.Value, visit func(name string, leaf objects.Value)) {
	if isSpec(value) || !holdsSpec(value) {
		visit(name, value)
		return
	}
	for i, item := range value.Items {
		switch value.Kind {
		case objects.ValueDict:
			eachLeaf(name+"["+objects.Value{Kind: objects.ValueString, Name: item.Key}.String()+"]", item, visit)
		case objects.ValueNamedTuple:
			eachLeaf(name+"."+item.Key, item, visit)
		default:
			eachLeaf(name+"["+strconv.Itoa(i)+"]", item, visit)
		}
	}
}

func leafSetting(name string, value objects.Value) Setting {
	if value.Kind == objects.ValueTensorSpec {
		return Setting{Name: name, Value: value.DType.String() + " " + value.Shape.String()}
	}
	return Setting{Name: name, Value: value.String()}
}
