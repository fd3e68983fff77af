package format

import (
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// A hub's zip may hold a tar.gz, but an archive can also be made to hold itself.
const maxArchiveDepth = 3

type peeked struct {
	kind    *sniff.Kind
	gzipped bool
	err     error
}

// Peek tells what a file is, and for a gzip file what it holds, without keeping it open.
// After an error the kind is sniff.Unknown.
func (s *Source) Peek(name string) (*sniff.Kind, error) {
	found := s.peek(name)
	return found.kind, found.err
}

func (s *Source) peek(name string) peeked {
	found, known := s.peeked[name]
	if !known {
		found = s.look(name)
		s.peeked[name] = found
	}
	return found
}

func (s *Source) look(name string) peeked {
	opened := files.Set{FS: s.mounts}
	defer opened.Close()
	file, err := opened.Open(name)
	if err != nil {
		return peeked{kind: sniff.Unknown, err: err}
	}
	sample := Sample{Name: name, Size: file.Size, file: file}
	sample.Head, err = archive.Head(file.ReaderAt, min(file.Size, sniff.HeadSize))
	if err == nil && sniff.Marked(sample.Head) == sniff.Gzip {
		sample.file = nil
		sample.Head, err = s.unpacker.GzipHead(file, sniff.HeadSize)
	}
	if err != nil {
		return peeked{kind: sniff.Unknown, err: fault.From(name, err)}
	}
	return peeked{kind: s.match(sample), gzipped: sample.file == nil}
}

// match is the one place that says what a file is, whether or not it opens.
func (s *Source) match(sample Sample) *sniff.Kind {
	if kind := sniff.Marked(sample.Head); kind != nil {
		return kind
	}
	for _, f := range all {
		if kind := f.Match(sample); kind != nil {
			s.owners[kind] = f
			return kind
		}
	}
	return sniff.Guess(sample.Head)
}

// Owner returns the format that matched a kind, or nil.
func (s *Source) Owner(kind *sniff.Kind) *Format { return s.owners[kind] }

// Reader returns the format that opens files of a kind, or nil.
func (s *Source) Reader(kind *sniff.Kind) *Format {
	if kind.Use != sniff.Model && kind.Use != sniff.Pointer {
		return nil
	}
	return s.owners[kind]
}

// Claimant returns the format that Claims a path, or nil.
func (s *Source) Claimant(name string) *Format {
	for _, f := range all {
		if f.Claims != nil && f.Claims(s, name) {
			return f
		}
	}
	return nil
}

// Identify tells what a file is. An archive is opened, and from then on stands in for its file.
func (s *Source) Identify(name string) (*sniff.Kind, error) {
	found := s.peek(name)
	kind := found.kind
	mayOpen := s.Reader(kind) != nil || kind == sniff.Unknown && ByEnding(name) != nil
	if opens := kind.Use == sniff.Archive || found.gzipped && mayOpen; found.err != nil || !opens || s.IsArchive(name) {
		return kind, found.err
	}
	if s.mounts.depth(name) >= maxArchiveDepth {
		return sniff.Unknown, &fault.Error{
			Kind: fault.TooLarge, File: name, Problem: "is an archive inside three others",
			Advice: "Unpack the outer ones yourself and open the folder.",
		}
	}
	if found.gzipped && kind != sniff.Tar {
		if err := s.gunzip(name, s.maxSize(kind)); err != nil {
			return sniff.Unknown, err
		}
		delete(s.peeked, name)
		return s.Identify(name)
	}
	tree, err := s.openArchive(name, found)
	if err != nil {
		return sniff.Unknown, err
	}
	if kind == sniff.Zip && sniff.OfZip(tree) != sniff.Zip {
		return sniff.OfZip(tree), nil
	}
	if tree.Problem != nil {
		s.Problems = append(s.Problems, tree.Problem)
	}
	s.mounts.add(name, tree)
	return kind, nil
}

func (s *Source) openArchive(name string, found peeked) (*archive.Tree, error) {
	file, err := s.Open(name)
	switch {
	case err != nil:
		return nil, err
	case found.gzipped:
		return s.unpacker.TarGzip(file)
	case found.kind == sniff.Tar:
		return s.unpacker.Tar(file)
	}
	return s.unpacker.Zip(file)
}

// AppendedZip lists the zip archive at the end of a file that is something else too.
func (s *Source) AppendedZip(file *files.File) (*archive.Tree, error) { return s.unpacker.Zip(file) }

// Gunzip lets a gzipped file read as what it holds, unless it does already.
func (s *Source) Gunzip(name string) error {
	if _, inner := s.mounts.resolve(name); inner == "." {
		return nil
	}
	return s.gunzip(name, noLimit)
}

// gunzip unpacks one byte more than limit at most, which is enough for the reader to refuse it.
func (s *Source) gunzip(name string, limit int64) error {
	file, err := s.Open(name)
	if err != nil {
		return err
	}
	unpacked, err := s.unpacker.Gunzip(file, limit+1)
	if err == nil {
		s.mounts.add(name, archive.Single(unpacked))
	}
	return err
}
