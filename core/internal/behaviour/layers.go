package behaviour

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
)

// This file has the rules for graphs whose nodes are Keras layers, and whose attributes are their configs.

// isIdle reports whether a layer hands its input on, unless the model is being trained.
func isIdle(node *graph.Node) bool {
	isForTraining := strings.HasSuffix(node.Op, "Dropout") || strings.HasPrefix(node.Op, "SpatialDropout") ||
		node.Op == "GaussianNoise" || node.Op == "ActivityRegularization"
	return isForTraining && node.Attr("(argument training)").Text() != "True" && slices.Contains([]string{"", "float32"}, node.Attr("dtype").Text())
}

func isForTraining(name string) bool {
	for _, ending := range []string{"_initializer", "_regularizer", "_constraint", "dropout", "momentum"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return name == "trainable" || name == "seed" || name == "unit_forget_bias" || name == "synchronized"
}

// addLayerSetting leaves out what is not set, since each release of Keras stores other settings.
func (t *term) addLayerSetting(name, text string) {
	switch {
	case text == "None" || name == "(argument training)" && text == "False":
		return
	case slices.Contains([]string{"batch_input_shape", "input_length", "vocabulary", "vocabulary_size", "has_input_vocabulary"}, name):
		return // the inputs and the table say that
	case t.op == "Lambda" && name == "function" && !strings.Contains(text, "code=") && t.node.Attr("function_type").Text() != "lambda":
		t.doubt = "the function " + clip(text) + ", whose code is not in the file"
	case name == "axis":
		text = t.axesFromEnd(text)
	case strings.Contains(text, "=") && !isForTraining(name):
		text = withoutIdleArguments(text)
	}
	isTraining := t.node.Attr("(argument training)").Text() == "True"
	t.settings = append(t.settings, setting{name, text, isIdle(t.node) || isForTraining(name) && !isTraining})
}

// axesFromEnd spells the axes of a normalization alike for Keras 2, which stores [3], and Keras 3, which stores -1.
func (t *term) axesFromEnd(text string) string {
	shapes := t.node.StoredShapes()
	if !strings.HasSuffix(t.op, "Normalization") || len(shapes) == 0 {
		return text
	}
	return join(strings.Split(strings.Trim(text, "[]"), ", "), func(word string) string {
		if axis, err := strconv.Atoi(word); err == nil && axis >= 0 {
			return strconv.Itoa(axis - len(shapes[0]))
		}
		return word
	})
}

// withoutIdleArguments drops the names and training settings from a layer that another wraps, as in LSTM(name="lstm_1", units=4).
func withoutIdleArguments(text string) string {
	var kept []byte
	word, depth, skipsAt := 0, 0, -1 // where the last word starts in kept; the depth of the argument that is dropped
	for i := 0; i < len(text); i++ {
		piece := text[i : i+1]
		switch text[i] {
		case '"':
			if quoted, err := strconv.QuotedPrefix(text[i:]); err == nil {
				piece, i = quoted, i+len(quoted)-1
			}
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < skipsAt {
				skipsAt = -1
			}
		case ',':
			if depth == skipsAt {
				skipsAt, i = -1, i+1
				continue
			}
		case '=':
			if name := string(kept[word:]); skipsAt < 0 && depth > 0 && (name == "name" || isForTraining(name)) {
				kept, skipsAt = kept[:word], depth
			}
		}
		if skipsAt < 0 {
			if kept = append(kept, piece...); piece == " " || piece == "(" {
				word = len(kept)
			}
		}
	}
	return string(kept)
}

// vocabulary is the table of a lookup layer, from its file or its config, or nil.
func (m *model) vocabulary(node *graph.Node) *Stored {
	if m.family != Layers || node.Op != "TextVectorization" && !strings.HasSuffix(node.Op, "Lookup") {
		return nil
	}
	if m.leaves[node] == nil {
		m.leaves[node] = &Stored{Name: node.Name, fill: func() (*entries, string) { return m.readVocabulary(node) }}
	}
	return m.leaves[node]
}

func (m *model) readVocabulary(node *graph.Node) (table *entries, doubt string) {
	if file := m.assets[node.Name]; file != "" {
		return m.readLines(file, func(line []byte, number int64) (key, value string, ok bool) {
			return string(line), strconv.FormatInt(number, 10), true
		})
	}
	text, table := node.Attr("vocabulary").Text(), &entries{}
	start := strings.IndexByte(text, '[')
	if start < 0 {
		return nil, "the layer " + node.Name + ", whose vocabulary is not in the file"
	}
	for text = text[start+1:]; text != "" && text[0] != ']'; text = strings.TrimPrefix(text, ", ") {
		word, err := strconv.QuotedPrefix(text)
		if err != nil {
			word = text[:max(1, strings.IndexAny(text, ",]"))]
		}
		if text = text[len(word):]; err == nil {
			word, _ = strconv.Unquote(word) // it was just found to be quoted
		}
		table.add(word, strconv.Itoa(len(table.keys)))
	}
	return table, ""
}

// compareIdle pairs the layers that only training uses: in their order if both sides have as many, and otherwise by name.
func (j *judge) compareIdle() {
	a, b := j.a.idle, j.b.idle
	left := map[string]int{}
	keyOf := func(layers []term, i int) string {
		if len(a) == len(b) {
			return strconv.Itoa(i) + layers[i].op
		}
		return layers[i].name() + " " + layers[i].op
	}
	for i := range a {
		left[keyOf(a, i)] = i
	}
	for i := range b {
		if at, found := left[keyOf(b, i)]; found {
			j.compareSettings(&a[at], &b[i])
			delete(left, keyOf(b, i))
		} else {
			j.add(&j.Training, Change{Site: j.site(&b[i]), Kind: Added, B: b[i].op, Detail: b[i].op + " was added"})
		}
	}
	for i := range a {
		if _, isLeft := left[keyOf(a, i)]; isLeft {
			site := Site{Signature: j.signature, Scope: a[i].name(), Layer: a[i].name()}
			j.add(&j.Training, Change{Site: site, Kind: Removed, A: a[i].op, Detail: a[i].op + " was removed"})
		}
	}
}
