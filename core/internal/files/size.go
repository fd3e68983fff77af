package files

import (
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
)

// SizeText spells a number of bytes for a message: "130 bytes", "68.8 KiB", "2 GiB".
func SizeText(size int64) string {
	if size < 1024 {
		return strconv.FormatInt(size, 10) + " bytes"
	}
	scaled, units := float64(size)/1024, "KMGTPE"
	for ; scaled >= 1024; scaled /= 1024 {
		units = units[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(scaled, 'f', 1, 64), ".0") + " " + units[:1] + "iB"
}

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
