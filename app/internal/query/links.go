package query

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A Stop is one view of the selection. Without a Ref, its Text says why there is none.
type Stop struct {
	Label, Tab string
	Text       string
	Ref        Ref
	IsName     bool // Text is a name from the model
	IsHere     bool // this is the selection itself
	IsMany     bool // Text counts several, and Ref is the first
}

// Stops is always signature, graph node, variable, object, checkpoint key and values, in that order.
type Stops []Stop

const (
	stopSignature = iota
	stopNode
	stopVariable
	stopObject
	stopKey
	stopValues
)

// Variables joins each variable's node, object and key.
func (s *Scope) Variables(ctx context.Context) (*link.Table, error) {
	return Once(s, "variables", func() (*link.Table, error) { return link.New(ctx, s.Model, s.Meta) })
}

// Links leads from a selection to the other views of it. It is empty for a kind that has none.
var Links = Define("links", func(ctx context.Context, s *Scope, ref Ref) (Stops, error) {
	table, err := s.Variables(ctx)
	if err != nil {
		return nil, err
	}
	selected := ref
	if ref.Kind == KindFinding {
		ref = s.firstPlace(ctx, ref)
	}
	if ref.Kind == KindDifference {
		ref = DifferenceSubject(ref)
	}
	l := &linker{ctx: ctx, Scope: s, table: table, stops: blankStops(s, table)}
	follow := map[Kind]func(Ref) (found bool){
		KindSignature: l.fromSignature, KindInput: l.fromSignature, KindOutput: l.fromSignature,
		KindNode: l.fromNode, KindFunction: l.fromFunction, KindKey: l.fromKey, KindObject: l.fromObject,
	}[ref.Kind]
	if follow == nil {
		return nil, nil
	}
	if found := follow(ref); !found && selected.Kind == KindDifference {
		return nil, nil // only the second model has it
	} else if !found {
		return nil, missing(s, ref)
	}
	if selected.Kind == KindFinding && l.stops[stopSignature].Ref.IsZero() && !l.hasKnownPlaces(ctx, selected) {
		l.stops[stopSignature].Text = blankStops(s, table)[stopSignature].Text // what holds for one place may not for the others
	}
	if here := slices.IndexFunc(l.stops, func(stop Stop) bool { return stop.Ref == selected }); here >= 0 {
		l.stops[here].IsHere = true
	}
	return l.stops, ctx.Err()
})

// notKnown is what a stop says until a search has filled it, or has found that there is nothing.
const notKnown = "Not known"

func blankStops(s *Scope, table *link.Table) Stops {
	stops := Stops{
		{Label: "Signature", Tab: "signatures"}, {Label: "Graph node", Tab: "graph"}, {Label: "Variable", Tab: "nodes"},
		{Label: "Object", Tab: "objects"}, {Label: s.Model.About.Store, Tab: "checkpoint"}, {Label: "Values", Tab: "checkpoint"},
	}
	for i := range stops {
		stops[i].Text = notKnown
	}
	if s.Meta == nil {
		stops[stopNode].Text = "There is no graph"
	}
	if s.Meta == nil || len(s.Meta.PublicSignatures()) == 0 {
		stops[stopSignature].Text = "The file declares none"
	}
	if table.Objects == nil {
		stops[stopObject].Text = "There is no object graph"
	}
	if s.Model.Store == nil {
		stops[stopKey].Text = "There is no " + strings.ToLower(s.Model.About.Store)
	}
	return stops
}

type linker struct {
	*Scope
	ctx   context.Context
	table *link.Table
	stops Stops
}

// name fills a stop, unless something nearer to the selection has.
func (l *linker) name(stop int, ref Ref, name string) {
	if l.stops[stop].Ref.IsZero() {
		l.stops[stop].Ref, l.stops[stop].Text, l.stops[stop].IsName = ref, name, true
	}
}

// without says why some stops are empty, unless they are filled or have a reason already.
func (l *linker) without(reason string, stops ...int) {
	for _, stop := range stops {
		if l.stops[stop].Ref.IsZero() && l.stops[stop].Text == notKnown {
			l.stops[stop].Text = reason
		}
	}
}

