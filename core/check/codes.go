package check

import "slices"

// A Code names a kind of Finding. Later releases may add codes.
type Code string

// The codes, which docs/checks.md explains.
const (
	LFSPointer             Code = "lfs-pointer"
	Damaged                Code = "damaged"
	GraphMissing           Code = "graph-missing"
	VariablesMissing       Code = "variables-missing"
	ShardMissing           Code = "shard-missing"
	AssetMissing           Code = "asset-missing"
	BadVocabulary          Code = "bad-vocabulary"
	OpMissingInTarget      Code = "op-missing-in-target"
	AttrMissingInTarget    Code = "attr-missing-in-target"
	AttrRefusedInTarget    Code = "attr-refused-in-target"
	VersionRefusedInTarget Code = "version-refused-in-target"
	DanglingInput          Code = "dangling-input"
	DuplicateNode          Code = "duplicate-node"
	Cycle                  Code = "cycle"
	BadEdge                Code = "bad-edge"
	BadNode                Code = "bad-node"
	ShapeConflict          Code = "shape-conflict"
	BadConstant            Code = "bad-constant"
	PythonCallback         Code = "python-callback"
	VariableNotRestored    Code = "variable-not-restored"
	TableNotInitialized    Code = "table-not-initialized"
	UnfedPlaceholder       Code = "unfed-placeholder"
	VariableMismatch       Code = "variable-mismatch"
	VariableMissing        Code = "variable-missing"
	Truncated              Code = "truncated"
	SliceGap               Code = "slice-gap"
	Checksum               Code = "checksum"
	UnsafeOp               Code = "unsafe-op"
	KerasMissingInTarget   Code = "keras-missing-in-target"
	SlotsNotLoadable       Code = "slots-not-loadable"
	UnregisteredType       Code = "unregistered-type"
	LambdaLayer            Code = "lambda-layer"
	AssetOutside           Code = "asset-outside"
	UnknownOp              Code = "unknown-op"
	NoSignature            Code = "no-signature"
	NoServeTag             Code = "no-serve-tag"
	NotFrozen              Code = "not-frozen"
	TrainingMode           Code = "training-mode"
	NeedsGPU               Code = "needs-gpu"
	VersionEmpty           Code = "version-empty"
	PinnedDevice           Code = "pinned-device"
	FileMissing            Code = "file-missing"
	Misnamed               Code = "misnamed"
	NonFinite              Code = "non-finite"
	OutputOrder            Code = "output-order"
	XLAPlatform            Code = "xla-platform"
	NeedsXLA               Code = "needs-xla"
	ChannelsFirst          Code = "channels-first"
	VersionName            Code = "version-name"
	DuplicateTensors       Code = "duplicate-tensors"
)

type rule struct {
	code       Code
	severity   Severity
	title, why string
}

