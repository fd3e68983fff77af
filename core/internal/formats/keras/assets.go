package keras

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A vocabulary is the file that a lookup layer needs.
type vocabulary struct {
	layer     *kerasconfig.Layer
	name      string // below the assets folder
	isMissing bool
}

const maxAssets = 10_000

// findVocabularies lists every asset, and joins those of lookup layers with their nodes.
func (m *model) findVocabularies() {
	for l := range m.layers() {
		if m.ID == legacyID && m.major() == 3 && needsVocabulary(l) { // Keras 2 stores it among the weights
			m.vocabularies = append(m.vocabularies, vocabulary{layer: l, isMissing: true})
		}
	}
	if m.ID != archiveID || m.isCut() {
		return
	}
	folder := path.Join(m.Path, assetsFolder)
	m.Assets = map[string]format.Asset{}
	var names []string
	_ = fs.WalkDir(m.source.FS, folder, func(name string, entry fs.DirEntry, err error) error { // most models have no such folder
		if len(names) == maxAssets {
			return fs.SkipAll
		}
		if err == nil && !entry.IsDir() {
			file := format.File{Path: name, Size: max(0, m.source.Size(name)), Role: format.FileAsset}
			name = strings.TrimPrefix(name, folder+"/")
			m.Files, m.Assets[name], names = append(m.Files, file), format.Asset{File: file}, append(names, name)
		}
		return err
	})
	users := map[string]*kerasconfig.Layer{}
	for l := range m.layers() {
		if !needsVocabulary(l) || m.paths[l] == "" {
			continue
		}
		place := m.paths[l]
		if m.store.hasOldPaths {
			place = strings.ReplaceAll(place, "layers/", oldLayers+"/")
		}
		found := vocabulary{l, place + "/vocabulary.txt", true}
		for _, name := range []string{place + "/_lookup_layer/vocabulary.txt", found.name} {
			if _, isThere := m.Assets[name]; isThere {
				found.name, found.isMissing, users[name] = name, false, l
			}
		}
		m.vocabularies = append(m.vocabularies, found)
	}
	if main := m.Main(); main != nil {
		for _, name := range names {
			main.Assets = append(main.Assets, savedmodel.Asset{Filename: name, Tensor: m.nodes[users[name]].Name})
		}
	}
}

// needsVocabulary is false if the config has it, or if the layer has only its special tokens so far.
func needsVocabulary(l *kerasconfig.Layer) bool {
	isLookup := l.Kind == kerasconfig.Stock && (l.Class == "TextVectorization" || strings.HasSuffix(l.Class, "Lookup"))
	return isLookup && !l.Config.Get("vocabulary").IsSet() && l.Config.Get("vocabulary_size").Int(0) > 1+l.Config.Get("num_oov_indices").Int(1)
}