func (l *linker) nameObject(id int) {
	if l.table.Objects.Object(id) != nil {
		path, _ := l.table.Objects.Path(id)
		if path == "" { // a slot or the root, which only the tree has a name for
			if tree, err := l.objectTree(l.ctx); err == nil {
				path = tree.link(id).Name
			}
		}
		l.name(stopObject, ObjectRef(id), path)
	}
}

func (l *linker) fromSignature(ref Ref) bool {
	signature, port := l.Port(ref)
	if signature == nil {
		return false
	}
	l.name(stopSignature, ref, ref.Name)
	l.nameObject(childOf(l.table.Objects, childOf(l.table.Objects, 0, "signatures"), signature.Key))
	if port == nil && len(signature.Outputs) > 0 {
		port = &signature.Outputs[0]
	}
	if port != nil && len(port.Tensors()) > 0 {
		if node := l.Meta.Graph.Resolve(port.Tensors()[0]).Node; node >= 0 {
			name := l.Meta.Graph.Nodes[node].Name
			l.name(stopNode, NodeRef("", name), name)
		}
	}
	variables, _ := l.VariablesOf(l.ctx, ref) // Links reports a cancellation
	if l.variables(variables); len(variables) == 0 {
		l.without("It reads none", stopVariable, stopKey)
		if l.Weights().InConstants {
			l.without("The weights are constants of the graph", stopValues)
		}
		l.without("It reads no variable", stopValues)
	}
	return true
}

func childOf(graph *objects.Graph, parent int, name string) int {
	if object := graph.Object(parent); object != nil {
		for _, child := range object.Children {
			if child.Name == name {
				return child.Object
			}
		}
	}
	return -1
}

func (l *linker) fromNode(ref Ref) bool {
	body, position := l.Node(ref)
	if body == nil {
		return false
	}
	node := &body.Nodes[position]
	l.name(stopNode, ref, node.Name)
	l.nameSignatureOf(ref)
	if weight, _ := l.weightOf(ref); weight != nil && weight.IsConstant {
		count, _ := weight.Shape.Elements()
		l.stops[stopValues].Ref, l.stops[stopValues].Tab, l.stops[stopValues].Text = ref, l.constantsTab(), plain.Count(count, "value")
		l.nameObject(l.objectWhere(func(object *objects.Object) bool { return ref.In == "" && object.Node == node.Name }))
	}
	if variable := l.table.ByNode(ref.Name); variable != nil && ref.In == "" {
		l.variables([]*link.Variable{variable})
	} else if variable := l.table.Of(body, position); variable != nil {
		l.variablesInUse([]*link.Variable{variable})
	} else {
		l.taken(ref)
	}
	return true
}

// taken leads to the weights that a node or function works with. A bias stays out, so that a convolution leads to its kernel.
func (l *linker) taken(ref Ref) {
	var variables []*link.Variable
	var constants []TakenRow
	for _, row := range l.takenBy(l.table, ref) {
		switch {
		case row.IsBias:
		case row.variable != nil:
			variables = append(variables, row.variable)
		default:
			constants = append(constants, row)
		}
	}
	if l.variablesInUse(variables); len(variables) > 0 {
		return
	}
	if values := &l.stops[stopValues]; len(constants) > 0 && values.Ref.IsZero() {
		values.Ref, values.Tab, values.Text = constants[0].Ref, l.constantsTab(), plain.Count(constants[0].values, "value")
		if len(constants) > 1 {
			values.Text, values.IsMany = plain.Count(len(constants), "constant"), true
		}
	}
	l.without("None found", stopVariable, stopObject, stopKey)
	l.without("No weights found", stopValues)
}

// constantsTab is the tab that shows the values of a constant.
func (l *linker) constantsTab() string {
	if l.Model.Store == nil {
		return "checkpoint"
	}
	return "nodes"
}

// variablesInUse is for a node or function, which a signature does not run just because it reads the same variable.
func (l *linker) variablesInUse(variables []*link.Variable) {
	own := l.stops[stopSignature]
	l.variables(variables)
	l.stops[stopSignature] = own
}

