// Package tflite opens TensorFlow Lite (LiteRT) models. docs/tflite.md describes them.
package tflite

import (
	"bytes"
	"context"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/weights"
)

//go:generate go run ./generate

var (
	modelKind = &sniff.Kind{Name: "a TensorFlow Lite (LiteRT) model", Use: sniff.Model}
	arrayKind = &sniff.Kind{
		Name: "a C array", Detail: "It is source code, as xxd -i writes it, that spells out the bytes of a TensorFlow Lite model.",
		Advice:  "Open the .tflite file that it was made from, or turn it back into one.",
		Command: `sed -n '/{/,/}/p' FILE | grep -o '0x[0-9a-fA-F]*' | perl -ne 'print chr hex' > model.tflite`,
	}
)

// Format is the entry for the list of formats.
var Format = &format.Format{Examples: []string{"a .tflite file"}, Endings: []string{".tflite", ".lite"}, Match: match, Read: read, Codes: codes}

func match(sample format.Sample) *sniff.Kind {
	if bytes.HasPrefix(sample.Head[min(4, len(sample.Head)):], []byte("TFL3")) {
		return modelKind
	}
	text, _ := sniff.AsText(sample.Head)
	if at := strings.Index(text, "0x54,"); at > 0 {
		numbers := strings.Join(strings.Fields(strings.ToLower(text[at:min(len(text), at+100)])), "")
		if strings.HasPrefix(numbers, "0x54,0x46,0x4c,0x33") {
			return arrayKind
		}
	}
	return nil
}

func read(ctx context.Context, source *format.Source, name string) (*format.Contents, error) {
	shard := source.OpenShard(name)
	if shard.Problem != nil {
		return nil, shard.Problem
	}
	file := &files.File{ReaderAt: shard.Data, Name: name, Size: shard.Size}
	m, err := decode(ctx, file)
	if err != nil {
		return nil, err
	}
	m.Contents = &format.Contents{
		ID: "tflite", Files: []format.File{{Path: name, Size: file.Size, Role: format.FileGraph}}, Store: &weights.Store{Shards: []*weights.Shard{shard}},
	}
	m.readMetadata()
	m.listFiles(source, file)
	if err := m.draw(ctx, name); err != nil {
		return nil, err
	}
	m.SetWeights(m.listWeights(shard))
	m.About, m.Report, m.Check = m.about(), m.report(), m.check
	m.Calls = []format.Call{{Kind: "python", Write: m.writePython}}
	return m.Contents, nil
}
