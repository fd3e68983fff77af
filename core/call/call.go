// Package call writes programs that call a model, with stand-in inputs of the right types and shapes.
//
// Code, with Options and the Kinds, is for other programs. The rest describes signatures for the
// page and the command, and is for this module only.
package call

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/format"
)

// Kind is a language or interface to write code for.
type Kind string

// The kinds of code.
const (
	Python     Kind = "python"
	REST       Kind = "rest"      // a curl command for TensorFlow Serving
	RESTBody   Kind = "rest-body" // only its JSON
	GRPC       Kind = "grpc"      // a Python client for TensorFlow Serving
	JavaScript Kind = "js"        // a fetch to TensorFlow Serving, or a program for TensorFlow.js
	C          Kind = "c"
	Go         Kind = "go"
	Java       Kind = "java"
	Converters Kind = "converters" // command lines for tf2onnx, TensorFlow Lite and TensorFlow.js
)

var writers = map[Kind]func(*source, *plan) error{
	Python: writePython, REST: writeCurl, RESTBody: writeRESTBody, GRPC: writeGRPC, JavaScript: writeFetch,
	C: writeC, Go: writeGo, Java: writeJava, Converters: writeConverters,
}

// Kinds lists the kinds of code that can load a model of this format.
func Kinds(format core.Format) []Kind {
	switch format {
	case core.SavedModel:
		return []Kind{Python, REST, RESTBody, GRPC, JavaScript, C, Go, Java, Converters}
	case core.GraphDef:
		return []Kind{Python, C, Go, Java, Converters}
	}
	return []Kind{Python}
}

// KindsOf lists the kinds of code that there are for a model of any format. There may be none.
func KindsOf(model *core.Model) (kinds []Kind) {
	if model.Format.IsTensorFlow() {
		return Kinds(model.Format)
	}
	for _, own := range format.Of(model).Calls {
		kinds = append(kinds, Kind(own.Kind))
	}
	return kinds
}

// Options choose what is called. The zero value gives the default signature.
type Options struct {
	Path      string   // that the code loads; by default Path(model)
	Tags      []string // of the meta graph
	Signature string

	// Tensor names that replace the guesses, for a graph without signatures.
	Inputs, Outputs []string
}

// Code returns a complete program. Its errors say why a model cannot be called that way.
func Code(ctx context.Context, model *core.Model, kind Kind, options Options) (string, error) {
	if !model.Format.IsTensorFlow() {
		return codeOfFormat(model, kind, options)
	}
	write := writers[kind]
	if write == nil {
		return "", fmt.Errorf("there is no kind of code called %q; choose from %s", kind, listed(Kinds(core.SavedModel)))
	}
	p, err := newPlan(ctx, model, options)
	if err != nil {
		return "", err
	}
	if kinds := Kinds(model.Format); !slices.Contains(kinds, kind) {
		return "", fmt.Errorf("%s is not a SavedModel, so there is no %s code for it; choose from %s", model.Name, kind, listed(kinds))
	}
	var program source
	if err := write(&program, p); err != nil {
		return "", err
	}
	return program.String(), nil
}

func listed(kinds []Kind) string { return joined(kinds, func(k Kind) string { return string(k) }) }
