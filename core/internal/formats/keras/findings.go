package keras

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
)

// The codes that all formats share, and then those of Keras's files.
const (
	lambdaLayer  = "lambda-layer"
	assetMissing = "asset-missing"

	weightsMismatch  = "weights-mismatch"
	formatRejected   = "format-rejected-by-target"
	classMissing     = "class-missing-in-target"
	argumentRejected = "argument-rejected-by-target"
	nameRejected     = "name-rejected-by-target"
	graphRejected    = "graph-rejected-by-target"
	compileRejected  = "compile-rejected-by-target"
	notLoadable      = "not-loadable"
	unsafeLayer      = "unsafe-layer"
	externalData     = "external-data"
	customObject     = "custom-object"
)

var codes = []format.Code{
	{Code: weightsMismatch, Severity: "error", Title: "The weights do not fit the config",
		Why: "Keras builds each layer from its config, and then fails if a stored weight is missing or has another shape."},
	{Code: formatRejected, Severity: "error", Title: "The target does not load this kind of file",
		Why: "Keras chooses a loader by the file's name, and each loader knows only some ways of storing a model."},
	{Code: classMissing, Severity: "error", Title: "The target lacks a class",
		Why: "A config names each layer's class, and loading stops at the first that the target cannot find."},
	{Code: argumentRejected, Severity: "error", Title: "The target refuses an argument",
		Why: "Keras passes everything in a config to the class. An argument that it does not know is an error, even at its default value."},
	{Code: nameRejected, Severity: "error", Title: "The target refuses a layer's name",
		Why: "Keras 3 joins names with a slash, so it allows none inside a name."},
	{Code: graphRejected, Severity: "error", Title: "The target cannot connect the layers",
		Why: "Keras 2 and Keras 3 write the calls of layers differently, and count the calls of a nested model differently."},
	{Code: compileRejected, Severity: "error", Title: "The target refuses the training config",
		Why: "By default, load_model compiles the model again with its stored optimizer, loss and metrics. They are not needed to run it."},
	{Code: notLoadable, Severity: "warning", Title: "Keras will not load it",
		Why: "The file is whole, but Keras 3 saves some models that its load_model refuses. The target keras3 lists every cause."},
	{Code: unsafeLayer, Severity: "warning", Title: "A layer loads more code",
		Why: "Building the layer loads a SavedModel or a Python pickle, and either can do anything that the process can. Safe mode refuses it."},
	{Code: externalData, Severity: "warning", Title: "The file points to data elsewhere",
		Why: "HDF5 can take a tensor from another file on the machine that loads it, and so leak that file. Keras never writes this, and Keras 3.15 refuses it."},
	{Code: customObject, Severity: "warning", Title: "The model needs its author's code",
		Why: "The file has only the name and the arguments. Loading fails unless that code is imported and registered, or passed in custom_objects."},
}

// findings keeps one for each code and subject, with every layer that it is about.
type findings struct {
	*model
	list  []format.Finding
	index map[[2]string]int
}

// add returns the finding until the next call. The layer may be nil.
func (f *findings) add(code, subject string, l *kerasconfig.Layer, problem, advice string) *format.Finding {
	i, exists := f.index[[2]string{code, subject}]
	if !exists {
		if f.index == nil {
			f.index = map[[2]string]int{}
		}
		i, f.index[[2]string{code, subject}] = len(f.list), len(f.list)
		f.list = append(f.list, format.Finding{Code: code, Subject: subject, Problem: problem, Advice: advice})
	}
	found := &f.list[i]
	if node, isDrawn := f.nodes[l]; isDrawn && !slices.Contains(found.Nodes[max(0, len(found.Nodes)-1):], node) {
		found.Nodes = append(found.Nodes, node)
	}
	return found
}
