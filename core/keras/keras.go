// Package keras reads the description of its layers that Keras 2 puts in a SavedModel.
package keras

import (
	"encoding/json"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/objects"
)

// A Layer is a Keras model, layer or metric.
type Layer struct {
	Object     int    // its id in the SavedModel's object graph
	Identifier string // the base class, such as "_tf_keras_layer" or "_tf_keras_metric"
	Name       string
	Class      string // such as "Dense"; "" if Metadata cannot be read

	// Metadata is all that Keras stored, and Config its member "config", which in a model holds
	// the configuration of its layers again. Both are valid JSON or nil: Python's bare NaN,
	// Infinity and -Infinity are turned into strings.
	Metadata, Config json.RawMessage
}

// Decode reads keras_metadata.pb. It is for this module only.
func Decode(message wire.Message) (layers []Layer, err error) {
	for r := message.Read(&err); r.Next(); {
		if r.Tag != wire.Bytes|1 {
			continue
		}
		if layer := newLayer(r.Int32At(2), r.TextAt(4), r.TextAt(5)); err == nil && layer.Identifier != "" {
			layers = append(layers, layer)
		}
	}
	return layers, err
}

// FromObjects finds the layers of a model from before TensorFlow 2.5, which has them in its object graph.
// It is for this module only.
func FromObjects(saved *objects.Graph) (layers []Layer) {
	for id := range saved.Objects {
		if object := &saved.Objects[id]; object.Metadata != "" && strings.HasPrefix(object.Class, "_tf_keras") {
			layers = append(layers, newLayer(id, object.Class, object.Metadata))
		}
	}
	return layers
}

func newLayer(object int, identifier, metadata string) Layer {
	layer := Layer{Object: object, Identifier: identifier}
	var members struct {
		Name   string          `json:"name"`
		Class  string          `json:"class_name"`
		Config json.RawMessage `json:"config"`
	}
	if text := quoteNonFinite(metadata); json.Valid(text) {
		_ = json.Unmarshal(text, &members) // a member of another type is left empty
		layer.Name, layer.Class, layer.Metadata, layer.Config = members.Name, members.Class, text, members.Config
	}
	return layer
}

func quoteNonFinite(text string) []byte {
	quoted := make([]byte, 0, len(text))
	var inString bool
	for at := 0; at < len(text); {
		token := text[at : at+1]
		switch {
		case token == `"`:
			inString = !inString
		case inString && token == `\`:
			token = text[at:min(at+2, len(text))]
		case !inString:
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if strings.HasPrefix(text[at:], word) {
					token = word
				}
			}
		}
		if at += len(token); len(token) > 2 {
			token = `"` + token + `"`
		}
		quoted = append(quoted, token...)
	}
	return quoted
}
