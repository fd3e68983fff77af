package sniff

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
)

// The kinds that tfloupe names but does not open by themselves.
const (
	Empty         Kind = "empty (0 bytes)"
	Fingerprint   Kind = "a SavedModel's fingerprint"
	KerasMetadata Kind = "a SavedModel's Keras metadata"
	DebugInfo     Kind = "a SavedModel's debug information"
	Keras         Kind = "a Keras 3 model (.keras)"
	PyTorch       Kind = "a PyTorch file"
	NumPy         Kind = "NumPy data"
	TFJS          Kind = "a TensorFlow.js model"

	hdf5           Kind = "an HDF5 file"
	tflite         Kind = "a TensorFlow Lite (LiteRT) model"
	onnx           Kind = "an ONNX model"
	safetensors    Kind = "a safetensors file"
	gguf           Kind = "a GGUF model"
	pickle         Kind = "a Python pickle"
	chunked        Kind = "a chunked SavedModel (a Riegeli file)"
	eventLog       Kind = "a TensorBoard event log"
	records        Kind = "a TFRecord file"
	webPage        Kind = "a web page (HTML)"
	xml            Kind = "an XML document"
	json           Kind = "a JSON document"
	kerasJSON      Kind = "a Keras model's configuration in JSON"
	labelMap       Kind = "a label map"
	pipelineConfig Kind = "a training configuration"
	servingConfig  Kind = "a TensorFlow Serving configuration"
	mediaPipe      Kind = "a MediaPipe graph"
	picture        Kind = "a picture"
	annexPointer   Kind = "a git-annex pointer"
)

const (
	whatOpens    = "Open a SavedModel folder, a frozen graph (.pb or .pbtxt), a .meta file or a checkpoint."
	openFolder   = "Open the folder that holds saved_model.pb."
	fetchAgain   = "Download or copy it again."
	exportKeras  = "If you trust it (loading can run its code), export it as a SavedModel and open the folder \"exported\"."
	exportScript = `python -c 'import sys, keras; keras.models.load_model(sys.argv[1], compile=False).export("exported")' FILE`
	useNetron    = "Netron (netron.app) shows this format."
)

// In a command, FILE stands for the file's name.
var guides = map[Kind]struct{ detail, advice, command string }{
	Empty: {"A download or an export that fails often leaves such a file.", "Download or export it again.", ""},
	Zeros: {"A download that reserved its space and then stopped leaves such a file.", fetchAgain, ""},

	Fingerprint:   {"It holds only hashes of the model.", openFolder, ""},
	KerasMetadata: {"It lists the layers, but holds neither the graph nor the weights.", openFolder, ""},
	DebugInfo:     {"It holds only the source lines of the graph's nodes.", openFolder, ""},

	Keras:     {"It holds a list of layers and their weights, but no TensorFlow graph.", exportKeras, exportScript},
	hdf5:      {"Keras saves .h5 models and weights in this format, which holds no TensorFlow graph.", exportKeras, exportScript},
	kerasJSON: {"It lists layers, but holds neither a graph nor weights.", "Build the model from it, load its weights, call model.export(\"exported\") and open that folder.", ""},
	tflite:    {"The converter replaced TensorFlow's ops with its own.", "Open the SavedModel that it was converted from. " + useNetron, ""},
	TFJS:      {"Its graph is JSON, with the weights in .bin files beside it.", "Open the SavedModel that it was converted from. " + useNetron, ""},
	onnx:      {"ONNX is a protobuf too, but with other messages and ops than TensorFlow's.", "If it was converted from TensorFlow, open the original. " + useNetron, ""},
	chunked:   {"This form is meant for graphs over 2 GiB; the standard loaders of open-source TensorFlow do not read it either.", "Save the model again without experimental_image_format.", ""},

	PyTorch:     {"TensorFlow cannot load it.", useNetron, ""},
	safetensors: {"It holds named weights and no graph.", "Look for a SavedModel or a checkpoint where it came from. " + useNetron, ""},
	gguf:        {"It is made for llama.cpp and its relatives.", useNetron, ""},
	pickle:      {"Only Python can read it, by running the code that it names.", "If it holds a TensorFlow model, export that as a SavedModel.", ""},
	NumPy:       {"It holds arrays and no graph.", "Read it with numpy.load.", ""},
	eventLog:    {"It records a training run; the checkpoints often lie in the same folder.", "Open a folder that has them, or view the log with TensorBoard.", "tensorboard --logdir ."},
	records:     {"It holds data, such as training examples or warm-up requests.", "Read it with tf.data.TFRecordDataset.", ""},

	webPage:      {"The download saved a page about the file, or a sign-in or error page, in place of the file.", "Download it again with the site's Download or Raw button.", ""},
	xml:          {"A storage service that refuses a download often answers with one.", "Read it in a text editor for the reason, then download the model again.", ""},
	json:         {"If it came from a download, it may be the server's error message.", "Read it in a text editor. " + whatOpens, ""},
	annexPointer: {"The repository was cloned without its large files.", "Fetch the file in the repository, then open it again.", "git annex get FILE"},

	labelMap:       {"It names the classes of a detection model.", "Open the model that came with it: a saved_model folder or frozen_inference_graph.pb.", ""},
	pipelineConfig: {"It says how to build and train a model.", "Open the checkpoint or the saved_model folder that came with it.", ""},
	servingConfig:  {"It says where models lie.", "Open one of the folders that it gives as base_path.", ""},
	mediaPipe:      {"Its nodes are calculators, not TensorFlow ops.", "View it with MediaPipe's visualizer.", ""},
}

