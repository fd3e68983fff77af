package query

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A Hash is one line of a fingerprint. It is text because JavaScript would round the number.
type Hash struct{ Of, Value string }

// Fingerprint lists what fingerprint.pb holds.
var Fingerprint = Define("fingerprint", func(_ context.Context, s *Scope, _ None) ([]Hash, error) {
	f, err := s.Model.Fingerprint()
	if f == nil {
		return nil, err
	}
	decimal := func(hash uint64) string { return strconv.FormatUint(hash, 10) }
	return slices.DeleteFunc([]Hash{
		{"Singleprint", f.Singleprint()}, {"Program", decimal(f.Program)}, {"Signatures", decimal(f.Signatures)},
		{"Objects", decimal(f.Objects)}, {"Checkpoint", decimal(f.Checkpoint)}, {"File", decimal(f.File)}, {"UUID", f.UUID},
	}, func(hash Hash) bool { return hash.Value == "" || hash.Value == "0" }), nil
})

// An AssetRow is a declared asset.
type AssetRow struct {
	Filename string
	Size     int64
	IsThere  bool
}

// Assets lists the assets of the chosen meta graph.
var Assets = Define("assets", func(_ context.Context, s *Scope, window Window) (Rows[AssetRow], error) {
	var names []string
	for _, asset := range s.Meta.Assets {
		names = append(names, asset.Filename)
	}
	slices.SortFunc(names, plain.CompareNaturally)
	names = slices.Compact(names)
	return RowsIn(window, len(names), -1, func(i int) AssetRow {
		file, ok := s.Model.Asset(names[i])
		return AssetRow{names[i], file.Size, ok}
	}), nil
})

// A Preview is the start of an asset.
type Preview struct {
	Text            string
	IsText, IsWhole bool
}

// AssetPreview reads the first lines of an asset.
var AssetPreview = Define("asset preview", func(_ context.Context, s *Scope, filename string) (Preview, error) {
	const maxBytes, maxLines = 16 << 10, 200
	text, isText, err := s.Model.AssetText(filename, maxBytes)
	file, _ := s.Model.Asset(filename)
	lines := slices.Collect(strings.Lines(text))
	if file.Size > maxBytes && len(lines) > 1 {
		lines = lines[:len(lines)-1] // it is cut short
	}
	return Preview{strings.Join(lines[:min(len(lines), maxLines)], ""), isText, file.Size <= maxBytes && len(lines) <= maxLines}, err
})

// SourceOf lists the Python calls that made a node, the innermost first.
var SourceOf = Define("source", func(_ context.Context, s *Scope, node Ref) ([]savedmodel.Frame, error) {
	const maxFrames = 100
	frames, err := s.Model.Source(node.In, node.Name)
	slices.Reverse(frames)
	return frames[:min(len(frames), maxFrames)], err
})
