package call

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// movesStrings reports whether an op hands on the strings that it is given, unchanged.
func movesStrings(op string) bool {
	switch unversioned(op) {
	case "Identity", "StopGradient", "Snapshot", "EnsureShape", "PlaceholderWithDefault",
		"Reshape", "ExpandDims", "Squeeze", "Transpose", "Tile", "BroadcastTo", "Select",
		"Slice", "StridedSlice", "Gather", "GatherNd", "Pack", "Unpack", "Concat", "Split", "SplitV",
		"Switch", "Merge", "Enter", "Exit", "NextIteration",
		"TensorListFromTensor", "TensorListGetItem", "TensorArrayScatter", "TensorArrayRead",
		"TensorDataset", "TensorSliceDataset", "BatchDataset", "PrefetchDataset":
		return true
	}
	return false
}

func decodesImages(op string) bool {
	return op == "DecodeImage" || op == "DecodeJpeg" || op == "DecodePng" || op == "DecodeGif"
}

// unversioned drops an ending such as "V2".
func unversioned(op string) string {
	if stem := strings.TrimRight(op, "0123456789"); stem != op {
		return strings.TrimSuffix(stem, "V")
	}
	return op
}

// A stringWalk follows an input's strings through moves, calls, branches and loops to the nodes
// that read them, and likewise the string features that those nodes produce.
type stringWalk struct {
	*paths
	input    Input
	queue    []step
	seen     map[value]bool
	parsed   map[site]bool
	callers  map[*graph.Function][]site // the first is the one that the walk came in by
	entered  map[entry]bool
	returned map[*graph.Function][]step // with the result's position as the output
}

// A step is a value that holds the input's strings, or those of one of its features.
type step struct {
	value
	feature int // position in Input.Features, or wholeInput
}

const wholeInput = -1

type entry struct {
	caller   site
	function *graph.Function
}

func followStrings(p *paths, tensorName string) Input {
	w := stringWalk{
		paths: p, seen: map[value]bool{}, parsed: map[site]bool{}, entered: map[entry]bool{},
		callers: map[*graph.Function][]site{}, returned: map[*graph.Function][]step{},
	}
	if start, ok := resolve(&p.graph.Body, tensorName); ok {
		w.reach(start, wholeInput)
	}
	for len(w.queue) > 0 {
		at := w.queue[0]
		w.queue = w.queue[1:]
		for _, use := range w.usesOf(at.value) {
			w.feed(site{at.body, int(use.Node)}, int(use.Input), at.feature)
		}
		for _, result := range w.returnsOf(at.value) {
			function := at.body.Function
			w.returned[function] = append(w.returned[function], step{value{output: result}, at.feature})
			for _, caller := range w.callers[function] {
				w.reach(value{caller, result}, at.feature)
			}
		}
	}
	w.input.Features = distinct(w.input.Features)
	return w.input
}

func (w *stringWalk) reach(v value, feature int) {
	if !w.seen[v] {
		w.seen[v] = true
		w.queue = append(w.queue, step{v, feature})
	}
}

func (w *stringWalk) feed(user site, input, feature int) {
	node := user.node()
	switch _, parses := parsers[unversioned(node.Op)]; {
	case parses:
		if input == 0 && feature == wholeInput && !w.parsed[user] {
			w.parse(user)
		}
	case decodesImages(node.Op) && feature == wholeInput:
		w.input.Image = true
	case decodesImages(node.Op):
		w.input.Features[feature].Image = true
	case node.Op == "Rank" && feature == wholeInput:
		w.input.single = w.input.single || w.isComparedWithZero(user)
	case node.Op == "IdentityN":
		w.reach(value{user, input}, feature)
	case movesStrings(node.Op):
		for output := range w.graph.OutputSlots(node) {
			w.reach(value{user, output}, feature)
		}
	default:
		callees := w.calleesOf(user)
		for _, function := range callees.functions {
			if position := input - callees.first; position >= 0 && position < len(function.Signature.Inputs) {
				w.enter(user, function)
				w.reach(argumentOf(function, position), feature)
			}
		}
	}
}

