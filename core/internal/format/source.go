package format

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Options are what core.Opener says about reading.
type Options struct {
	archive.Options
	Loose       bool
	MaxText     int64
	ConvertText func(ctx context.Context, name, message string, text *io.SectionReader) ([]byte, error)
}

// A Source is the files that one model is read from, in which each archive that was met is a folder.
// It keeps what is opened through it until it is closed.
type Source struct {
	files.Set
	Options
	Asked    string         // the path that the user gave, at or above the model
	Problems []*fault.Error // met on the way, that did not stop the search

	mounts   *mounts
	unpacker *archive.Unpacker
	peeked   map[string]peeked
	owners   map[*sniff.Kind]*Format
}

// NewSource returns a Source that reports its progress to ctx, and stops with it.
func NewSource(ctx context.Context, fsys fs.FS, options Options) *Source {
	s := &Source{Options: options, mounts: &mounts{base: fsys}, peeked: map[string]peeked{}, owners: map[*sniff.Kind]*Format{}}
	s.FS, s.unpacker = s.mounts, archive.NewUnpacker(ctx, options.Options)
	s.Hold(s.unpacker)
	return s
}

// Detach frees later reads from the Source's context.
func (s *Source) Detach() { s.unpacker.Detach() }

// Size is that of a file, or -1 if there is none.
func (s *Source) Size(name string) int64 {
	if info, err := s.mounts.Stat(name); err == nil && !info.IsDir() {
		return info.Size()
	}
	return -1
}

// IsFolder reports whether name is a folder, or an archive that Identify has opened.
func (s *Source) IsFolder(name string) bool {
	info, err := s.mounts.Stat(name)
	return err == nil && info.IsDir()
}

// IsArchive reports whether name is an archive that Identify has opened.
func (s *Source) IsArchive(name string) bool {
	_, inner := s.mounts.resolve(name)
	return inner == "." && s.mounts.depth(name) > 0 && s.IsFolder(name)
}

// IsBrokenLink reports whether name is a symbolic link that leads nowhere.
func (s *Source) IsBrokenLink(name string) bool { return files.IsBrokenLink(s.mounts, name) }

// OpenShardBeside is OpenShard for a name that a model's main file gives, relative to that file. It refuses a name
// that leads out of the model's folder. Among loose files, one at the root stands in for a missing or shorter one.
func (s *Source) OpenShardBeside(main, name string) *weights.Shard {
	inside := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(inside) || inside == "." {
		return &weights.Shard{Name: name, Problem: &fault.Error{
			Kind: fault.Damaged, File: main, Problem: fmt.Sprintf("names the shard %q, which lies outside the model's folder", name),
			Advice: "It was not read. Put the shard beside this file, and name it there without a path.",
		}}
	}
	own, loose := path.Join(path.Dir(main), inside), path.Base(inside)
	if s.Loose && s.Size(loose) > s.Size(own) {
		return s.OpenShard(loose)
	}
	return s.OpenShard(own)
}

// OpenShard opens a file of tensor data. If that fails, the shard has a Problem.
func (s *Source) OpenShard(name string) *weights.Shard {
	file, err := s.Open(name)
	if err == nil {
		err = archive.Unpack(file.ReaderAt) // a later read could neither show progress nor be cancelled
	}
	if err != nil {
		return &weights.Shard{Name: name, Problem: weights.ShardProblem(name, err)}
	}
	return &weights.Shard{Name: name, Size: file.Size, Data: file.ReaderAt, ZipCRC: archive.UnverifiedCRC(file.ReaderAt)}
}

// OpenAs opens a file of a known kind, unless it is past that kind's limit.
func (s *Source) OpenAs(name string, kind *sniff.Kind) (*files.File, error) {
	file, err := s.Open(name)
	switch {
	case err != nil || file.Size <= s.maxSize(kind):
		return file, err
	case !kind.IsText:
		return nil, files.ProtobufTooLarge(file.Name)
	}
	return nil, &fault.Error{
		Kind: fault.TooLarge, File: file.Name,
		Problem: "is more than " + plain.Bytes(s.MaxText) + " of text",
		Advice:  "Save the model in binary form (as_text=False), which is smaller and opens at once.",
	}
}

const noLimit = math.MaxInt64 - 1

func (s *Source) maxSize(kind *sniff.Kind) int64 {
	switch {
	case kind.IsText:
		return s.MaxText
	case kind.IsProtobuf || kind == sniff.Unknown:
		return files.MaxProtobuf
	}
	return noLimit
}
