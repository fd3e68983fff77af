package find

import (
	"io/fs"
	"math"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A hub's zip may hold a tar.gz, but an archive can also be made to hold itself.
const maxArchiveDepth = 3

// peek tells what a file is, and for a gzip file what it holds, without keeping it open.
func (f *Finder) peek(name string) (kind sniff.Kind, gzipped bool, err error) {
	opened := files.Set{FS: f.mounts}
	defer opened.Close()
	file, err := opened.Open(name)
	if err != nil {
		return "", false, err
	}
	head, err := archive.Head(file.ReaderAt, min(file.Size, sniff.HeadSize))
	if gzipped = err == nil && sniff.Of(head) == sniff.Gzip; gzipped {
		head, err = f.unpacker.GzipHead(file, sniff.HeadSize)
	}
	if err != nil {
		return "", false, fault.From(name, err)
	}
	if kind = sniff.Of(head); kind == sniff.Unknown && sniff.StartsAsTable(head) {
		return sniff.Table, gzipped, nil
	}
	if !gzipped && (kind == sniff.Unknown || path.Ext(name) == ".index") && file.Size > int64(len(table.Magic)) && file.Size <= f.maxSize(name, kind) {
		tail, err := file.Read(file.Size-int64(len(table.Magic)), int64(len(table.Magic)))
		if err != nil {
			return "", false, err
		}
		if string(tail) == table.Magic {
			kind = sniff.Table
		}
	}
	return kind, gzipped, nil
}

// identify tells what a file is. An archive is opened, and from then on stands in for its file.
func (f *Finder) identify(name string) (sniff.Kind, error) {
	kind, gzipped, err := f.peek(name)
	mayOpen := kind.IsGraph() || kind == sniff.State || kind == sniff.Table || kind == sniff.Unknown && kindOfName(plainName(name)) != ""
	if opens := kind.IsArchive() || gzipped && mayOpen; err != nil || !opens {
		return kind, err
	}
	if f.mounts.depth(name) >= maxArchiveDepth {
		return "", &fault.Error{
			Kind: fault.TooLarge, File: name, Problem: "is an archive inside three others",
			Advice: "Unpack the outer ones yourself and open the folder.",
		}
	}
	if gzipped && kind != sniff.Tar {
		if err := f.gunzip(name, f.maxSize(name, kind)); err != nil {
			return "", err
		}
		return f.identify(name)
	}
	file, err := f.Files.Open(name)
	if err != nil {
		return "", err
	}
	open := f.unpacker.Zip
	if gzipped {
		open = f.unpacker.TarGzip
	} else if kind == sniff.Tar {
		open = f.unpacker.Tar
	}
	tree, err := open(file)
	if err != nil {
		return "", err
	}
	if kind == sniff.Zip && sniff.OfZip(tree) != sniff.Zip {
		return sniff.OfZip(tree), nil
	}
	if tree.Problem != nil {
		f.Problems = append(f.Problems, tree.Problem)
	}
	f.mounts.add(name, tree)
	return kind, nil
}

// gunzip unpacks one byte more than limit at most, which is enough for the reader to refuse it.
func (f *Finder) gunzip(name string, limit int64) error {
	file, err := f.Files.Open(name)
	if err != nil {
		return err
	}
	unpacked, err := f.unpacker.Gunzip(file, limit+1)
	if err == nil {
		f.mounts.add(name, archive.Single(unpacked))
	}
	return err
}

const noLimit = math.MaxInt64 - 1

func (f *Finder) maxSize(name string, kind sniff.Kind) int64 {
	if kind == sniff.Unknown {
		kind = kindOfName(plainName(name))
	}
	switch {
	case kind.IsText() || kind == sniff.State:
		return f.options.MaxText
	case kind.IsGraph():
		return files.MaxProtobuf
	}
	return noLimit
}

// OpenGraph opens the graph of a plan, unless it is past a limit.
func (f *Finder) OpenGraph(plan *Plan) (*files.File, error) {
	file, err := f.Files.Open(plan.Graph)
	switch {
	case err != nil || file.Size <= f.maxSize(plan.Graph, plan.Kind):
		return file, err
	case !plan.Kind.IsText():
		return nil, files.ProtobufTooLarge(file.Name)
	}
	return nil, &fault.Error{
		Kind: fault.TooLarge, File: file.Name,
		Problem: "is more than " + plain.Bytes(f.options.MaxText) + " of text",
		Advice:  "Save the model in binary form (as_text=False), which is smaller and opens at once.",
	}
}

func (f *Finder) isTable(name string) bool {
	if !f.Files.IsFile(name) {
		return false
	}
	kind, _, _ := f.peek(name) // what cannot be read is no table
	return kind == sniff.Table
}

func (f *Finder) size(name string) int64 {
	if info, err := fs.Stat(f.mounts, name); err == nil && !info.IsDir() {
		return info.Size()
	}
	return -1
}