func (w *stringWalk) enter(caller site, function *graph.Function) {
	if w.entered[entry{caller, function}] {
		return
	}
	w.entered[entry{caller, function}] = true
	w.callers[function] = append(w.callers[function], caller)
	for _, result := range w.returned[function] {
		w.reach(value{caller, result.output}, result.feature)
	}
}

func (w *stringWalk) parse(parser site) {
	w.parsed[parser] = true
	op := unversioned(parser.node().Op)
	if !w.input.IsExample() {
		w.input.ParsedBy = w.route(parser)
		w.input.single = w.input.single || strings.HasPrefix(op, "ParseSingle") && len(w.input.ParsedBy) == 1
	}
	w.input.sequence = w.input.sequence || strings.Contains(op, "Sequence")
	for _, read := range readFeatures(parser, w.constantAt) {
		if read.DType == tensor.String && read.output >= 0 {
			w.reach(value{parser, read.output}, len(w.input.Features))
		}
		if read.Layout == Ragged && read.output >= 0 {
			read.Shape = w.reshaped(value{parser, read.output}, read.Shape)
		}
		w.input.Features = append(w.input.Features, read.Feature)
	}
}

// isComparedWithZero finds the assertion with which parse_single_example demands a scalar.
func (w *stringWalk) isComparedWithZero(rank site) bool {
	return slices.ContainsFunc(w.usesOf(value{rank, 0}), func(use graph.Use) bool {
		user := site{rank.body, int(use.Node)}
		if user.node().Op != "Equal" || use.Input > 1 {
			return false
		}
		constant, ok := w.constantAt(user, 1-int(use.Input))
		return ok && preview(constant) == "0"
	})
}

// reshaped is the shape into which the graph folds the values of a ragged feature with uniform rows.
func (w *stringWalk) reshaped(values value, shape tensor.Shape) tensor.Shape {
	for range tensor.MaxRank {
		uses := w.usesOf(values)
		at := slices.IndexFunc(uses, func(use graph.Use) bool { return use.Input == 0 && values.body.Nodes[use.Node].Op == "Reshape" })
		if at < 0 {
			break
		}
		values = value{site{values.body, int(uses[at].Node)}, 0}
		if folded := w.shapeOf(values); len(folded) > 1 && folded[0] < 0 {
			shape = folded
		}
	}
	return shape
}

// route ends, even among recursive functions, as each was first entered from one entered before it.
func (w *stringWalk) route(to site) []link.Place {
	var places []link.Place
	for {
		places = append(places, link.Place{Function: to.body.FunctionName(), Node: to.node().Name})
		if to.body.Function == nil {
			slices.Reverse(places)
			return places
		}
		to = w.callers[to.body.Function][0]
	}
}

// constantAt finds the Const behind an input, looking through reshapes and up through callers.
func (w *stringWalk) constantAt(user site, input int) (graph.Constant, bool) {
	const maxSteps = 1000 // a damaged graph may have a cycle
	for range maxSteps {
		inputs := user.node().Inputs
		if input >= len(inputs) {
			break
		}
		from, ok := resolve(user.body, inputs[input])
		switch {
		case !ok:
			return graph.Constant{}, false
		case from.index < 0:
			user = w.callers[from.body.Function][0]
			input = from.output + w.calleesOf(user).first
		case from.node().Op == "Const":
			return from.node().Attr("value").Constant(), true
		case slices.Contains([]string{"Identity", "Reshape", "Enter", "Switch"}, from.node().Op):
			user, input = from.site, 0
		default:
			return graph.Constant{}, false
		}
	}
	return graph.Constant{}, false
}

// distinct sorts features by name. Of one that several nodes read, it keeps the strictest reading.
func distinct(features []Feature) []Feature {
	strictness := func(f Feature) int {
		switch {
		case f.Required:
			return 0
		case f.Layout == FixedLength:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(features, func(a, b Feature) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(strictness(a), strictness(b)))
	})
	return slices.CompactFunc(features, func(a, b Feature) bool { return a.Name == b.Name && a.InList == b.InList })
}
