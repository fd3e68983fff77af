package sniff

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/table"
)

const (
	useNetron    = "Netron (netron.app) shows this format."
	openOriginal = "Open the SavedModel that it was converted from. " + useNetron
)

// The kinds that tfloupe names but does not open.
var (
	onnx = &Kind{
		Name: "an ONNX model", Use: Model, Detail: "ONNX is a protobuf too, but with other messages and ops than TensorFlow's.",
		Advice: "If it was converted from TensorFlow, open the original. " + useNetron,
	}
	chunked = &Kind{
		Name: "a chunked SavedModel (a Riegeli file)", Use: Model,
		Detail: "This form is meant for graphs over 2 GiB; the standard loaders of open-source TensorFlow do not read it either.",
		Advice: "Save the model again without experimental_image_format.",
	}
	pyTorch = &Kind{Name: "a PyTorch file", Use: Model, Detail: "TensorFlow cannot load it.", Advice: useNetron}
	gguf    = &Kind{Name: "a GGUF model", Use: Model, Detail: "It is made for llama.cpp and its relatives.", Advice: useNetron}
	pickle  = &Kind{
		Name: "a Python pickle", Detail: "Only Python can read it, by running the code that it names.",
		Advice: "If it holds a TensorFlow model, export that as a SavedModel.",
	}
	numPy    = &Kind{Name: "NumPy data", Detail: "It holds arrays and no graph.", Advice: "Read it with numpy.load."}
	eventLog = &Kind{
		Name: "a TensorBoard event log", Use: Part, Detail: "It records a training run; the checkpoints often lie in the same folder.",
		Advice: "Open a folder that has them, or view the log with TensorBoard.", Command: "tensorboard --logdir .",
	}
	records = &Kind{Name: "a TFRecord file", Detail: "It holds data, such as training examples or warm-up requests.", Advice: "Read it with tf.data.TFRecordDataset."}
	picture = &Kind{Name: "a picture"}
	webPage = &Kind{
		Name: "a web page (HTML)", Use: FailedDownload,
		Detail: "The download saved a page about the file, or a sign-in or error page, in place of the file.",
		Advice: "Download it again with the site's Download or Raw button.",
	}
	xml = &Kind{
		Name: "an XML document", Use: FailedDownload, Detail: "A storage service that refuses a download often answers with one.",
		Advice: "Read it in a text editor for the reason, then download the model again.",
	}
	json         = &Kind{Name: "a JSON document", Use: FailedDownload, Detail: "If it came from a download, it may be the server's error message; read it in a text editor."}
	annexPointer = &Kind{
		Name: "a git-annex pointer", Use: FailedDownload, Detail: "The repository was cloned without its large files.",
		Advice: "Fetch the file in the repository, then open it again.", Command: "git annex get FILE",
	}
)

var marks = []struct {
	offset int
	mark   string
	kind   *Kind
}{
	{257, "ustar\x0000", Tar},
	{257, "ustar  \x00", Tar},
	{0, "PK\x03\x04", Zip},
	{0, "PK\x05\x06", Zip},
	{0, "\x00PK\x03\x04", Zip}, // MediaPipe aligns each member of a .task, the first one too
	{0, "\x00\x00PK\x03\x04", Zip},
	{0, "\x00\x00\x00PK\x03\x04", Zip},
	{0, "\x00\x00\x00\x00PK\x03\x04", Zip},
	{0, "\x1f\x8b\x08", Gzip},
	{0, "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", chunked},
	{0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", pyTorch},
	{0, "\x80\x04\x95", pickle},
	{0, "\x80\x05\x95", pickle},
	{0, "\x93NUMPY", numPy},
	{0, "GGUF", gguf},
	{0, "7z\xbc\xaf\x27\x1c", &Kind{Name: "a 7-Zip archive", Use: OtherArchive}},
	{0, "Rar!\x1a\x07", &Kind{Name: "a RAR archive", Use: OtherArchive}},
	{0, "\xfd7zXZ\x00", &Kind{Name: "an xz archive", Use: OtherArchive}},
	{0, "\x28\xb5\x2f\xfd", &Kind{Name: "a Zstandard archive", Use: OtherArchive}},
	{4, "1AY&SY", &Kind{Name: "a bzip2 archive", Use: OtherArchive}},
	{0, "\x89PNG", picture},
	{0, "\xff\xd8\xff", picture},
	{0, "%PDF-", &Kind{Name: "a PDF document"}},
	{0, "/annex/objects/", annexPointer},
}

// Marked returns the kind of a file whose first bytes leave no doubt, or nil.
func Marked(head []byte) *Kind {
	for _, m := range marks {
		if len(head) > m.offset && bytes.HasPrefix(head[m.offset:], []byte(m.mark)) {
			return m.kind
		}
	}
	switch {
	case len(head) == 0:
		return Empty
	case !slices.ContainsFunc(head, func(b byte) bool { return b != 0 }):
		return Zeros
	case isRecordFile(head) && bytes.Contains(head[:min(len(head), 100)], []byte("brain.Event")):
		return eventLog
	case isRecordFile(head):
		return records
	}
	return nil
}

// isRecordFile checks the checksum of a TFRecord file's first length.
func isRecordFile(head []byte) bool {
	return len(head) >= 12 && table.Mask(crc32.Checksum(head[:8], table.Castagnoli)) == binary.LittleEndian.Uint32(head[8:])
}

// Guess says what a file seems to be that has no mark, and that no format has taken.
func Guess(head []byte) *Kind {
	text, isText := AsText(head)
	switch text = strings.TrimSpace(text); {
	case !isText && isONNX(head):
		return onnx
	case !isText:
		return Unknown
	case strings.HasPrefix(text, "<?xml") && !strings.Contains(strings.ToLower(text), "html"):
		return xml
	case strings.HasPrefix(text, "<"):
		return webPage
	case !strings.HasPrefix(text, "{"):
		return Text
	}
	return json
}

func isONNX(m Message) bool {
	const versionTag = 0x08
	isNode := func(node Message) bool { return node.Has(4, IsOpName) }
	return m[0] == versionTag && (m.Has(7, func(graph Message) bool { return graph.Has(1, isNode) }) || m.Has(2, IsName))
}

// OfZip recognises the foreign formats that are zip archives inside, and otherwise returns Zip.
func OfZip(contents fs.FS) *Kind {
	if matches, _ := fs.Glob(contents, "*/data.pkl"); len(matches) > 0 { // the pattern is well formed
		return pyTorch
	}
	return Zip
}
