package call

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func writeCurl(out *source, p *plan) error {
	var body source
	if err := writeRESTBody(&body, p); err != nil {
		return err
	}
	p.serverNote(out, "--rest_api_port=8501")
	if len(p.signature.Inputs) == 0 {
		out.line("# Serving's REST interface refuses a signature without inputs; its gRPC interface does not.")
	}
	// A here-document has no limit on its size, and no line of JSON can end it.
	out.line("curl http://localhost:8501/v1/models/%s:%s \\", p.servedName(), p.verb())
	out.line("  -H 'Content-Type: application/json' --data-binary @- <<'END'\n%sEND", body.String())
	return nil
}

func writeRESTBody(out *source, p *plan) error {
	if err := p.checkServable(slices.Concat(p.signature.Inputs, p.signature.Outputs)); err != nil {
		return err
	}
	out.line("{\n  \"signature_name\": %s,", jsonQuote(p.signature.Key))
	if p.verb() != predict {
		writeRESTExample(out, p.feeds[0].Features)
		return nil
	}
	feeds := slices.Concat(p.feeds, p.optional) // the REST interface wants every input
	if err := p.checkSpelled(feeds); err != nil {
		return err
	}
	byRow := p.isBatched(feeds)
	if byRow {
		out.WriteString(`  "instances": [{`)
	} else {
		out.WriteString(`  "inputs": {`)
	}
	for i, f := range feeds {
		next, err := p.jsonValues(f)
		if err != nil {
			return err
		}
		if byRow {
			f.size = f.size[1:]
		}
		writeMember(out, i, f.key)
		nested(&out.Builder, f.size, "[", "]", next)
	}
	if byRow {
		out.line("\n  }]\n}")
	} else {
		out.line("\n  }\n}")
	}
	return nil
}

// isBatched reports whether the row form will do: Serving stacks its instances along a first
// axis, and splits each output along it.
func (p *plan) isBatched(feeds []feed) bool {
	isRows := func(e end) bool { return len(e.shape) > 0 && e.shape[0] < 0 }
	return len(feeds) > 0 && len(p.optional) == 0 &&
		!slices.ContainsFunc(feeds, func(f feed) bool { return !isRows(f.end) || f.part != nil }) &&
		!slices.ContainsFunc(p.fetches, func(e end) bool { return !isRows(e) })
}

func writeMember(out *source, position int, key string) {
	if position > 0 {
		out.WriteByte(',')
	}
	out.WriteString("\n    " + jsonQuote(key) + ": ")
}

// writeRESTExample writes floats with a point, since Serving types a feature by its JSON.
func writeRESTExample(out *source, features []Feature) {
	out.WriteString(`  "examples": [{`)
	for i, feature := range features {
		value := jsonZeros[feature.DType]
		if feature.Image {
			value = jsonBinary(blackPixel)
		}
		writeMember(out, i, feature.Name)
		nested(&out.Builder, tensor.Shape{feature.count()}, "[", "]", func() string { return value })
	}
	out.line("\n  }]\n}")
}

// jsonZeros has the types that the REST interface takes.
var jsonZeros = map[tensor.DType]string{
	tensor.Bool: "false", tensor.String: `""`, tensor.Float32: "0.0", tensor.Float64: "0.0",
	tensor.Int8: "0", tensor.Uint8: "0", tensor.Int16: "0", tensor.Int32: "0", tensor.Uint32: "0", tensor.Int64: "0", tensor.Uint64: "0",
}

// jsonValues returns a function that spells the input's values in turn.
func (p *plan) jsonValues(f feed) (func() string, error) {
	filler, ok := jsonZeros[f.dtype]
	if !ok {
		return nil, fmt.Errorf("the input %q of %s is %s, which TensorFlow Serving's REST interface does not take; use gRPC", f.key, p.model.Name, f.dtype)
	}
	if f.IsExample() || f.Image {
		filler = jsonBinary(f.serialized())
	}
	var first []string
	for _, value := range f.values {
		first = append(first, strconv.FormatInt(value, 10))
	}
	for _, value := range p.defaultOf(f, maxSpelled) {
		first = append(first, jsonValue(f.dtype, value))
	}
	return func() (text string) {
		if len(first) == 0 {
			return filler
		}
		text, first = first[0], first[1:]
		return text
	}, nil
}

func jsonValue(dtype tensor.DType, value tensor.Value) string {
	switch text, _ := value.Text(); {
	case dtype == tensor.String && utf8.ValidString(text):
		return jsonQuote(text)
	case dtype == tensor.String:
		return jsonBinary(text)
	case math.IsInf(value.Float(), 0): // Serving reads these two words, and NaN
		return strings.TrimPrefix(strconv.FormatFloat(value.Float(), 'g', -1, 64), "+") + "inity"
	}
	return value.String()
}

func jsonBinary(data string) string { return `{"b64": "` + toBase64(data) + `"}` }

func toBase64(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }
