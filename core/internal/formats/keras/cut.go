package keras

import (
	"context"
	"encoding/binary"
	"io"
	"io/fs"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A zip that is cut off has lost its list of members. Keras stores them unpacked and with the config
// before the weights, so the graph and the first tensors can still be found from the front.

func isCutArchive(source *format.Source, name string) bool {
	if !source.IsFile(name) {
		return false
	}
	if kind, _ := source.Peek(name); kind != sniff.Zip { // with an error it is of no kind
		return false
	}
	opened := files.Set{FS: source.FS}
	defer opened.Close()
	file, err := opened.Open(name)
	if err != nil || leadingMembers(file)[path.Join(name, weightsMember)] == nil {
		return false
	}
	_, err = source.Identify(name)
	return err != nil
}

// leadingMembers gives the first few members, by their paths. The last may be shorter than it should be.
func leadingMembers(archive *files.File) map[string]*files.File {
	const headerSize, maxMembers, sizeIsElsewhere = 30, 4, 1<<32 - 1
	members := map[string]*files.File{}
	for at, n := int64(0), 0; n < maxMembers; n++ {
		header, err := archive.Read(at, headerSize)
		if err != nil || string(header[:4]) != "PK\x03\x04" || binary.LittleEndian.Uint16(header[8:]) != 0 {
			break
		}
		size, nameSize := int64(binary.LittleEndian.Uint32(header[18:])), int64(binary.LittleEndian.Uint16(header[26:]))
		name, err := archive.Read(at+headerSize, nameSize)
		if at += headerSize + nameSize + int64(binary.LittleEndian.Uint16(header[28:])); err != nil || at > archive.Size {
			break
		}
		if size == 0 || size == sizeIsElsewhere || size > archive.Size-at { // 0 if the save itself was stopped
			size = archive.Size - at
		}
		member := &files.File{ReaderAt: io.NewSectionReader(archive, at, size), Name: path.Join(archive.Name, string(name)), Size: size}
		members[member.Name], at = member, at+size
	}
	return members
}

func (m *model) readCutArchive(ctx context.Context) error {
	archive, err := m.source.Open(m.Path)
	if err != nil {
		return err
	}
	_, err = m.source.Identify(m.Path)
	m.Note(m.Path, err)
	m.isZip, m.rescued = true, leadingMembers(archive)
	return m.readArchive(ctx)
}

func (m *model) isCut() bool { return m.rescued != nil }

func (m *model) open(name string) (*files.File, error) {
	switch {
	case !m.isCut():
		return m.source.Open(name)
	case m.rescued[name] == nil:
		return nil, fault.From(name, fs.ErrNotExist)
	}
	return m.rescued[name], nil
}

func (m *model) openShard(name string) *weights.Shard {
	if member := m.rescued[name]; member != nil {
		return &weights.Shard{Name: name, Size: member.Size, Data: member.ReaderAt}
	}
	return m.source.OpenShard(name)
}