func (l *linker) objectWhere(matches func(*objects.Object) bool) int {
	for id := 0; l.table.Objects.Object(id) != nil; id++ {
		if matches(l.table.Objects.Object(id)) {
			return id
		}
	}
	return -1
}

func (l *linker) fromFunction(ref Ref) bool {
	if l.function(ref.Name) == nil {
		return false
	}
	l.name(stopNode, ref, ref.Name)
	l.nameSignatureOf(ref)
	l.nameObject(l.objectWhere(func(object *objects.Object) bool { return slices.Contains(object.Traces, ref.Name) }))
	l.taken(ref)
	return true
}

func (l *linker) fromKey(ref Ref) bool {
	if l.Weights().Key(ref.Name) == nil {
		return false
	}
	l.nameKey(ref.Name)
	if variables := l.table.ByKey(ref.Name); len(variables) > 0 {
		l.variables(variables[:1])
	}
	return true
}

func (l *linker) fromObject(ref Ref) bool {
	object := l.table.Objects.Object(ref.Object())
	if object == nil {
		return false
	}
	l.nameObject(ref.Object())
	parent, key, _ := l.table.Objects.Parent(ref.Object())
	switch variable := l.table.ByObject(ref.Object()); {
	case variable != nil:
		l.variables([]*link.Variable{variable})
	case parent == childOf(l.table.Objects, 0, "signatures") && l.fromSignature(SignatureRef(key)):
	case len(object.Traces) > 0:
		l.fromFunction(FunctionRef(object.Traces[0]))
	case object.Kind == objects.KindConstant:
		l.fromNode(NodeRef("", object.Node))
	default:
		l.fromTableOrAsset(ref.Object())
		var own []*link.Variable // as a layer has
		for _, child := range object.Children {
			if variable := l.table.ByObject(child.Object); variable != nil {
				own = append(own, variable)
			}
		}
		for _, stop := range []int{stopSignature, stopNode} {
			if l.stops[stop].Ref.IsZero() && l.Meta != nil && object.Kind == objects.KindObject {
				l.stops[stop].Text = "The file does not record it"
			}
		}
		if l.variables(own); len(own) == 0 {
			l.without("It holds none directly", stopVariable, stopKey, stopValues)
		}
		if len(own) > 1 {
			l.nameReaderOf(own[0])
		}
	}
	return true
}

func (l *linker) fromTableOrAsset(id int) {
	tree, err := l.objectTree(l.ctx)
	if err != nil {
		return
	}
	if node := l.objectNode(tree, id); !node.Ref.IsZero() {
		l.nameCapturer(id)
		own := l.stops[stopSignature]
		if l.fromNode(node.Ref); l.stops[stopSignature].Ref.IsZero() {
			l.stops[stopSignature] = own // the node only makes it, so this says nothing of its use
		}
	}
	if keys := l.objectKeys(tree, id); keys.Total > 0 {
		l.nameKey(keys.Items[0].Ref.Name)
	}
}

// nameCapturer leads to a signature whose function captures an object.
func (l *linker) nameCapturer(id int) {
	all := l.table.Objects
	for _, signature := range l.Meta.PublicSignatures() {
		if function := all.Object(childOf(all, childOf(all, 0, "signatures"), signature.Key)); function != nil {
			for _, name := range function.Traces {
				if trace := all.Traces[name]; trace != nil && slices.Contains(trace.Captures, id) {
					l.name(stopSignature, SignatureRef(signature.Key), signature.Key)
				}
			}
		}
	}
}

