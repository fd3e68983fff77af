package core

import (
	"context"
	"io"

	"github.com/tfloupe/tfloupe/core/fault"
)

var defaults = Opener{ConvertText: refuseText, MaxText: 128 << 20, MaxUnpacked: 2 << 30}

func refuseText(_ context.Context, name, _ string, _ *io.SectionReader) ([]byte, error) {
	return nil, &fault.Error{
		Kind: fault.Unreadable, File: name, Problem: "is text protobuf, which this program has no converter for",
		Advice: "Open the binary form of the model.",
	}
}
