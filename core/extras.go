package core

import (
	"io"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/keras"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

func (m *Model) tensorFlow() *tensorflow.Model {
	own, _ := format.Of(m).Native.(*tensorflow.Model)
	return own
}

// Fingerprint returns what fingerprint.pb holds, or nil without that file.
func (m *Model) Fingerprint() (*savedmodel.Fingerprint, error) {
	if own := m.tensorFlow(); own != nil {
		return own.Fingerprint()
	}
	return nil, nil
}

// KerasLayers lists the models, layers and metrics of a SavedModel that Keras 2 wrote, from
// keras_metadata.pb or, in older models, from the object graph. Other models have none.
// After an error, the list has what could be read.
func (m *Model) KerasLayers() ([]keras.Layer, error) {
	if own := m.tensorFlow(); own != nil {
		return own.KerasLayers()
	}
	return nil, nil
}

// Source returns the Python calls that made a node, the innermost last, if the model was saved
// with debug information. The function is "" for a node of the top level.
func (m *Model) Source(function, node string) ([]savedmodel.Frame, error) {
	if own := m.tensorFlow(); own != nil {
		return own.Source(function, node)
	}
	return nil, nil
}

// Asset returns the file of an asset, by the name that a meta graph stores for it.
// It is not ok if the file is missing, or if the name leads out of the model's assets folder.
func (m *Model) Asset(filename string) (file File, ok bool) {
	asset, ok := format.Of(m).Assets[filename]
	return asset.File, ok
}

// AssetText returns the text in the first limit bytes of an asset. It is not ok if that is no text.
func (m *Model) AssetText(filename string, limit int) (text string, ok bool, err error) {
	err = format.Of(m).ReadAsset(filename, func(file *io.SectionReader) error {
		head, err := archive.Head(file, min(file.Size(), int64(max(limit, 0))))
		if err != nil {
			return fault.From(format.Of(m).Assets[filename].Path, err)
		}
		if text, ok = sniff.AsText(head); !ok {
			text = ""
		}
		return nil
	})
	return text, ok, err
}
