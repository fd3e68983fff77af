package call

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// javaTypes has the types that TensorFlow for Java has a class for, with that of their arrays.
var javaTypes = map[tensor.DType]struct{ class, element string }{
	tensor.Float32: {"TFloat32", "float"}, tensor.Float64: {"TFloat64", "double"},
	tensor.Float16: {"TFloat16", "float"}, tensor.Bfloat16: {"TBfloat16", "float"},
	tensor.Int32: {"TInt32", "int"}, tensor.Int64: {"TInt64", "long"},
	tensor.Uint8: {"TUint8", "byte"}, tensor.Uint16: {"TUint16", "short"},
	tensor.Bool: {"TBool", "boolean"}, tensor.String: {"TString", ""},
}

const javaStart = `// Needs org.tensorflow:tensorflow-core-platform, 1.0 or later.
import java.nio.file.*;
import java.util.*;
import org.tensorflow.*;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.types.*;`

const javaStrings = `
  static TString strings(Shape shape, byte[] each) {
    byte[][] all = new byte[(int) shape.size()][];
    Arrays.fill(all, each);
    return TString.tensorOfBytes(shape, DataBuffers.ofObjects(all));
  }`

const javaLists = `
  static Feature floats(int count) {
    return Feature.newBuilder().setFloatList(FloatList.newBuilder().addAllValue(Collections.nCopies(count, 0f))).build();
  }

  static Feature longs(int count) {
    return Feature.newBuilder().setInt64List(Int64List.newBuilder().addAllValue(Collections.nCopies(count, 0L))).build();
  }

  static Feature bytes(int count, byte[] each) {
    List<ByteString> all = Collections.nCopies(count, ByteString.copyFrom(each));
    return Feature.newBuilder().setBytesList(BytesList.newBuilder().addAllValue(all)).build();
  }`

func writeJava(out *source, p *plan) error {
	feeds := p.sessionFeeds()
	if err := p.checkForJava(feeds); err != nil {
		return err
	}
	hasExample := slices.ContainsFunc(feeds, feed.IsExample)
	if out.line(javaStart); hasExample {
		out.line("import org.tensorflow.proto.*;\nimport com.google.protobuf.ByteString;")
	}
	out.line("\npublic class Call {")
	if slices.ContainsFunc(feeds, feed.usesImage) {
		out.line("  // One black pixel, as a PNG.\n  static final byte[] IMAGE = Base64.getDecoder().decode(\n      %q);\n", toBase64(blackPixel))
	}
	out.line("  public static void main(String[] args) throws Exception {")
	examples := exampleNames(feeds)
	for i, name := range examples {
		if name != "" {
			writeJavaExample(out, name, feeds[i].Input)
		}
	}
	p.notes(out, "    //", javaQuote)
	writeJavaRun(out, p, feeds, examples)
	if out.line("  }"); slices.ContainsFunc(feeds, feed.isString) {
		out.line(javaStrings)
	}
	if hasExample {
		out.line(javaLists)
	}
	out.line("}")
	return nil
}

func (p *plan) checkForJava(feeds []feed) error {
	ends := slices.Clone(p.fetches)
	for _, f := range feeds {
		if ends = append(ends, f.end); elements(f.size) > math.MaxInt32 {
			return fmt.Errorf("the input %q of %s, of shape %s, is too large for a Java array", f.key, p.model.Name, f.size)
		}
	}
	for _, e := range ends {
		if _, ok := javaTypes[e.dtype]; !ok && e.dtype != tensor.Invalid {
			return fmt.Errorf("%q of %s is %s, which TensorFlow for Java has no class for; use Python, C or Go", e.key, p.model.Name, e.dtype)
		}
	}
	return p.needBinary()
}

