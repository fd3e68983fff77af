package tensorflow

import (
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/internal/table"
)

const openFolder = "Open the folder that holds saved_model.pb."

// The kinds of file that open.
var (
	binarySavedModel = &sniff.Kind{Name: "a binary SavedModel", Use: sniff.Model, IsProtobuf: true}
	binaryMetaGraph  = &sniff.Kind{Name: "a meta graph", Use: sniff.Model, IsProtobuf: true}
	binaryGraphDef   = &sniff.Kind{Name: "a binary GraphDef", Use: sniff.Model, IsProtobuf: true}
	textSavedModel   = &sniff.Kind{Name: "a SavedModel in text form", Use: sniff.Model, IsText: true}
	textMetaGraph    = &sniff.Kind{Name: "a meta graph in text form", Use: sniff.Model, IsText: true}
	textGraphDef     = &sniff.Kind{Name: "a GraphDef in text form", Use: sniff.Model, IsText: true}
	checkpointTable  = &sniff.Kind{Name: "a checkpoint table", Use: sniff.Model}
	stateFile        = &sniff.Kind{Name: "a list of checkpoints", Use: sniff.Pointer, IsText: true}
)

// The kinds that are found with a model, and do not open by themselves.
var (
	checkpointIndex = &sniff.Kind{Name: "a checkpoint index", Use: sniff.Part}
	checkpointData  = &sniff.Kind{Name: "checkpoint data", Use: sniff.Part}

	fingerprint   = &sniff.Kind{Name: "a SavedModel's fingerprint", Use: sniff.Part, Detail: "It holds only hashes of the model.", Advice: openFolder}
	kerasMetadata = &sniff.Kind{Name: "a SavedModel's Keras metadata", Use: sniff.Part, Detail: "It lists the layers, but holds neither the graph nor the weights.", Advice: openFolder}
	debugInfo     = &sniff.Kind{Name: "a SavedModel's debug information", Use: sniff.Part, Detail: "It holds only the source lines of the graph's nodes.", Advice: openFolder}

	labelMap = &sniff.Kind{
		Name: "a label map", Detail: "It names the classes of a detection model.",
		Advice: "Open the model that came with it: a saved_model folder or frozen_inference_graph.pb.",
	}
	pipelineConfig = &sniff.Kind{
		Name: "a training configuration", Detail: "It says how to build and train a model.",
		Advice: "Open the checkpoint or the saved_model folder that came with it.",
	}
	servingConfig = &sniff.Kind{Name: "a TensorFlow Serving configuration", Detail: "It says where models lie.", Advice: "Open one of the folders that it gives as base_path."}
	mediaPipe     = &sniff.Kind{Name: "a MediaPipe graph", Detail: "Its nodes are calculators, not TensorFlow ops.", Advice: "View it with MediaPipe's visualizer."}
)

// messageOf names the protobuf message that each kind of graph file holds.
var messageOf = map[*sniff.Kind]string{
	binarySavedModel: "SavedModel", textSavedModel: "SavedModel",
	binaryMetaGraph: "MetaGraphDef", textMetaGraph: "MetaGraphDef",
	binaryGraphDef: "GraphDef", textGraphDef: "GraphDef",
}

func isGraph(kind *sniff.Kind) bool { return messageOf[kind] != "" }

func match(file format.Sample) *sniff.Kind {
	text, isText := sniff.AsText(file.Head)
	var kind *sniff.Kind
	if isText {
		kind = ofText(text)
	} else {
		kind = ofProtobuf(file.Head)
	}
	switch isUnknown := kind == nil && !isText; {
	case isUnknown && startsAsTable(file.Head):
		return checkpointTable
	case (isUnknown || path.Ext(file.Name) == ".index") && !isTooLarge(file) && file.EndsWith(table.Magic):
		return checkpointTable
	}
	return kind
}

// isTooLarge spares a seek to the end of a file that will be refused for its size.
func isTooLarge(file format.Sample) bool {
	return isGraph(kindOfName(file.Name)) && file.Size > files.MaxProtobuf
}

// describe names the parts of a checkpoint, which only their names tell.
func describe(name string, kind *sniff.Kind) *sniff.Kind {
	switch _, isShard := shardPrefix(format.PlainName(name)); {
	case isShard && (kind.Use != sniff.FailedDownload || kind == sniff.Zeros):
		return checkpointData
	case isShard:
		return kind
	case kind == checkpointTable && path.Ext(name) == ".index":
		return checkpointIndex
	}
	return nil
}

// kindOfName is what a file's name says that it is, or nil.
func kindOfName(name string) *sniff.Kind {
	switch name = format.PlainName(name); path.Base(name) {
	case "saved_model.pb":
		return binarySavedModel
	case "saved_model.pbtxt":
		return textSavedModel
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".pb":
		return binaryGraphDef
	case ".pbtxt":
		return textGraphDef
	case ".meta":
		return binaryMetaGraph
	case ".index":
		return checkpointTable
	}
	return nil
}

func misnamed(name string, named, kind *sniff.Kind) *fault.Error {
	problem := &fault.Error{
		Kind: fault.Misnamed, File: name,
		Problem: "is " + kind.Name + ", though its name says " + named.Name,
		Detail:  "It was opened as what it is; TensorFlow goes by the name, and will refuse it.",
	}
	switch {
	case kind == binarySavedModel:
		problem.Advice = "Name it saved_model.pb, in a folder of its own."
	case kind == textSavedModel:
		problem.Advice = "Name it saved_model.pbtxt, in a folder of its own."
	case messageOf[kind] == "GraphDef" && messageOf[named] == "SavedModel":
		problem.Advice = "Renaming does not make a SavedModel: import the graph with tf.import_graph_def, and export that with a signature."
	case kind.IsText:
		problem.Advice = "Give it a name that ends in .pbtxt, and read it with text_format.Parse."
	case kind == binaryMetaGraph:
		problem.Advice = "Give it a name that ends in .meta, and load it with tf.compat.v1.train.import_meta_graph."
	case kind == binaryGraphDef:
		problem.Advice = "Give it a name that ends in .pb, and load it with tf.import_graph_def."
	default:
		problem.Advice = "Give it back the name that it was saved under."
	}
	return problem
}
