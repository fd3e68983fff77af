package files

import "github.com/tfloupe/tfloupe/core/fault"

// MaxProtobuf is the size of the largest binary protobuf.
const MaxProtobuf = 1<<31 - 1

// ProtobufTooLarge is the fault of a file past MaxProtobuf.
func ProtobufTooLarge(name string) *fault.Error {
	return &fault.Error{
		Kind: fault.TooLarge, File: name, Problem: "is 2 GiB or larger, which no protobuf may be",
		Detail: "TensorFlow cannot read it either.",
		Advice: "Export the model as a SavedModel with its weights as variables, which go into separate files.",
	}
}
