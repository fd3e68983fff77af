package core

import (
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/keras"
	"github.com/tfloupe/tfloupe/core/internal/formats/safetensors"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
)

func init() {
	format.Register(
		keras.Format,
		safetensors.Format,
		tensorflow.Format, // last, since almost any bytes parse as a protobuf
	)
}