// writeJavaLoad opens the try statement whose resources the inputs and the result join.
func writeJavaLoad(out *source, p *plan) {
	sessionArguments, load := "graph", "load("+joined(append([]string{p.path}, p.meta.Tags...), javaQuote)+")"
	if p.isPinned() {
		out.line("    // %s.\n    var config = org.tensorflow.proto.ConfigProto.newBuilder().setAllowSoftPlacement(true).build();", pinnedRemark)
		sessionArguments = "graph, config"
		load = fmt.Sprintf("loader(%s).withTags(%s).withConfigProto(config).load()", javaQuote(p.path), joined(p.meta.Tags, javaQuote))
	}
	if p.model.Format == core.GraphDef {
		out.line("    Graph graph = new Graph();")
		out.line("    graph.importGraphDef(org.tensorflow.proto.GraphDef.parseFrom(Files.readAllBytes(Path.of(%s))));", javaQuote(p.path))
		out.line("    try (graph;\n        Session session = new Session(%s);", sessionArguments)
	} else {
		out.line("    try (SavedModelBundle model = SavedModelBundle.%s;", load)
	}
}

func writeJavaRun(out *source, p *plan, feeds []feed, examples []string) {
	writeJavaLoad(out, p)
	for i, f := range feeds {
		out.line("        Tensor input%d = %s; // %s%s", i, javaValue(f, examples[i]), javaQuote(f.key), trailing(": ", f.remark()))
	}
	if p.model.Format == core.GraphDef {
		if fillers := p.tableFillers(); fillers != nil {
			out.line("        // %s.\n        Result tables = session.runner()", tablesRemark)
			for _, name := range fillers {
				out.line("            .addTarget(%s)", javaQuote(name))
			}
			out.line("            .run();")
		}
		out.line("        Result result = session.runner()")
	} else {
		out.line("        Result result = model.session().runner()")
	}
	for i, f := range feeds {
		out.line("            .feed(%s, %d, input%d)", javaQuote(f.op), f.index, i)
	}
	fetches, echoed := p.splitFetches()
	position := map[string]int{} // a Result takes each tensor once
	for _, fetch := range fetches {
		if _, ok := position[fetch.tensor()]; !ok {
			position[fetch.tensor()] = len(position)
			out.line("            .fetch(%s, %d)", javaQuote(fetch.op), fetch.index)
		}
	}
	for _, target := range p.targets {
		out.line("            .addTarget(%s)", javaQuote(target))
	}
	out.line("            .run()) {")
	for _, fetch := range fetches {
		out.line("      System.out.println(%s + result.get(%d).shape());", javaQuote(fetch.label()+" "), position[fetch.tensor()])
	}
	for _, text := range echoed {
		out.line("      System.out.println(%s); // %s", javaQuote(text), echoRemark)
	}
	out.line("    }")
}

func writeJavaExample(out *source, name string, input Input) {
	features := "getFeaturesBuilder()"
	if input.sequence {
		features = "getContextBuilder()"
		out.line("    SequenceExample.Builder %s = SequenceExample.newBuilder();", name)
	} else {
		out.line("    Example.Builder %s = Example.newBuilder();", name)
	}
	for _, feature := range input.Features {
		values := fmt.Sprintf("longs(%d)", feature.count())
		switch {
		case feature.Image:
			values = fmt.Sprintf("bytes(%d, IMAGE)", feature.count())
		case feature.DType == tensor.String:
			values = fmt.Sprintf("bytes(%d, new byte[0])", feature.count())
		case feature.DType == tensor.Float32:
			values = fmt.Sprintf("floats(%d)", feature.count())
		}
		if feature.InList {
			out.line("    %s.getFeatureListsBuilder().putFeatureList(%s, FeatureList.newBuilder().addFeature(%s).build());", name, javaQuote(feature.Name), values)
		} else {
			out.line("    %s.%s.putFeature(%s, %s);", name, features, javaQuote(feature.Name), values)
		}
	}
	out.line("")
}

func javaValue(f feed, example string) string {
	shape, java := "Shape.of("+numbers(f.size)+")", javaTypes[f.dtype]
	array := "[" + strconv.FormatInt(elements(f.size), 10) + "]"
	switch {
	case example != "":
		return fmt.Sprintf("strings(%s, %s.build().toByteArray())", shape, example)
	case f.Image:
		return fmt.Sprintf("strings(%s, IMAGE)", shape)
	case f.asset != "":
		return "TString.scalarOf(" + javaQuote(f.asset) + ")"
	case f.isString():
		return fmt.Sprintf("strings(%s, new byte[0])", shape)
	case f.values != nil:
		array = "[] {" + numbers(f.values) + "}"
	}
	return fmt.Sprintf("%s.tensorOf(%s, DataBuffers.of(new %s%s))", java.class, shape, java.element, array)
}
