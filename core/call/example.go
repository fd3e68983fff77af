package call

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// blackPixel is a PNG of one RGB pixel. TensorFlow's JPEG and GIF decoders accept a PNG too.
const blackPixel = "\x89PNG\r\n\x1a\n" +
	"\x00\x00\x00\x0dIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x02\x00\x00\x00\x90\x77\x53\xde" +
	"\x00\x00\x00\x0cIDAT\x78\x9c\x63\x60\x60\x60\x00\x00\x00\x04\x00\x01\xf6\x17\x38\x55" +
	"\x00\x00\x00\x00IEND\xae\x42\x60\x82"

// count is how many stand-in values a feature gets.
func (f Feature) count() int64 { return elements(concrete(f.Shape)) }

// text is the stand-in value of a string feature.
func (f Feature) text() string {
	if f.Image {
		return blackPixel
	}
	return ""
}

// serialized is the stand-in for each string of an input.
func (in Input) serialized() string {
	if in.asset != "" {
		return in.asset
	}
	if in.Image && !in.IsExample() {
		return blackPixel
	}
	// A tf.Example is a tf.SequenceExample without feature lists.
	var features, lists []byte
	for _, feature := range in.Features {
		key := field(1, []byte(feature.Name))
		if feature.InList {
			lists = append(lists, field(1, append(key, field(2, field(1, feature.encoded()))...))...)
		} else {
			features = append(features, field(1, append(key, field(2, feature.encoded())...))...)
		}
	}
	var example []byte
	for i, entries := range [][]byte{features, lists} {
		if entries != nil {
			example = append(example, field(protowire.Number(i+1), entries)...)
		}
	}
	return string(example)
}

// encoded is a tf.train.Feature.
func (f Feature) encoded() []byte {
	switch f.DType {
	case tensor.String:
		return field(1, slices.Repeat(field(1, []byte(f.text())), int(f.count())))
	case tensor.Float32:
		return field(2, field(1, make([]byte, 4*f.count())))
	}
	return field(3, field(1, make([]byte, f.count())))
}

func field(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}
