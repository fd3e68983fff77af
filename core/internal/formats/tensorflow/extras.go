package tensorflow

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/debuginfo"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/keras"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// The optional files of a SavedModel.
const (
	fingerprintFile = "fingerprint.pb"
	kerasFile       = "keras_metadata.pb"
	debugFile       = "debug/saved_model_debug_info.pb"
)

// extras are what the optional files hold. Each is read on first use.
type extras struct {
	folder      string // of a SavedModel; else ""
	fingerprint lazy[*savedmodel.Fingerprint]
	layers      lazy[[]keras.Layer]
	debugInfo   lazy[*debuginfo.Table]
}

type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(read func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = read() })
	return l.value, l.err
}

func (m *Model) listExtras(folder string) {
	c := m.contents
	m.extras.folder, c.Assets = folder, map[string]format.Asset{}
	for _, metaGraph := range c.MetaGraphs {
		for _, asset := range metaGraph.Assets {
			// A name that leads out of the folder must not get a file of the user's read.
			name := path.Clean(strings.ReplaceAll(asset.Filename, `\`, "/"))
			if _, known := c.Assets[asset.Filename]; !known && fs.ValidPath(name) && m.listFile(path.Join(folder, "assets", name), format.FileAsset) {
				c.Assets[asset.Filename] = format.Asset{File: c.Files[len(c.Files)-1]}
			}
		}
	}
	for _, name := range []string{fingerprintFile, kerasFile, debugFile} {
		m.listFile(path.Join(folder, name), format.FileMetadata)
	}
}

// extra opens one of the optional files. Its message is empty if it is not there.
func (m *Model) extra(name string) (wire.Message, error) {
	if name = path.Join(m.extras.folder, name); m.extras.folder == "" || !m.parts.IsFile(name) {
		return wire.Message{}, nil
	}
	file, err := m.parts.Open(name)
	if err != nil {
		return wire.Message{}, err
	}
	if file.Size > files.MaxProtobuf {
		return wire.Message{}, files.ProtobufTooLarge(name)
	}
	return file.Message(), nil
}

// Fingerprint returns what fingerprint.pb holds, or nil without that file.
func (m *Model) Fingerprint() (*savedmodel.Fingerprint, error) {
	return m.extras.fingerprint.get(func() (*savedmodel.Fingerprint, error) {
		message, err := m.extra(fingerprintFile)
		if message.Size() == 0 {
			return nil, err
		}
		return savedmodel.DecodeFingerprint(message)
	})
}

// KerasLayers is core.Model.KerasLayers.
func (m *Model) KerasLayers() ([]keras.Layer, error) {
	return m.extras.layers.get(func() ([]keras.Layer, error) {
		message, err := m.extra(kerasFile)
		if message.Size() > 0 {
			return keras.Decode(message)
		}
		if main := m.contents.Main(); main != nil && main.Objects != nil {
			return keras.FromObjects(main.Objects), err
		}
		return nil, err
	})
}

// Source is core.Model.Source.
func (m *Model) Source(function, node string) ([]savedmodel.Frame, error) {
	info, err := m.extras.debugInfo.get(func() (*debuginfo.Table, error) {
		message, err := m.extra(debugFile)
		if err != nil {
			return nil, err
		}
		messages := []wire.Message{message}
		if main := m.contents.Main(); main != nil && message.Size() == 0 {
			messages, err = debuginfo.In(main.Graph)
		}
		if err != nil {
			return nil, err
		}
		return debuginfo.Decode(messages...)
	})
	if err != nil {
		return nil, err
	}
	return info.Stack(function, node), nil
}
