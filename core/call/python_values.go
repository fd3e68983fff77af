package call

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxListedDefault is how many values of a default a line has room for.
const maxListedDefault = 64

// pythonStrings builds the tf.Examples and the image that the inputs need, and returns for each
// input the expression for one of its strings.
func pythonStrings(out *source, feeds []feed) []string {
	if slices.ContainsFunc(feeds, feed.usesImage) {
		out.line("# One black pixel, as a PNG.\nimage = (\n    b%s\n)\n", quoteInLines(blackPixel, cQuote, "\n    b"))
	}
	expressions := make([]string, len(feeds))
	for i, name := range exampleNames(feeds) {
		switch {
		case name != "":
			writePythonExample(out, name, feeds[i].Input)
			expressions[i] = name + ".SerializeToString()"
		case feeds[i].asset != "":
			expressions[i] = python.Quote(feeds[i].asset)
		case feeds[i].Image:
			expressions[i] = "image"
		default:
			expressions[i] = `""`
		}
	}
	return expressions
}

func writePythonExample(out *source, name string, input Input) {
	if input.sequence {
		out.line("%s = tf.train.SequenceExample()\nfeatures = %[1]s.context.feature\nlists = %[1]s.feature_lists.feature_list", name)
	} else {
		out.line("%s = tf.train.Example()\nfeatures = %[1]s.features.feature", name)
	}
	for _, feature := range input.Features {
		list, value := "int64_list", "0"
		switch {
		case feature.Image:
			list, value = "bytes_list", "image"
		case feature.DType == tensor.String:
			list, value = "bytes_list", `b""`
		case feature.DType == tensor.Float32:
			list, value = "float_list", "0.0"
		}
		entry := "features[" + python.Quote(feature.Name) + "]"
		if feature.InList {
			entry = "lists[" + python.Quote(feature.Name) + "].feature.add()"
		}
		if count := feature.count(); count == 1 {
			out.line("%s.%s.value.append(%s)", entry, list, value)
		} else {
			out.line("%s.%s.value.extend([%s] * %d)", entry, list, value, count)
		}
	}
	out.line("")
}

// eagerValue is a tf.Tensor.
func eagerValue(f feed, text string) string {
	switch {
	case f.values != nil:
		return fmt.Sprintf("tf.constant([%s], tf.%s)", numbers(f.values), f.dtype)
	case f.dtype == tensor.String:
		return fmt.Sprintf("tf.fill([%s], %s)", numbers(f.size), text)
	}
	return fmt.Sprintf("tf.zeros([%s], %s)", numbers(f.size), eagerType(f.dtype))
}

// pythonConstant is a tf.Tensor of the given values.
func pythonConstant(f feed, values []tensor.Value) string {
	listed := joined(values, func(value tensor.Value) string {
		switch text, _ := value.Text(); {
		case f.isString():
			return "b" + cQuote(text)
		case f.dtype == tensor.Bool:
			return []string{"False", "True"}[value.Int()&1]
		case f.dtype.Class() == tensor.ClassComplex:
			return fmt.Sprintf(`complex("%s")`, strings.Replace(fmt.Sprint(value.Complex()), "i)", "j)", 1))
		case math.IsNaN(value.Float()) || math.IsInf(value.Float(), 0):
			return fmt.Sprintf(`float("%v")`, value.Float())
		}
		return value.String()
	})
	if len(f.size) == 0 {
		return fmt.Sprintf("tf.constant(%s, %s)", listed, eagerType(f.dtype))
	}
	return fmt.Sprintf("tf.constant([%s], %s, shape=[%s])", listed, eagerType(f.dtype), numbers(f.size))
}

func eagerType(dtype tensor.DType) string {
	if dtype >= tensor.Float8E5M2 {
		return "tf.dtypes.experimental." + dtype.String()
	}
	return "tf." + dtype.String()
}

// numpyValue is an array. Strings are objects, since NumPy's own strings lose trailing zero bytes.
func numpyValue(f feed, text string) string {
	dtype := "np." + f.dtype.String()
	switch {
	case f.dtype == tensor.String:
		return fmt.Sprintf("np.full([%s], np.array(%s, object))", numbers(f.size), text)
	case f.dtype == tensor.Bool:
		dtype = "bool"
	case f.dtype == tensor.Bfloat16 || f.dtype >= tensor.Float8E5M2 || strings.HasPrefix(f.dtype.String(), "q"):
		dtype = fmt.Sprintf("tf.as_dtype(%q).as_numpy_dtype", f.dtype)
	}
	if f.values != nil {
		return fmt.Sprintf("np.array([%s], %s)", numbers(f.values), dtype)
	}
	return fmt.Sprintf("np.zeros([%s], %s)", numbers(f.size), dtype)
}

var pythonKeywords = strings.Fields(`False None True __debug__ and as assert async await break class continue def del
	elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

func isPythonName(name string) bool {
	return name != "" && name[0] > '9' && !slices.Contains(pythonKeywords, name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isWordCharacter(r) })
}
