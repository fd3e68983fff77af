package export

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/progress"
)

// NPZ writes the tensors as NumPy's .npz, uncompressed, each under its own name.
func NPZ(ctx context.Context, w io.Writer, items []Item) ([]Note, error) {
	var j job
	if items = j.keep(items, NumPyChange); len(items) == 0 {
		return nil, ErrNothing
	}
	total := work(items...)
	for _, item := range items {
		if size, _ := item.Shape.Bytes(item.DType.Plain()); size > maxHeld {
			total += work(item)
		}
	}
	j.meter = progress.Start(ctx, "Exporting", total)
	archive := zip.NewWriter(w)
	for i, name := range j.names(items, memberName) {
		if err := j.writeMember(archive, name+".npy", items[i]); err != nil {
			return nil, err
		}
	}
	return j.notes, archive.Close()
}

// maxHeld is the largest member that is kept in memory, and so not read twice.
const maxHeld = 16 << 20

// A trial takes a member's bytes before they are written, for their size and CRC.
type trial struct {
	hash.Hash32
	size int64
	held []byte // unless there are more than maxHeld
}

func (t *trial) Write(data []byte) (int, error) {
	if t.size += int64(len(data)); t.size <= maxHeld {
		t.held = append(t.held, data...)
	}
	return t.Hash32.Write(data)
}

// writeMember puts the size and CRC before the data, as NumPy does. Readers that stream, such as Java's, need them there.
func (j *job) writeMember(archive *zip.Writer, name string, item Item) error {
	tried := trial{Hash32: crc32.NewIEEE(), held: j.held[:0]}
	if err := j.writeNPY(&tried, item); err != nil {
		return err
	}
	j.held = tried.held
	const firstDate, namesAreUTF8, plainVersion, zip64Version = 1<<5 | 1, 0x800, 20, 45 // one date, so that the same tensors give the same file
	header := &zip.FileHeader{
		Name: name, Method: zip.Store, Flags: namesAreUTF8, CreatorVersion: plainVersion, ReaderVersion: plainVersion,
		ModifiedDate: firstDate, //nolint:staticcheck // CreateRaw ignores Modified
		CRC32:        tried.Sum32(), CompressedSize64: uint64(tried.size), UncompressedSize64: uint64(tried.size),
	}
	if le := binary.LittleEndian; tried.size >= math.MaxUint32 {
		header.ReaderVersion, header.Extra = zip64Version, le.AppendUint64(le.AppendUint64([]byte{1, 0, 16, 0}, uint64(tried.size)), uint64(tried.size))
	}
	member, err := archive.CreateRaw(header)
	header.Extra = nil // package zip adds its own for the list of contents
	switch {
	case err != nil:
		return err
	case tried.size <= maxHeld:
		_, err = member.Write(tried.held)
		return err
	}
	again := job{meter: j.meter, buffer: j.buffer} // whose notes are known
	return again.writeNPY(member, item)
}

// names gives each item a distinct name that the format allows, and notes those that changed.
func (j *job) names(items []Item, allowed func(string) string) []string {
	taken := make(map[string]bool, len(items))
	for _, item := range items {
		taken[item.Name] = true
	}
	names := make([]string, len(items))
	for i, item := range items {
		if names[i] = allowed(item.Name); names[i] == item.Name {
			continue
		}
		for taken[names[i]] {
			names[i] += "_"
		}
		taken[names[i]] = true
		j.note(item, "characters that are not safe in a name are written as %XX")
	}
	return names
}

// memberName keeps a member inside the folder that the archive is unpacked into.
func memberName(name string) string {
	parts := strings.Split(escape(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }), "/")
	for i, part := range parts {
		if part == ".." {
			parts[i] = "%2E%2E"
		}
	}
	name = strings.Join(parts, "/")
	switch {
	case strings.HasPrefix(name, "/"):
		return "%2F" + name[1:]
	case len(name) > 1 && name[1] == ':' && unicode.IsLetter(rune(name[0])) && strings.HasPrefix(name[2:], "/"):
		return name[:1] + "%3A" + name[2:]
	}
	return name
}

// escape writes unsafe characters, and bytes that are not UTF-8, as %XX.
func escape(name string, unsafe func(rune) bool) string {
	var escaped strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if unsafe(r) || r == utf8.RuneError && size == 1 {
			for _, b := range []byte(name[:size]) {
				fmt.Fprintf(&escaped, "%%%02X", b)
			}
		} else {
			escaped.WriteString(name[:size])
		}
		name = name[size:]
	}
	return escaped.String()
}
