// Package keras opens the files that Keras saves: .keras, legacy HDF5, weights alone and a config alone.
// docs/keras.md describes them.
package keras

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/hdf5"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// The ids of the formats, in JSON.
const (
	archiveID = "keras"
	legacyID  = "keras_h5"
	weightsID = "keras_weights"
	configID  = "keras_config"
)

// The members of a .keras file.
const (
	metadataMember = "metadata.json"
	configMember   = "config.json"
	weightsMember  = "model.weights.h5"
	indexMember    = "model.weights.json"
	pickledMember  = "model.weights.npz"
	assetsFolder   = "assets"
)

var (
	hdf5Kind   = &sniff.Kind{Name: "an HDF5 file", Use: sniff.Model}
	configKind = &sniff.Kind{Name: "a Keras config in JSON", Use: sniff.Model}
	zipKind    = &sniff.Kind{Name: "a Keras model (.keras)", Use: sniff.Model}
	indexKind  = &sniff.Kind{Name: "an index of Keras weights", Use: sniff.Model}
)

// Format is all of Keras's files.
var Format = &format.Format{
	Examples: []string{"a .keras or .h5 file"},
	Endings:  endings,
	Match:    match,
	Claims:   claims,
	Search:   search,
	Read:     read,
	Describe: describe,
	Codes:    codes,
}

var endings = []string{".keras", ".h5", ".hdf5", ".weights.json"}

func match(sample format.Sample) *sniff.Kind {
	if hdf5.Start(bytes.NewReader(sample.Head), int64(len(sample.Head))) >= 0 {
		return hdf5Kind
	}
	text, isText := sniff.AsText(sample.Head)
	has := func(part string) bool { return strings.Contains(text, part) }
	switch {
	case !isText || !strings.HasPrefix(strings.TrimSpace(text), "{"):
		return nil
	case has(`"weight_map"`) && has(`.weights.h5"`):
		return indexKind
	case has(`"class_name"`) && has(`"config"`):
		return configKind
	}
	return nil
}

func describe(name string, matched *sniff.Kind) *sniff.Kind {
	if matched == sniff.Zip && strings.HasSuffix(name, ".keras") {
		return zipKind
	}
	return nil
}

// claims takes a .keras file that has been opened as a folder, one that was unzipped, and one that is cut off.
func claims(source *format.Source, name string) bool {
	if !source.IsFolder(name) {
		return isCutArchive(source, name)
	}
	has := func(member string) bool { return source.IsFile(path.Join(name, member)) }
	hasWeights := has(weightsMember) || has(indexMember) || has(pickledMember)
	if !has(configMember) || !hasWeights && !has(metadataMember) {
		return false
	}
	kind, _ := source.Peek(path.Join(name, configMember)) // reading it will say what is wrong
	return kind == configKind || hasWeights && has(metadataMember)
}

// search leaves out the shards that an index stands for.
func search(source *format.Source, here format.Listing) format.Offer {
	offer := here.Offer(source, endings)
	offer.Models = slices.DeleteFunc(offer.Models, func(name string) bool {
		stem, isWeights := strings.CutSuffix(name, ".weights.h5")
		_, hasIndex := slices.BinarySearch(here.Files, strings.TrimSuffix(strings.TrimRight(stem, "0123456789"), "_")+".weights.json")
		if isWeights && hasIndex {
			offer.Parts = append(offer.Parts, name)
		}
		return isWeights && hasIndex
	})
	return offer
}
