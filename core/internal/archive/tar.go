package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A tarReader lists a tar file. Damage ends the list, and what came before it is kept.
type tarReader struct {
	*Unpacker
	file  *files.File
	plain *io.SectionReader // nil if the file is compressed
	tree  *Tree
	links [][2]string // a name and its target
}

// Tar lists a tar file, whose entries are read in place.
func (u *Unpacker) Tar(file *files.File) (*Tree, error) {
	if err := Unpack(file); err != nil {
		return nil, err
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	meter := progress.Start(u.ctx, "Reading the archive", 0)
	plain := io.NewSectionReader(&readAhead{file: file, onLoad: func([]byte) error { return meter.Add(1) }}, 0, file.Size)
	r := tarReader{Unpacker: u, file: file, plain: plain, tree: newTree()}
	return r.finish(r.list(plain))
}

// TarGzip unpacks a gzipped tar file, all of it, since it has no directory.
func (u *Unpacker) TarGzip(file *files.File) (*Tree, error) {
	s, err := u.begin(file)
	if err != nil {
		return nil, err
	}
	defer u.end(s)
	r := tarReader{Unpacker: u, file: file, tree: newTree()}
	if err = r.list(s); err == nil {
		// The checksum of it all comes after the padding.
		const longestPadding = 1 << 20
		_, err = io.Copy(io.Discard, io.LimitReader(s, longestPadding))
	}
	return r.finish(err)
}

func (r *tarReader) list(stored io.Reader) error {
	entries := tar.NewReader(stored)
	for headers, count := 0, 0; !r.tree.isFull(max(count, headers/2)); headers++ {
		header, err := entries.Next()
		switch {
		case err == io.EOF:
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case header.Typeflag == tar.TypeLink:
			r.links = append(r.links, [2]string{header.Name, header.Linkname})
		case header.Typeflag == tar.TypeSymlink:
			r.links = append(r.links, [2]string{header.Name, path.Join(path.Dir(header.Name), header.Linkname)})
		case header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse:
			count++
			if err := r.addFile(header, entries); err != nil {
				return err
			}
		case header.Size > 0 && header.Typeflag != tar.TypeDir:
			// Skipping it would unpack it, so it counts against the limit.
			if _, err := r.keep(r.file.Name, entries); err != nil {
				return err
			}
		}
	}
	return TooManyFiles(r.file.Name)
}

func (r *tarReader) addFile(header *tar.Header, data io.Reader) error {
	if r.plain != nil && !isSparse(header) {
		offset, _ := r.plain.Seek(0, io.SeekCurrent)
		size := min(header.Size, r.file.Size-offset)
		r.tree.add(header.Name, size, inPlace{io.NewSectionReader(r.file, offset, size)})
		return nil
	}
	if header.Size/maxDeflateRatio > r.file.Size {
		return &fault.Error{
			Kind: fault.Truncated, File: r.file.Name, Offset: r.file.Size,
			Problem: fmt.Sprintf("is cut off or damaged: %q claims %d bytes, more than the archive can hold", header.Name, header.Size),
			Advice:  "Copy or download it again.",
		}
	}
	if header.Size > files.MaxProtobuf && path.Ext(header.Name) == ".pb" {
		return files.ProtobufTooLarge(r.file.Name + "/" + cleanName(header.Name))
	}
	if err := r.reserve(r.file.Name, header.Size); err != nil {
		return err
	}
	kept, err := r.keep(r.file.Name, data)
	r.tree.add(header.Name, kept.Size(), inPlace{kept})
	return err
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

func (r *tarReader) finish(err error) (*Tree, error) {
	for _, link := range r.links {
		if target := r.tree.entries[cleanName(link[1])]; target != nil && !target.IsDir() && !r.tree.isFull(0) {
			r.tree.add(link[0], target.size, target.content)
		}
	}
	known, _ := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
	case r.ctx.Err() != nil:
		return nil, r.ctx.Err()
	case known != nil:
		r.tree.Problem = known
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.tree.Problem = cutOff(r.file.Name, r.file.Size)
	default:
		r.tree.Problem = &fault.Error{
			Kind: fault.Damaged, File: r.file.Name, Problem: "is damaged: the header of one of its files makes no sense",
			Advice: "Copy or download it again.",
		}
	}
	if problem := r.tree.Problem; problem != nil && (problem.Kind == fault.TooLarge || len(r.tree.entries) == 1) {
		return nil, problem
	}
	return r.tree, nil
}
