package core

import (
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/keras"
	"github.com/tfloupe/tfloupe/core/internal/formats/safetensors"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
	"github.com/tfloupe/tfloupe/core/internal/formats/tfjs"
	"github.com/tfloupe/tfloupe/core/internal/formats/tflite"
)

func init() {
	format.Register(
		tflite.Format,
		tfjs.Format, // before Keras, whose config it may hold
		keras.Format,
		safetensors.Format,
		tensorflow.Format, // last, since almost any bytes parse as a protobuf
	)
}
