package check

import (
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
)

// A Check is one kind of fault that was looked for. Those that do not apply to a model are left out.
type Check struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Codes  []Code `json:"codes"`  // that it can find
	Extent string `json:"extent"` // how much it covered, such as "1,912 nodes"
}

// State is the outcome of a Check.
type State string

// The states.
const (
	Passed  State = "passed"
	Found   State = "found"   // there are findings
	Pending State = "pending" // the weights are still being read
	Partial State = "partial" // there are no findings, but some of it could not be checked
)

func (c *Checker) checks(r *Report, w *swept) (checks []Check) {
	found := map[Code]bool{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Code != NonFinite || len(f.Sites) == 0 { // that of a constant has a check of its own
			found[f.Code] = true
		}
	}
	add := func(name, extent string, otherwise State, codes ...Code) {
		if slices.ContainsFunc(codes, func(code Code) bool { return found[code] }) {
			otherwise = Found
		}
		checks = append(checks, Check{name, otherwise, slices.Clone(codes), extent})
	}
	add("Missing or unreadable files", plain.Count(len(c.model.Files), "file"), Passed,
		LFSPointer, Damaged, GraphMissing, VariablesMissing, ShardMissing, AssetMissing, AssetOutside, FileMissing, Misnamed, Truncated)
	nodeCount, signatureCount := 0, 0
	for _, metaGraph := range c.model.MetaGraphs {
		nodeCount += metaGraph.Graph.NodeCount()
		signatureCount += len(metaGraph.PublicSignatures())
	}
	if nodes, opTypes := plain.Count(nodeCount, "node"), plain.Count(len(c.usage), "op type"); len(c.model.MetaGraphs) > 0 && c.model.Format.IsTensorFlow() {
		add("Inputs, attributes and shapes that do not fit", nodes, Passed, DanglingInput, DuplicateNode, Cycle, BadNode, BadEdge, ShapeConflict, BadConstant)
		add("Custom ops and Python callbacks", opTypes, Passed, UnknownOp, PythonCallback)
		add("File, network and process ops", nodes, Passed, UnsafeOp)
		add("Pinned devices", nodes, Passed, PinnedDevice)
		switch {
		case r.Target != 0:
			add("Ops and attributes that "+r.Target.String()+" lacks", opTypes, Passed, targetCodes...)
		case c.compiled.count > 0:
			add("Ops and attributes that no known release accepts", opTypes+", without those of StableHLO", Passed, targetCodes...)
		default:
			add("Ops and attributes that no known release accepts", opTypes, Passed, targetCodes...)
		}
		if state, extent := Passed, plain.Count(signatureCount, "signature"); signatureCount > 0 {
			if c.signaturesRun < signatureCount {
				state, extent = Partial, plain.Number(c.signaturesRun)+" of "+extent
			}
			add("Variables, tables and placeholders without a value", extent, state, VariableNotRestored, TableNotInitialized, UnfedPlaceholder)
			add("Dropout and batch statistics", extent, state, TrainingMode)
			add("Ops that need a GPU, oneDNN or XLA", extent, state, NeedsGPU, ChannelsFirst, NeedsXLA)
		}
		if c.compiled.count > 0 {
			checks = append(checks, c.compiled.check())
		}
		if c.vocabularies > 0 {
			add("Empty lines and repeated keys in vocabularies", plain.Count(c.vocabularies, "file"), Passed, BadVocabulary)
		}
		if c.model.Format == core.GraphDef {
			add("Variables that were not frozen", nodes, Passed, NotFrozen)
		}
	}
	if c.model.Format == core.SavedModel {
		add("Missing signatures or tags", plain.Count(signatureCount, "signature"), Passed, NoSignature, NoServeTag)
	}
	if c.kerasLayers > 0 {
		add("Python code in Keras layers", plain.Count(c.kerasLayers, "Keras object"), Passed, LambdaLayer)
	}
	checks = append(checks, checksOf(c.ofFormat.Checks, r.Findings)...)
	if count := w.constants; count > 0 {
		state := Pending
		if w.finished {
			state = Passed
		}
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Code == NonFinite && len(f.Sites) > 0 }) {
			state = Found
		}
		checks = append(checks, Check{"NaNs in constants", state, []Code{NonFinite}, plain.Count(count, "constant")})
	}
	if c.weights.Store == nil {
		return checks
	}
	if c.restored > 0 {
		add("Variables that do not fit the checkpoint", plain.Count(c.restored, "key"), Passed, VariableMissing, VariableMismatch)
	}
	if len(c.weights.Keyed()) == 0 { // as when they are compiled into a custom op
		return checks
	}
	addData := func(name string, read int, codes ...Code) {
		state, extent := Passed, plain.Count(len(c.weights.Keyed()), "tensor")
		if read < len(c.weights.Keyed()) {
			state, extent = Partial, plain.Number(read)+" of "+extent
		}
		if !w.finished {
			state = Pending
		}
		add(name, extent, state, codes...)
	}
	intact := w.verdicts[sweep.Intact] // the values of any other tensor mean nothing
	if c.weights.Keyed()[0].HasChecksum() {
		addData("Wrong checksums and missing slices", intact+w.verdicts[sweep.BadChecksum], Checksum, SliceGap)
	}
	if w.shards > 0 {
		addData("Wrong checksums in the zip", len(c.weights.Keyed()), Damaged)
	}
	addData("NaNs and infinities", intact, NonFinite)
	addData("Duplicate tensors", intact, DuplicateTensors)
	return checks
}