// variables fills the stops that variables lead to.
func (l *linker) variables(variables []*link.Variable) {
	if len(variables) == 0 {
		return
	}
	first, before := variables[0], slices.Clone(l.stops)
	l.stops[stopVariable].Text = first.Name
	if first.Node != "" {
		l.name(stopVariable, NodeRef("", first.Node), first.Name)
	}
	l.nameObject(first.Object)
	switch {
	case l.Weights().Key(first.Key) != nil:
		l.nameKey(first.Key)
	case first.Key == "":
		l.without("No key restores it", stopKey)
	case l.Model.Checkpoint != nil:
		l.stops[stopKey].Text = "Its key is not in the checkpoint"
	}
	l.without("None are stored for it", stopValues)
	if len(variables) == 1 {
		l.nameReaderOf(first)
		return
	}
	var values int64
	for _, variable := range variables {
		count, _ := variable.Shape.Elements()
		values += count
	}
	for stop, text := range map[int]string{
		stopVariable: plain.Count(len(variables), "variable"), stopObject: plain.Count(len(variables), "object"),
		stopKey: plain.Count(len(variables), "key"), stopValues: plain.Count(values, "value"),
	} {
		if before[stop].Ref != l.stops[stop].Ref {
			l.stops[stop].Text, l.stops[stop].IsName, l.stops[stop].IsMany = text, false, true
		}
	}
}

func (l *linker) nameKey(key string) {
	entry := l.Weights().Key(key)
	l.name(stopKey, KeyRef(key), l.Weights().ShortKey(entry))
	if _, err := entry.Tensor(); err != nil {
		l.stops[stopValues].Text = "They cannot be read"
	} else if count, ok := entry.Shape.Elements(); ok && l.stops[stopValues].Ref.IsZero() {
		l.stops[stopValues].Ref, l.stops[stopValues].Text = KeyRef(key), plain.Count(count, "value")
	}
}

// nameReaderOf leads to a node that reads the variable, one that a signature runs if there is one.
func (l *linker) nameReaderOf(variable *link.Variable) {
	if l.Meta == nil {
		return
	}
	// Keras 3's second copy of a weight stands for the one that the graph runs with.
	if i := slices.IndexFunc(l.table.Variables, func(other *link.Variable) bool { return other.Twin == variable }); i >= 0 {
		variable = l.table.Variables[i]
	}
	readers := l.table.Readers(variable)
	for _, signature := range l.Meta.PublicSignatures() {
		for _, reader := range readers {
			if ref := NodeRef(reader.Function, reader.Node); l.runs(l.ctx, signature, ref) {
				l.name(stopNode, ref, reader.Node)
				l.name(stopSignature, SignatureRef(signature.Key), signature.Key)
				return
			}
		}
	}
	if variable.Node != "" {
		l.name(stopNode, NodeRef("", variable.Node), variable.Node)
	}
	// A function that takes several variables in turn is among the readers of none.
	for _, signature := range l.Meta.PublicSignatures() {
		if read, _ := l.table.Reads(l.ctx, signature); slices.Contains(read, variable) { // Links reports a cancellation
			l.name(stopSignature, SignatureRef(signature.Key), signature.Key)
			return
		}
	}
	l.without("No signature reads it", stopSignature)
}

// nameSignatureOf leads to the port that a node is, or else to a signature that runs the node or function.
func (l *linker) nameSignatureOf(ref Ref) {
	isTheNode := func(name string) bool {
		node := l.Meta.Graph.Resolve(name).Node
		return ref.Kind == KindNode && ref.In == "" && node >= 0 && l.Meta.Graph.Nodes[node].Name == ref.Name
	}
	namePort := func(kind Kind, signature string, ports []savedmodel.Port) {
		for _, port := range ports {
			if slices.ContainsFunc(port.Tensors(), isTheNode) {
				l.name(stopSignature, Ref{kind, port.Key, signature}, signature+" → "+port.Key)
			}
		}
	}
	for _, signature := range l.Meta.PublicSignatures() {
		namePort(KindInput, signature.Key, signature.Inputs)
		namePort(KindOutput, signature.Key, signature.Outputs)
	}
	for _, signature := range l.Meta.PublicSignatures() {
		if l.stops[stopSignature].Ref.IsZero() && l.runs(l.ctx, signature, ref) {
			l.name(stopSignature, SignatureRef(signature.Key), signature.Key)
		}
	}
	if l.stops[stopSignature].Ref.IsZero() && slices.ContainsFunc(l.Meta.Signatures, func(signature *savedmodel.Signature) bool {
		return signature.Key == savedmodel.InitSignatureKey && l.runs(l.ctx, signature, ref)
	}) {
		l.without("It runs when the model is loaded", stopSignature)
	}
	l.without("No signature runs it", stopSignature)
}