// rules are in the order of a report: a cause comes before what follows from it.
var rules = []rule{
	{LFSPointer, Error, "A file is only a Git LFS pointer",
		"Git keeps large files on a separate server, and a clone without Git LFS gets a few lines of text in their place."},
	{Damaged, Error, "A part of the model cannot be read",
		"A loader gives up on a file at its first damaged byte. The rest of the model was still checked."},
	{GraphMissing, Error, "The graph is missing",
		"The variables folder holds only weights. No loader opens the folder as a SavedModel without saved_model.pb beside it."},
	{VariablesMissing, Error, "The weights are missing",
		"A SavedModel is a folder. Its graph file holds only the program, and the loader restores every variable from the variables folder beside it."},
	{ShardMissing, Error, "A data shard is missing",
		"The index only lists the tensors. Their values lie in the data shards, and none in this one can be restored."},
	{AssetMissing, Error, "An asset is missing",
		"The loader hands the graph the path of each asset, such as a vocabulary, and fails when an initializer opens it."},
	{BadVocabulary, Error, "A vocabulary file cannot be loaded",
		"The init op fills a table from this file while the model loads, and fails at the first line that it cannot use."},
	{OpMissingInTarget, Error, "The target lacks an op",
		"The loader rejects a model that names an unknown op anywhere, even in a function that is only used for saving."},
	{AttrMissingInTarget, Error, "The target lacks an attribute",
		"Old releases reject a node with an attribute that they do not know. Newer ones ignore it, which is harmless if it holds its default, and can change results if not."},
	{AttrRefusedInTarget, Error, "The target refuses an attribute",
		"Each release lists the types and values that an op accepts, and the attributes that it must be given. The loader checks every node against that list."},
	{VersionRefusedInTarget, Error, "The graph rules out the target",
		"A graph states the oldest reader that it allows, and may bar others by name. The loader checks that first."},
	{DanglingInput, Error, "The graph refers to something that is not there",
		"TensorFlow refuses a graph with a loose end. The usual cause is a tool that removed a node or a function without rewiring what used it."},
	{DuplicateNode, Error, "Two nodes have the same name",
		"Inputs refer to nodes by name, so TensorFlow refuses a graph in which a name is not unique."},
	{Cycle, Error, "The graph has a cycle",
		"TensorFlow refuses a graph whose nodes cannot be put in order. Only the NextIteration node of a loop may lead back."},
	{BadEdge, Error, "An input has the wrong type",
		"TensorFlow never converts a tensor by itself, and refuses the whole graph if one input is not of the type that its op declares."},
	{BadNode, Error, "A node does not fit its op",
		"Each op declares its inputs and attributes, and TensorFlow checks every node against that on import, even one that nothing uses."},
	{ShapeConflict, Error, "Shapes do not fit",
		"TensorFlow works out each shape again on import, and refuses the graph if the inputs of a node do not fit its op, or if _output_shapes disagrees."},
	{BadConstant, Error, "A constant does not fit its own shape or type",
		"TensorFlow builds each constant's tensor when it imports or first runs the graph, and fails if the shape, the type and the bytes disagree."},
	{PythonCallback, Error, "The graph calls Python code that was not saved",
		"The node holds only a token for a function in the process that saved the model. The model loads, but fails wherever that node runs."},
	{VariableNotRestored, Error, "A signature reads variables that get no value",
		"TensorFlow Serving and the C, Go and Java APIs run only the restore op and the init op, so every call fails there. tf.saved_model.load can hide this."},
	{TableNotInitialized, Error, "Nothing fills a lookup table",
		"TensorFlow Serving and the C, Go and Java APIs run only the restore op and the init op. The model loads, and every lookup fails."},
	{UnfedPlaceholder, Error, "A signature needs an input that it does not list",
		"A placeholder has no value of its own, and a server feeds only the inputs of the signature. The model loads, and every call fails."},
	{VariableMismatch, Error, "The checkpoint does not fit the graph",
		"Restoring needs the same dtype and shape on both sides. The weights are probably from another version of the model."},
	{VariableMissing, Error, "The checkpoint lacks a variable",
		"The restore op asks for every key at once, so one missing key fails the whole load."},
	{Truncated, Error, "A data shard is cut off",
		"The index places this tensor past the end of its file, so it cannot be loaded."},
	{SliceGap, Error, "A tensor lacks some of its slices",
		"A partitioned variable is stored in slices, and TensorFlow can read it whole only if they cover it exactly."},
	{Checksum, Error, "The weights are damaged",
		"The index holds a checksum of every tensor. TensorFlow verifies it on restoring, and stops at the first that is wrong."},
	{UnsafeOp, Warning, "The graph has file, network or process ops",
		"A model is a program. Its ops run with the rights of the process that loads it, and can use any file or host that the process can."},
	{LambdaLayer, Warning, "A Keras layer holds Python code",
		"Keras's load_model rebuilds the layer from this bytecode, which can do anything that Python can. tf.saved_model.load and TensorFlow Serving use the traced graph instead."},
	{AssetOutside, Warning, "The model needs a file outside its folder",
		"The path is followed on the machine that loads the model, where it may be absent, or be somebody else's file."},
	{UnknownOp, Warning, "The graph uses a custom op",
		"The op's library must be loaded before the model is. Its code is not in the model, so what it does cannot be judged here."},
	{KerasMissingInTarget, Warning, "Python's loader needs Keras 2",
		"tf.saved_model.load leaves it to Keras 2 to rebuild its optimizers, and from 2.16 on TensorFlow comes with Keras 3. Loaders that use only the graph, such as Serving's, are not affected."},
	{SlotsNotLoadable, Warning, "Python's loader cannot restore a TF1 optimizer",
		"tf.saved_model.load has no class for it, and so cannot give it its slots. Loaders that use only the graph, such as Serving's, are not affected."},
	{UnregisteredType, Warning, "Python's loader needs a class that is not in the model",
		"tf.saved_model.load looks the class up by its name. Loaders that use only the graph, such as Serving's, are not affected."},
	{NoSignature, Warning, "There is no signature to call",
		"TensorFlow Serving, the converters and the C, Go and Java APIs find a model's inputs and outputs by its signatures."},
	{NoServeTag, Warning, "No meta graph is tagged serve",
		"Loaders pick a meta graph by its tags, and most ask for serve unless they are told otherwise."},
	{NotFrozen, Warning, "The graph is not frozen",
		"A GraphDef stores the nodes of its variables, but not their values. It imports, and fails when a variable is read."},
	{TrainingMode, Warning, "A signature runs in training mode",
		"Dropout gives another answer each time, and statistics of the batch make a row's answer depend on the other rows. Neither raises an error."},
	{NeedsGPU, Warning, "A signature runs only on a GPU",
		"The op has no CPU kernel, so soft placement does not help."},
	{VersionEmpty, Warning, "The newest version folder holds no model",
		"TensorFlow Serving takes the folder with the highest number, whatever it holds."},
	{PinnedDevice, Warning, "Nodes are pinned to a device",
		"On a machine without that device, a session fails unless it allows soft placement."},
	{FileMissing, Warning, "A file is named but not there",
		"TensorFlow takes the latest checkpoint from the file named checkpoint, and does not look for another if that one is gone."},
	{Misnamed, Warning, "A file is not what its name says",
		"TensorFlow and Keras go by a file's name, or by the loader that you call, and will misread this one."},
	{NonFinite, Warning, "Some weights are not finite",
		"A NaN spreads to every result that depends on it, and usually means that training diverged. An infinity can be deliberate, as in a mask or a running minimum."},
	{OutputOrder, Info, "Outputs are not in the order of their names",
		"TensorFlow sorts output keys as text, so output_10 comes before output_2. A caller that goes by position gets the wrong tensor, with no error."},
	{XLAPlatform, Info, "Compiled code is tied to a platform",
		"An XlaCallModule holds a StableHLO program that runs only on the platforms that it was built for."},
	{NeedsXLA, Info, "A signature needs the XLA compiler",
		"It was saved with jit_compile=True, so it fails in a build without XLA, and compiles again for each new input shape."},
	{ChannelsFirst, Info, "Ops use the NCHW layout",
		"TensorFlow's plain CPU kernels take only NHWC. NCHW needs a GPU, or a CPU build with oneDNN turned on."},
	{VersionName, Info, "The version folder is not a number",
		"TensorFlow Serving looks only in folders whose names are integers."},
	{DuplicateTensors, Info, "Some tensors are stored more than once",
		"Copies do no harm, but they take room and inflate a count of parameters. Keras 3 exports each weight twice."},
}

func (c Code) rank() int {
	return slices.IndexFunc(allRules(), func(r rule) bool { return r.code == c })
}

func (c Code) rule() rule {
	if rank := c.rank(); rank >= 0 {
		return allRules()[rank]
	}
	return rule{}
}

// Title says in a few words what a finding with this code means. It is "" for an unknown code.
func (c Code) Title() string { return c.rule().title }

// Why says in a sentence or two why findings with this code matter. It is "" for an unknown code.
func (c Code) Why() string { return c.rule().why }
