package core

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/debuginfo"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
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
	folder      string          // of a SavedModel; else ""
	assets      map[string]File // by their stored names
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
	m.extras.folder, m.extras.assets = folder, map[string]File{}
	for _, metaGraph := range m.MetaGraphs {
		for _, asset := range metaGraph.Assets {
			// A name that leads out of the folder must not get a file of the user's read.
			name := path.Clean(strings.ReplaceAll(asset.Filename, `\`, "/"))
			if _, known := m.extras.assets[asset.Filename]; !known && fs.ValidPath(name) && m.listFile(path.Join(folder, "assets", name), FileAsset) {
				m.extras.assets[asset.Filename] = m.Files[len(m.Files)-1]
			}
		}
	}
	for _, name := range []string{fingerprintFile, kerasFile, debugFile} {
		m.listFile(path.Join(folder, name), FileMetadata)
	}
}

// extra opens one of the optional files. Its message is empty if it is not there.
func (m *Model) extra(name string) (wire.Message, error) {
	if name = path.Join(m.extras.folder, name); m.extras.folder == "" || !m.files.IsFile(name) {
		return wire.Message{}, nil
	}
	file, err := m.files.Open(name)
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

// KerasLayers lists the models, layers and metrics of a SavedModel that Keras 2 wrote, from
// keras_metadata.pb or, in older models, from the object graph. Other models have none.
// After an error, the list has what could be read.
func (m *Model) KerasLayers() ([]keras.Layer, error) {
	return m.extras.layers.get(func() ([]keras.Layer, error) {
		message, err := m.extra(kerasFile)
		if message.Size() > 0 {
			return keras.Decode(message)
		}
		if main := m.Main(); main != nil && main.Objects != nil {
			return keras.FromObjects(main.Objects), err
		}
		return nil, err
	})
}

// Source returns the Python calls that made a node, the innermost last, if the model was saved
// with debug information. The function is "" for a node of the top level.
func (m *Model) Source(function, node string) ([]savedmodel.Frame, error) {
	info, err := m.extras.debugInfo.get(func() (*debuginfo.Table, error) {
		message, err := m.extra(debugFile)
		if err != nil {
			return nil, err
		}
		messages := []wire.Message{message}
		if main := m.Main(); main != nil && message.Size() == 0 {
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

// Asset returns the file of an asset, by the name that a meta graph stores for it.
// It is not ok if the file is missing, or if the name leads out of the model's assets folder.
func (m *Model) Asset(filename string) (file File, ok bool) {
	file, ok = m.extras.assets[filename]
	return file, ok
}

// AssetText returns the text in the first limit bytes of an asset. It is not ok if that is no text.
func (m *Model) AssetText(filename string, limit int) (text string, ok bool, err error) {
	asset, found := m.Asset(filename)
	if !found {
		return "", false, fault.From(filename, fs.ErrNotExist)
	}
	opened := files.Set{FS: m.finder.Files.FS}
	defer opened.Close()
	file, err := opened.Open(asset.Path)
	if err != nil {
		return "", false, err
	}
	head, err := archive.Head(file.ReaderAt, min(file.Size, int64(max(limit, 0))))
	if err != nil {
		return "", false, fault.From(asset.Path, err)
	}
	if text, ok = sniff.AsText(head); !ok {
		return "", false, nil
	}
	return text, true, nil
}
