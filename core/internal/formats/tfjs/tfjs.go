// Package tfjs opens the graph models and layers models of TensorFlow.js. docs/tfjs.md describes them.
package tfjs

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// The ids of the formats, in JSON.
const (
	graphID  = "tfjs_graph"
	layersID = "tfjs_layers"
)

var kind = &sniff.Kind{Name: "a TensorFlow.js model", Use: sniff.Model}

// Format has no Endings, since model.json is as often something else.
var Format = &format.Format{Examples: []string{"a TensorFlow.js model.json"}, Match: match, Search: search, Read: read}

func match(sample format.Sample) *sniff.Kind {
	text, isText := sniff.AsText(sample.Head)
	for _, mark := range [...]string{`"modelTopology"`, `"weightsManifest"`, `"graph-model"`, `"layers-model"`} {
		if isText && strings.HasPrefix(strings.TrimSpace(text), "{") && strings.Contains(text, mark) {
			return kind
		}
	}
	return nil
}

func search(_ *format.Source, here format.Listing) (offer format.Offer) {
	var shards []string
	for _, name := range here.Files {
		if strings.HasSuffix(format.PlainName(name), ".json") && here.KindOf(name) == kind {
			offer.Models = append(offer.Models, name)
		} else if base := path.Base(name); strings.HasPrefix(base, "group") && strings.Contains(base, "-shard") {
			shards = append(shards, name)
		}
	}
	if len(offer.Models) > 0 {
		offer.Parts = shards
	}
	return offer
}

type value = kerasconfig.Value

// A model is what one model.json and its shards hold.
type model struct {
	*format.Contents
	source    *format.Source
	json      value
	tensors   []*weights.Weight
	byName    map[string]*weights.Weight
	isImplied bool                  // its signature
	inOrder   *savedmodel.Signature // of a layers model, whose ports go by position
}

func read(ctx context.Context, source *format.Source, name string) (*format.Contents, error) {
	m := &model{Contents: &format.Contents{Path: name}, source: source, byName: map[string]*weights.Weight{}, isImplied: true}
	if err := m.readJSON(); err != nil {
		return nil, err
	}
	topology := m.json.Get("modelTopology")
	config := cmp.Or(topology.Get("model_config"), topology)
	err := m.readManifest(ctx)
	switch {
	case err != nil:
	case topology.Get("node").IsList():
		err = m.readGraph(ctx, topology)
	case config.Class() != "":
		err = m.readLayers(ctx, config)
	default:
		err = &fault.Error{Kind: fault.Damaged, File: name, Problem: "has no graph and no layers in its modelTopology", Advice: "Convert or save the model again."}
	}
	if err != nil {
		return nil, err
	}
	if m.Store != nil {
		keyed := make([]weights.Weight, len(m.tensors))
		for i, w := range m.tensors {
			keyed[i] = *w
		}
		m.SetWeights(keyed)
	}
	m.describe()
	m.Report.Signature = func(*savedmodel.Signature) []format.Field {
		return []format.Field{{Name: "implied", Value: m.isImplied}}
	}
	m.Report.Weight = quantizationField
	m.Calls = []format.Call{{Kind: "js", Write: m.writeProgram}}
	return m.Contents, nil
}

func (m *model) readJSON() error {
	file, err := m.source.Open(m.Path)
	if err != nil {
		return err
	}
	if file.Size > kerasconfig.MaxSize {
		return &fault.Error{Kind: fault.TooLarge, File: m.Path, Problem: "is more than 64 MiB of JSON"}
	}
	stored, err := file.Read(0, file.Size)
	if err != nil {
		return err
	}
	m.Files = append(m.Files, format.File{Path: m.Path, Size: file.Size, Role: format.FileGraph})
	text, _ := io.ReadAll(files.Text(bytes.NewReader(stored))) // memory cannot fail
	m.json, err = kerasconfig.Parse(m.Path, string(text))
	return err
}

func quantizationField(w *weights.Weight) []format.Field {
	var record any
	if q := w.Quantization; q != nil {
		record = map[string]any{"scale": q.Scales, "min": q.Offset}
	}
	return []format.Field{{Name: "quantization", Value: record}}
}
