package tflite

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/flatbuffer"
	"github.com/tfloupe/tfloupe/core/internal/format"
)

// metadata is what the entries and the appended zip say. No runtime needs any of it.
type metadata struct {
	minRuntime, converter string
	lastMinRuntime        string // quantizing adds a second entry, which is empty
	info                  *info
	inputs, outputs       []portInfo // of subgraph 0, in its order
	files                 []attachedFile
	unreadable            []string
}

type info struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Author      string `json:"author"`
	License     string `json:"license"`
}

type portInfo struct {
	name, description string
	means, deviations []float64
	files             []string
}

type attachedFile struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

func (m *model) readMetadata() {
	for _, entry := range m.entries {
		inner := m.reader.Inside(entry.data)
		switch entry.name {
		case "min_runtime_version":
			m.lastMinRuntime = clip(strings.TrimRight(string(inner.Bytes(entry.data)), "\x00"), maxName)
			m.minRuntime = cmp.Or(m.lastMinRuntime, m.minRuntime)
		case "CONVERSION_METADATA":
			m.converter = clip(inner.Root().Table(0).Text(0), maxName)
		case "TFLITE_METADATA":
			m.readInfo(inner.Root())
		}
		if inner.Err() != nil && !slices.Contains(m.unreadable, entry.name) {
			m.unreadable = append(m.unreadable, entry.name)
		}
	}
}

func (m *model) readInfo(root flatbuffer.Table) {
	m.info = &info{root.Text(0), root.Text(1), root.Text(2), root.Text(4), root.Text(5)}
	for first := range root.Tables(3) {
		m.inputs, m.outputs = readPortInfos(first, 2), readPortInfos(first, 3)
		break
	}
}

func readPortInfos(subgraph flatbuffer.Table, field int) (ports []portInfo) {
	const normalization = 1
	for stored := range subgraph.Tables(field) {
		port := portInfo{name: stored.Text(0), description: stored.Text(1)}
		for step := range stored.Tables(4) {
			if step.Uint(0, 1) == normalization {
				port.means, port.deviations = step.Table(1).Floats(0), step.Table(1).Floats(1)
			}
		}
		for file := range stored.Tables(6) {
			port.files = append(port.files, file.Text(0))
		}
		ports = append(ports, port)
	}
	return ports
}

// listFiles finds the labels and vocabularies, which are in a zip that is appended to the model.
func (m *model) listFiles(source *format.Source, file *files.File) {
	const endRecordSize = 22
	if end, _ := file.Read(file.Size-endRecordSize, endRecordSize); !bytes.HasPrefix(end, []byte("PK\x05\x06")) {
		return
	}
	tree, err := source.AppendedZip(file)
	if err != nil {
		m.unreadable = append(m.unreadable, "the appended zip")
		return
	}
	m.Assets = map[string]format.Asset{}
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error { // a tree in memory does not fail
		if stored, err := entry.Info(); err == nil && !entry.IsDir() {
			m.files = append(m.files, attachedFile{name, stored.Size()})
			m.Assets[name] = format.Asset{File: format.File{Path: name, Size: stored.Size(), Role: format.FileAsset}, FS: tree}
		}
		return nil
	})
}
