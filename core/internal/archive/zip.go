package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Zip reads a zip file's directory. A compressed entry is unpacked when it is first read.
func (u *Unpacker) Zip(file *files.File) (*Tree, error) {
	// Package zip loads the whole directory, so its records are counted on their way in.
	var records int
	var stopped error
	directory := &struct{ io.ReaderAt }{&readAhead{file: file, onLoad: func(window []byte) error {
		if records += bytes.Count(window, []byte("PK\x01\x02")); records > 2*MaxFiles {
			stopped = TooManyFiles(file.Name)
		} else {
			stopped = u.ctx.Err()
		}
		return stopped
	}}}
	listing, err := zip.NewReader(directory, file.Size)
	directory.ReaderAt = file
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return nil, known
	}
	switch {
	case stopped != nil:
		return nil, stopped
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, &fault.Error{
			Kind: fault.Truncated, File: file.Name, Offset: file.Size,
			Problem: "is a zip archive that is cut off or damaged",
			Detail:  fmt.Sprintf("The list of its contents should stand at its end, byte %d, and cannot be read.", file.Size),
			Advice:  "The download or copy probably stopped early; fetch it again.",
		}
	}
	tree, count, packed := newTree(), 0, uint64(0)
	for _, stored := range listing.File {
		if !stored.Mode().IsRegular() || strings.HasSuffix(stored.Name, `\`) {
			continue
		}
		// Entries that overlap let a small archive unpack without end.
		if packed += stored.CompressedSize64; max(packed, stored.CompressedSize64) > uint64(file.Size) || stored.UncompressedSize64 > math.MaxInt64 {
			return nil, fault.DamagedAt(file.Name, file.Size, "its entries claim more bytes than it has")
		}
		content := &zipEntry{unpacker: u, archive: file, stored: stored}
		content.data = sync.OnceValues(content.unpack)
		tree.add(stored.Name, int64(stored.UncompressedSize64), content)
		if count++; tree.isFull(count) {
			return nil, TooManyFiles(file.Name)
		}
	}
	return tree, nil
}

type zipEntry struct {
	unpacker *Unpacker
	archive  *files.File
	stored   *zip.File
	data     func() (*io.SectionReader, error)
}

func (e *zipEntry) name() string { return e.archive.Name + "/" + cleanName(e.stored.Name) }

func (e *zipEntry) ReadAt(data []byte, offset int64) (int, error) {
	unpacked, err := e.data()
	if err != nil {
		return 0, err
	}
	return unpacked.ReadAt(data, offset)
}

func (e *zipEntry) head(size int64) ([]byte, error) {
	packed, err := e.packed()
	switch {
	case err != nil:
		return nil, err
	case e.stored.Method == zip.Store:
		return inPlace{packed}.head(size)
	}
	return e.unpacker.head(e.name(), "deflate-raw", packed, size)
}

// packed returns the entry's range of the archive, if its header can be true.
func (e *zipEntry) packed() (*io.SectionReader, error) {
	const encrypted = 1
	size, packedSize := int64(e.stored.UncompressedSize64), int64(e.stored.CompressedSize64)
	offset, err := e.stored.DataOffset()
	switch method := e.stored.Method; {
	case e.stored.Flags&encrypted != 0:
		return nil, e.unsupported("is protected by a password")
	case method != zip.Store && method != zip.Deflate:
		return nil, e.unsupported(fmt.Sprintf("is compressed by zip method %d, and tfloupe unpacks only Deflate", method))
	case err != nil || offset < 0 || offset > e.archive.Size-packedSize:
		return nil, e.damaged("its place in the archive holds something else")
	case method == zip.Store && size != packedSize || size/maxDeflateRatio > packedSize:
		return nil, e.damaged(fmt.Sprintf("it claims %d bytes, which the %d in the archive cannot hold", size, packedSize))
	}
	return io.NewSectionReader(e.archive, offset, packedSize), nil
}

func (e *zipEntry) unpack() (*io.SectionReader, error) {
	packed, err := e.packed()
	if err != nil || e.stored.Method == zip.Store {
		return packed, err
	}
	u, size := e.unpacker, int64(e.stored.UncompressedSize64)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if err := u.reserve(e.name(), size); err != nil {
		return nil, err
	}
	s, err := u.stream(e.name(), "deflate-raw", packed, progress.Start(u.ctx, "Unpacking", packed.Size()))
	if err != nil {
		return nil, err
	}
	defer s.Close()
	checksum := crc32.NewIEEE()
	unpacked, err := u.keep(e.name(), io.TeeReader(io.LimitReader(s, size), checksum))
	if err == nil && (unpacked.Size() != size || checksum.Sum32() != e.stored.CRC32) {
		err = e.damaged("it does not unpack to the size and checksum that the archive lists")
	}
	return unpacked, err
}

func (e *zipEntry) unsupported(problem string) *fault.Error {
	return &fault.Error{Kind: fault.Unreadable, File: e.name(), Problem: problem, Advice: "Unpack the archive yourself and open the folder."}
}

func (e *zipEntry) damaged(cause string) *fault.Error {
	return &fault.Error{Kind: fault.Damaged, File: e.name(), Problem: "is damaged: " + cause, Advice: "Copy or download the archive again."}
}

// UnverifiedCRC is the checksum that a zip lists for an entry that is read in place. It is nil for any
// other file, and for a compressed entry, which is verified as it is unpacked.
func UnverifiedCRC(data io.ReaderAt) *uint32 {
	if opened, ok := data.(*file); ok {
		if entry, ok := opened.entry.content.(*zipEntry); ok && entry.stored.Method == zip.Store {
			return &entry.stored.CRC32
		}
	}
	return nil
}

// WrongCRC is the fault of an entry whose bytes do not have the checksum that its zip lists.
func WrongCRC(name string) *fault.Error {
	return &fault.Error{
		Kind: fault.Damaged, File: name, Problem: "is damaged: its bytes do not have the checksum that the zip lists",
		Advice: "Copy or download the file again.",
	}
}
