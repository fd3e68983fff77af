package core

import (
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
)

func init() {
	format.Register(
		tensorflow.Format, // last, since almost any bytes parse as a protobuf
	)
}