// IsModel reports whether the kind is some tool's model, and so the likely point of a folder that holds it.
func (k Kind) IsModel() bool {
	switch k {
	case Keras, hdf5, tflite, TFJS, onnx, chunked, PyTorch, safetensors, gguf:
		return true
	}
	return k.isOtherArchive()
}

// IsFailedDownload reports whether the kind is what a download leaves in place of a model.
func (k Kind) IsFailedDownload() bool {
	return k == Empty || k == Zeros || k == webPage || k == xml || k == json || k == annexPointer
}

// IsPartOfModel reports whether the kind is a file that lies beside a model.
func (k Kind) IsPartOfModel() bool {
	return k == Fingerprint || k == KerasMetadata || k == DebugInfo || k == eventLog || k == kerasJSON
}

func (k Kind) isOtherArchive() bool {
	return !k.IsArchive() && strings.HasSuffix(string(k), " archive")
}

// Fault explains why the named file of this kind is not opened.
func (k Kind) Fault(name string) *fault.Error {
	guide, known := guides[k]
	problem := &fault.Error{
		Kind: fault.Foreign, File: name, Problem: "is " + string(k),
		Detail: guide.detail, Advice: guide.advice,
		Command: strings.ReplaceAll(guide.command, "FILE", shellWord(path.Base(name))),
	}
	switch {
	case k == Empty || k == Zeros:
		problem.Kind = fault.Truncated
	case k.isOtherArchive():
		problem.Problem += ", which tfloupe does not unpack"
		problem.Advice = "Unpack it yourself and open the folder. Only .zip, .tar, .tar.gz and .gz open directly."
	case k.IsModel():
		problem.Problem += ", which tfloupe does not open"
	case k != Unknown && k != Text:
		problem.Problem += ", not a model"
	}
	if !known && problem.Advice == "" {
		problem.Advice = whatOpens
	}
	return problem
}

// shellWord quotes a file's name so that a shell takes it neither as code nor as an option.
func shellWord(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/") == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// OfZip recognises the formats that are zip archives inside, and otherwise returns Zip.
func OfZip(contents fs.FS) Kind {
	has := func(pattern string) bool {
		matches, _ := fs.Glob(contents, pattern) // the patterns are well formed
		return len(matches) > 0
	}
	switch {
	case has("config.json") && has("model.weights.*"):
		return Keras
	case has("*/data.pkl"):
		return PyTorch
	}
	return Zip
}
