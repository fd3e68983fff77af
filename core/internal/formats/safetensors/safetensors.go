// Package safetensors opens .safetensors files, alone or as the shards of an index.
package safetensors

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

const ending, indexEnding = ".safetensors", ".safetensors.index.json"

var (
	file  = &sniff.Kind{Name: "a safetensors file", Use: sniff.Model}
	index = &sniff.Kind{Name: "an index of safetensors files", Use: sniff.Model, IsText: true}
)

// Format is the entry for the list of formats.
var Format = &format.Format{Examples: []string{"a .safetensors file"}, Endings: endings, Match: match, Read: read, Search: search}

var endings = []string{ending, indexEnding}

// match has no mark to go by: a file starts with the size of its JSON header, and then that header.
func match(sample format.Sample) *sniff.Kind {
	text, isText := sniff.AsText(sample.Head)
	if isText {
		if _, shards, found := strings.Cut(text, `"weight_map"`); found && strings.Contains(shards, ending+`"`) {
			return index
		}
		return nil
	}
	if head := sample.Head; len(head) > sizeLength && binary.LittleEndian.Uint64(head) < 1<<30 {
		opened, isObject := bytes.CutPrefix(bytes.TrimSpace(head[sizeLength:]), []byte("{"))
		if opened = bytes.TrimSpace(opened); isObject && len(opened) > 0 && (opened[0] == '"' || opened[0] == '}') {
			return file
		}
	}
	return nil
}

// search takes the shards of an index for parts of it.
func search(source *format.Source, here format.Listing) format.Offer {
	offer := here.Offer(source, endings)
	isShard := map[string]bool{}
	for _, name := range offer.Models {
		if kind, _ := source.Peek(name); kind == index {
			stored, _ := readIndex(source, name) // Read says what is wrong with it
			for _, shard := range stored.WeightMap {
				isShard[path.Join(here.Path, shard)] = true
			}
		}
	}
	offer.Models = slices.DeleteFunc(offer.Models, func(name string) bool { return isShard[name] })
	offer.Parts = slices.Collect(maps.Keys(isShard))
	return offer
}

// A reader gathers the tensors of one file, or of all shards.
type reader struct {
	*format.Contents
	source   *format.Source
	tensors  []weights.Weight
	metadata map[string]string
	unknown  map[string]int // how many tensors have each type that tfloupe cannot read
}

func read(ctx context.Context, source *format.Source, name string) (*format.Contents, error) {
	r := reader{&format.Contents{ID: "safetensors", Store: &weights.Store{Separator: '.'}}, source, nil, map[string]string{}, map[string]int{}}
	var err error
	if kind, _ := source.Peek(name); kind == index {
		err = r.readShards(ctx, name)
	} else {
		r.tensors, err = r.readFile(ctx, source.OpenShard(name))
	}
	if err != nil {
		return nil, err
	}
	r.SetWeights(r.tensors)
	r.About = r.about()
	r.Report.Model = func() []format.Field { return []format.Field{{Name: "metadata", Value: r.metadata}} }
	return r.Contents, nil
}

func (r *reader) about() format.About {
	about := format.About{
		Title: "safetensors", Headline: "safetensors weights with " + plain.Count(len(r.tensors), "tensor") + " and no graph",
		Origin:       "The format does not record which program wrote it, and has no checksums.",
		NoGraph:      "A safetensors file holds only named weights; the model's code is elsewhere.",
		ToSavedModel: "Load the weights into the model's code, and export that as a SavedModel.",
	}
	add := func(title string, facts map[string]string) {
		var lines format.Facts
		for _, label := range slices.Sorted(maps.Keys(facts)) {
			lines.Add(label, facts[label])
		}
		about.AddSection(title, lines)
	}
	unknown := map[string]string{}
	for dtype, count := range r.unknown {
		unknown[dtype] = plain.Count(count, "tensor")
	}
	add("Metadata", r.metadata)
	add("Types whose values tfloupe cannot read", unknown)
	return about
}
