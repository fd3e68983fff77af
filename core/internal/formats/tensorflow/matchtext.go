package tensorflow

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

var firstFields = map[string]*sniff.Kind{
	"saved_model_schema_version": textSavedModel,
	"meta_graphs":                textSavedModel,

	"meta_info_def":  textMetaGraph,
	"graph_def":      textMetaGraph,
	"saver_def":      textMetaGraph,
	"collection_def": textMetaGraph,
	"signature_def":  textMetaGraph,

	"node":     textGraphDef,
	"library":  textGraphDef,
	"versions": textGraphDef,
	"version":  textGraphDef,

	"model_checkpoint_path":           stateFile,
	"all_model_checkpoint_paths":      stateFile,
	"all_model_checkpoint_timestamps": stateFile,
	"last_preserved_timestamp":        stateFile,

	"item":              labelMap,
	"model":             pipelineConfig,
	"model_config_list": servingConfig,
	"input_stream":      mediaPipe,
}

// ofText knows a text protobuf by its first field.
func ofText(text string) *sniff.Kind {
	text = skipComments(text)
	afterName := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz_")
	name := text[:len(text)-len(afterName)]
	switch kind := firstFields[name]; {
	case strings.IndexAny(skipComments(afterName), ":{<") != 0, name == "version" && !strings.Contains(text, "node {"):
		return nil
	case kind == textGraphDef && strings.Contains(text, " calculator: "):
		return mediaPipe
	default:
		return kind
	}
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
