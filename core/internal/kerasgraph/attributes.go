package kerasgraph

import (
	"iter"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
)

// attributesOf is a layer's whole config, and the constants that it is called with.
func attributesOf(call *kerasconfig.Call) (attrs []graphbuild.Attr) {
	l := call.Layer
	for key, value := range l.Config.Members() {
		if key != "name" && (key != "dtype" || l.Kind != kerasconfig.Input) {
			attrs = append(attrs, graphbuild.Text(strings.TrimLeft(key, "_"), Spell(value)))
		}
	}
	if module := l.Entry.Get("module").Text(); l.Kind == kerasconfig.Custom && module != "" {
		attrs = append(attrs, graphbuild.Text("(module)", module))
	}
	for name, value := range Arguments(call) {
		attrs = append(attrs, graphbuild.Text(name, Spell(value)))
	}
	return attrs
}

// Arguments yields what a layer is called with besides tensors, under names such as "(argument training)".
func Arguments(call *kerasconfig.Call) iter.Seq2[string, kerasconfig.Value] {
	return func(yield func(string, kerasconfig.Value) bool) {
		goesOn := true
		add := func(name string, value kerasconfig.Value) {
			goesOn = goesOn && yield("(argument "+name+")", value)
		}
		for position, value := range call.Constants {
			if value.Exists() {
				add(strconv.Itoa(position+1), value)
			}
		}
		for i, mixed := range call.Mixed {
			add("part "+strconv.Itoa(i+1)+", after tensor "+strconv.Itoa(mixed.After), mixed.Value)
		}
		isTensor := map[string]bool{}
		for _, argument := range call.Inputs {
			isTensor[argument.Keyword] = true
		}
		for keyword, value := range call.Keywords.Members() {
			if !isTensor[keyword] && value.IsSet() {
				add(keyword, value)
			}
		}
	}
}

// Spell writes a value as Python would build it: GlorotUniform(seed=None). A lone string has no quotes.
func Spell(v kerasconfig.Value) string {
	if v.IsText() {
		return v.Text()
	}
	if policy := v.Get("config").Get("name").Text(); strings.HasSuffix(v.Class(), "Policy") && policy != "" {
		return policy
	}
	return string(appendPython(nil, v))
}

func appendPython(text []byte, v kerasconfig.Value) []byte {
	start := len(text) + 1
	comma := func() {
		if len(text) > start {
			text = append(text, ", "...)
		}
	}
	switch word := v.JSON(); {
	case v.IsList():
		text = append(text, '[')
		for item := range v.Items() {
			comma()
			text = appendPython(text, item)
		}
		return append(text, ']')
	case v.Class() == "function":
		return append(text, NameOf(v)...)
	case v.Class() != "" && v.Get("config").IsObject():
		text = append(append(text, v.Class()...), '(')
		start = len(text)
		for key, argument := range v.Get("config").Members() {
			comma()
			text = appendPython(append(append(text, key...), '='), argument)
		}
		return append(text, ')')
	case v.IsObject():
		text = append(text, '{')
		for key, member := range v.Members() {
			comma()
			text = appendPython(append(strconv.AppendQuote(text, key), ": "...), member)
		}
		return append(text, '}')
	case v.IsText():
		return strconv.AppendQuote(text, v.Text())
	case word == "null":
		return append(text, "None"...)
	case word == "true" || word == "false":
		return append(append(text, word[0]-'a'+'A'), word[1:]...)
	default:
		return append(text, word...)
	}
}
