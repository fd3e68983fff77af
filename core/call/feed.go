package call

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An end is a tensor that is fed or fetched.
type end struct {
	key   string // of its port; of a component, followed by a dot and the component's name
	op    string
	index int
	dtype tensor.DType
	shape tensor.Shape // as declared
}

func (e end) tensor() string { return e.op + ":" + strconv.Itoa(e.index) }

// label is what a program prints before an output's shape.
func (e end) label() string { return plain.Text(e.key) + " " + e.dtype.String() }

// A feed is an input with its stand-in value.
type feed struct {
	end
	Input
	size   tensor.Shape // with no unknowns
	values []int64      // nil for zeros, or for strings that are each Input.serialized
}

func (f feed) isString() bool { return f.dtype == tensor.String }

// typeWord is what the C API, and the bindings on top of it, call the input's type: "FLOAT".
func (f feed) typeWord() string { return strings.TrimPrefix(f.dtype.EnumName(), "DT_") }

// remark says what a stand-in value is where its shape does not. It holds no text from the model.
func (f feed) remark() string {
	switch {
	case f.IsExample():
		return "serialized " + f.ExampleClass()
	case f.Image:
		return "an encoded image; here a PNG of one pixel"
	case f.asset != "":
		return "the path of an asset, which this signature reads on every call"
	case f.Part != "":
		return f.Part
	case f.shape == nil:
		return "the model does not declare this shape"
	}
	return ""
}

// describeBytes writes the comment above a literal of Input.serialized.
func (f feed) describeBytes(out *source, quote func(string) string) {
	out.line("// For %s: %s.", quote(f.key), f.remark())
	for _, feature := range f.Features {
		out.line("//   %s: %s %s", quote(feature.Name), feature.DType, feature.Shape)
	}
}

func (f feed) usesImage() bool {
	return f.Image || slices.ContainsFunc(f.Features, func(feature Feature) bool { return feature.Image })
}

// exampleNames gives each input that is a tf.Example a variable, and the others "".
func exampleNames(feeds []feed) []string {
	names, count := make([]string, len(feeds)), 0
	for i, f := range feeds {
		if !f.IsExample() {
			continue
		}
		if count++; count == 1 {
			names[i] = "example"
		} else {
			names[i] = "example" + strconv.Itoa(count)
		}
	}
	return names
}

// concrete makes unknown sizes 1, and an unknown rank a scalar.
func concrete(shape tensor.Shape) tensor.Shape {
	sizes := append(tensor.Shape{}, shape...)
	for i, size := range sizes {
		if size < 0 {
			sizes[i] = 1
		}
	}
	return sizes
}

// elements counts the values of a concrete shape; one that overflows has more than any limit.
func elements(shape tensor.Shape) int64 {
	if count, ok := shape.Elements(); ok {
		return count
	}
	return 1 << 62
}

// trailing makes a remark into a comment at the end of a line.
func trailing(marker, remark string) string {
	if remark == "" {
		return ""
	}
	return marker + remark
}
