package tensorflow

import (
	"fmt"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

const shardPattern = "-?????-of-"

func (f *finder) hasIndex(prefix string) bool { return f.IsFile(f.place(prefix + ".index")) }

// firstFile is the file of a V1 checkpoint, or of its first shard.
func firstFile(prefix string) string { return strings.Replace(prefix, shardPattern, "-00000-of-", 1) }

func (f *finder) hasCheckpoint(prefix string) bool {
	return f.hasIndex(prefix) || f.isTable(firstFile(prefix))
}

// checkpoint plans to read the checkpoint with this prefix, and the meta graph saved with it.
func (f *finder) checkpoint(prefix string) *plan {
	p := &plan{Path: f.place(prefix + ".index"), Prefix: prefix, HasCheckpoint: true, IsCheckpoint: true}
	if !f.IsFile(p.Path) {
		p.Path = firstFile(prefix)
	}
	p.Alternatives = f.stepsBeside(p.Path)
	meta := f.place(prefix + ".meta")
	if !f.IsFile(meta) {
		return p
	}
	switch kind, err := f.Identify(meta); {
	case err != nil:
		f.Problems = append(f.Problems, fault.From(meta, err))
	case messageOf[kind] == "MetaGraphDef":
		p.Graph, p.Kind = meta, kind
	case kind == sniff.Unknown:
		p.Graph, p.Kind, p.IfEmpty = meta, binaryMetaGraph, format.Refuse(meta, kind)
	case isGraph(kind):
		p.Graph, p.Kind = meta, kind
		f.Problems = append(f.Problems, misnamed(meta, binaryMetaGraph, kind))
	default:
		f.Problems = append(f.Problems, format.Refuse(meta, kind))
	}
	return p
}

// v1Prefix turns the name of one of several V1 shards into the pattern for all.
func v1Prefix(name string) string {
	if stem, count, sharded := cutShardNumbers(name); sharded && count != "00001" {
		return stem + shardPattern + count
	}
	return name
}

// inTable plans to read a V2 index or a V1 checkpoint, whatever its name.
func (f *finder) inTable(name string) *plan {
	isIndex, known := f.startsWithBundleHeader(name)
	if !known {
		isIndex = kindOfName(name) == checkpointTable
	}
	if !isIndex {
		return f.checkpoint(v1Prefix(name))
	}
	prefix := name
	if at := strings.LastIndex(name, ".index"); at > strings.LastIndexByte(name, '/') {
		prefix = name[:at]
	}
	f.renamed[prefix+".index"] = name
	return f.checkpoint(prefix)
}

func (f *finder) startsWithBundleHeader(name string) (isIndex, known bool) {
	opened := files.Set{FS: f.FS}
	defer opened.Close()
	file, err := opened.Open(name)
	if err != nil {
		return false, false
	}
	stored, err := table.Open(file)
	if err != nil {
		return false, false
	}
	header, found, err := stored.Find("")
	r := header.Read(&err)
	known = found && r.Next()
	return r.Tag == wire.Varint|1, known // the count of shards, where V1 has a message
}

// stepsIn picks the checkpoints out of the files of one folder, and orders them by step.
func (f *finder) stepsIn(names []string) (steps []string) {
	present := make(map[string]bool, len(names))
	for _, name := range names {
		present[name] = true
	}
	for _, name := range names {
		stem, _, sharded := cutShardNumbers(name)
		switch _, isData := shardPrefix(name); {
		case kindOfName(name) == checkpointTable:
			steps = append(steps, name)
		case isData || sharded && firstFile(v1Prefix(name)) != name:
		case present[stem+".meta"] && f.isTable(name):
			steps = append(steps, name)
		}
	}
	return format.SortedPaths(steps)
}

func (f *finder) stepsBeside(own string) []string {
	if steps := format.SortedPaths(append(f.stepsIn(f.Glance(path.Dir(own)).Files), own)); len(steps) > 1 {
		return steps
	}
	return nil
}

func loneShard(name, prefix string) *fault.Error {
	return &fault.Error{
		Kind: fault.Missing, File: name, Problem: "is a checkpoint's data shard without its index",
		Detail: "It holds bare numbers; their names, types and shapes are in the index.",
		Advice: fmt.Sprintf("Open it together with %s.", path.Base(prefix+".index")),
	}
}
