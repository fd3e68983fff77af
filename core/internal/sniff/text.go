package sniff

import (
	"bytes"
	"io"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/files"
)

// AsText decodes the start of a file, unless it has control characters that text does not.
func AsText(head []byte) (text string, ok bool) {
	decoded, _ := io.ReadAll(files.Text(bytes.NewReader(head))) // memory cannot fail
	text = string(decoded)
	return text, !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a", r) })
}

var firstFields = map[string]Kind{
	"saved_model_schema_version": SavedModelText,
	"meta_graphs":                SavedModelText,

	"meta_info_def":  MetaGraphText,
	"graph_def":      MetaGraphText,
	"saver_def":      MetaGraphText,
	"collection_def": MetaGraphText,
	"signature_def":  MetaGraphText,

	"node":     GraphDefText,
	"library":  GraphDefText,
	"versions": GraphDefText,
	"version":  GraphDefText,

	"model_checkpoint_path":           State,
	"all_model_checkpoint_paths":      State,
	"all_model_checkpoint_timestamps": State,
	"last_preserved_timestamp":        State,

	"item":              labelMap,
	"model":             pipelineConfig,
	"model_config_list": servingConfig,
	"input_stream":      mediaPipe,
}

func ofText(text string) Kind {
	text = skipComments(text)
	afterName := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz_")
	name := text[:len(text)-len(afterName)]
	kind, known := firstFields[name]
	isField := strings.IndexAny(skipComments(afterName), ":{<") == 0
	contains := func(part string) bool { return strings.Contains(text, part) }
	switch {
	case known && isField && (name != "version" || contains("node {")):
		if kind == GraphDefText && contains(" calculator: ") {
			return mediaPipe
		}
		return kind
	case strings.HasPrefix(text, "<"):
		if strings.Contains(strings.ToLower(text), "html") || !contains("<?xml") {
			return webPage
		}
		return xml
	case !strings.HasPrefix(text, "{"):
		return Text
	case contains(`"modelTopology"`) || contains(`"weightsManifest"`) || contains(`"graph-model"`):
		return TFJS
	case contains(`"class_name"`):
		return kerasJSON
	}
	return json
}

// skipComments also skips the link that starts a C++ debug dump.
func skipComments(text string) string {
	for {
		ends := "\r\n"
		if text = strings.TrimLeft(text, " \t\r\n\v\f"); strings.HasPrefix(text, "goo.gle/") {
			ends = " \t\r\n"
		} else if !strings.HasPrefix(text, "#") {
			return text
		}
		end := strings.IndexAny(text, ends)
		if end < 0 {
			return ""
		}
		text = text[end:]
	}
}
