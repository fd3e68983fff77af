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
	body, err := p.request()
	if err != nil {
		return err
	}
	p.serverNote(out, "#", "--rest_api_port=8501")
	if len(p.signature.Inputs) == 0 {
		out.line("# Serving's REST interface refuses a signature without inputs; its gRPC interface does not.")
	}
	curl := fmt.Sprintf("curl http://localhost:8501/v1/models/%s:%s \\\n  -H 'Content-Type: application/json' --data-binary @-", p.servedName(), p.verb())
	// No line of the JSON or of the program can end a here-document.
	if body.isLong() {
		out.line("# The body is too long to paste, so Python builds it.\npython3 - <<'END' | %s", curl)
		body.writeBuilder(out)
	} else {
		out.line("%s <<'END'", curl)
		body.write(out)
	}
	out.line("END")
	return nil
}

func writeRESTBody(out *source, p *plan) error {
	body, err := p.request()
	if err == nil {
		body.write(out)
	}
	return err
}

func (p *plan) request() (request, error) {
	body := request{signature: p.signature.Key, field: "inputs"}
	if err := p.checkServable(slices.Concat(p.signature.Inputs, p.signature.Outputs)); err != nil {
		return body, err
	}
	if p.verb() != predict {
		body.field, body.members = "examples", exampleMembers(p.feeds[0].Features)
		return body, nil
	}
	feeds := slices.Concat(p.feeds, p.optional) // the REST interface wants every input
	if err := p.checkSpelled(feeds); err != nil {
		return body, err
	}
	byRow := p.isBatched(feeds)
	for _, f := range feeds {
		m, err := p.memberOf(f)
		if err != nil {
			return body, err
		}
		if byRow {
			body.field, m.shape = "instances", m.shape[1:]
		}
		body.members = append(body.members, m)
	}
	for _, output := range p.fetches {
		if _, ok := jsonZeros[output.dtype]; !ok {
			return body, fmt.Errorf("the output %q of %s is %s, which TensorFlow Serving's REST interface cannot write; use gRPC", output.key, p.model.Name, output.dtype)
		}
	}
	return body, nil
}

// isBatched reports whether the row form will do: Serving stacks its instances along a first axis, and splits
// the outputs along it. It refuses outputs whose first sizes differ, and two unknown sizes need not be equal.
func (p *plan) isBatched(feeds []feed) bool {
	isRows := func(e end) bool { return len(e.shape) > 0 && e.shape[0] < 0 }
	return len(feeds) > 0 && len(p.optional) == 0 && len(p.fetches) == 1 && isRows(p.fetches[0]) &&
		!slices.ContainsFunc(feeds, func(f feed) bool { return !isRows(f.end) || f.part != nil })
}

// exampleMembers writes floats with a point, since Serving types a feature by its JSON.
func exampleMembers(features []Feature) (members []member) {
	for _, feature := range features {
		value := jsonZeros[feature.DType]
		if feature.Image {
			value = jsonBinary(blackPixel)
		}
		members = append(members, member{key: feature.Name, shape: tensor.Shape{feature.count()}, filler: value})
	}
	return members
}

// jsonZeros has the types that the REST interface reads and writes.
var jsonZeros = map[tensor.DType]string{
	tensor.Bool: "false", tensor.String: `""`, tensor.Float32: "0.0", tensor.Float64: "0.0",
	tensor.Int8: "0", tensor.Uint8: "0", tensor.Int16: "0", tensor.Int32: "0", tensor.Uint32: "0", tensor.Int64: "0", tensor.Uint64: "0",
}

func (p *plan) memberOf(f feed) (member, error) {
	filler, ok := jsonZeros[f.dtype]
	if !ok {
		return member{}, fmt.Errorf("the input %q of %s is %s, which TensorFlow Serving's REST interface does not take; use gRPC", f.key, p.model.Name, f.dtype)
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
	return member{f.key, f.size, first, filler}, nil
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
