package query

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/keras"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A LayerRow is a Keras model or layer on one line.
type LayerRow struct {
	Ref                   Ref
	Name, Class, Settings string
}

// telling are the settings that set a layer apart from others of its class.
var telling = []string{
	"batch_input_shape", "layers", "units", "filters", "kernel_size", "pool_size", "strides", "padding", "input_dim", "output_dim",
	"num_heads", "key_dim", "target_shape", "rate", "axis", "activation", "function_type", "output_mode", "max_tokens",
}

// KerasLayers lists the layers of a Keras 2 model, without its metrics.
var KerasLayers = Define("keras layers", func(_ context.Context, s *Scope, window Window) (Rows[LayerRow], error) {
	all, err := s.Model.KerasLayers()
	layers := slices.DeleteFunc(slices.Clone(all), func(layer keras.Layer) bool { return layer.Identifier == "_tf_keras_metric" })
	return RowsIn(window, len(layers), -1, func(i int) LayerRow {
		config := configOf(layers[i])
		var settings []string
		for _, name := range telling {
			if value := config[name]; value != nil {
				settings = append(settings, name+"="+settingText(name, value))
			}
		}
		return LayerRow{ObjectRef(layers[i].Object), layers[i].Name, layers[i].Class, strings.Join(settings, ", ")}
	}), err
})

// A LayerConfig is all the settings of a layer.
type LayerConfig struct {
	Class    string
	Settings []Setting
}

// A Setting has its value as Python would spell it.
type Setting struct{ Name, Value string }

// KerasConfig describes the object with an id, if it is a Keras layer.
var KerasConfig = Define("keras config", func(_ context.Context, s *Scope, object int) (described LayerConfig, _ error) {
	const maxSettings = 200
	layers, _ := s.Model.KerasLayers() // the list of layers shows the error
	if i := slices.IndexFunc(layers, func(layer keras.Layer) bool { return layer.Object == object }); i >= 0 {
		config := configOf(layers[i])
		described.Class = layers[i].Class
		for _, name := range slices.Sorted(maps.Keys(config))[:min(len(config), maxSettings)] {
			described.Settings = append(described.Settings, Setting{name, settingText(name, config[name])})
		}
	}
	return described, nil
})

func configOf(layer keras.Layer) (config map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(layer.Config))
	decoder.UseNumber()
	_ = decoder.Decode(&config) // a custom layer may have none
	return config
}

func settingText(name string, value any) string {
	if layers, ok := value.([]any); ok && name == "layers" {
		return plain.Number(len(layers))
	}
	var text pythonText
	if text.value(value); text.isFull() {
		return strings.ToValidUTF8(text.String()[:maxSetting], "") + "…"
	}
	return text.String()
}

const maxSetting = 300

// pythonText spells what Keras wrote as JSON the way it was written in Python.
type pythonText struct{ strings.Builder }

func (t *pythonText) isFull() bool { return t.Len() > maxSetting }

func (t *pythonText) value(value any) {
	switch value := value.(type) {
	case nil:
		t.WriteString("None")
	case bool:
		if value {
			t.WriteString("True")
		} else {
			t.WriteString("False")
		}
	case json.Number:
		t.WriteString(value.String())
	case string:
		t.WriteString(strconv.Quote(value))
	case []any:
		t.list("[", "]", len(value), func(i int) { t.value(value[i]) })
	case map[string]any:
		t.object(value)
	}
}

func (t *pythonText) object(members map[string]any) {
	class, _ := members["class_name"].(string)
	if items, ok := members["items"].([]any); ok && class != "" { // a tuple or a TensorShape
		t.list("(", ")", len(items), func(i int) { t.value(items[i]) })
		return
	}
	opener := "dict("
	if config, ok := members["config"].(map[string]any); ok && class != "" {
		opener, members = class+"(", config
	}
	names := slices.Sorted(maps.Keys(members))
	t.list(opener, ")", len(names), func(i int) {
		t.WriteString(names[i] + "=")
		t.value(members[names[i]])
	})
}

func (t *pythonText) list(opener, closer string, count int, item func(int)) {
	t.WriteString(opener)
	for i := 0; i < count && !t.isFull(); i++ {
		if i > 0 {
			t.WriteString(", ")
		}
		item(i)
	}
	t.WriteString(closer)
}
