package find

import (
	"fmt"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

const shardPattern = "-?????-of-"

func (f *Finder) hasIndex(prefix string) bool { return f.Files.IsFile(f.Place(prefix + ".index")) }

// firstFile is the file of a V1 checkpoint, or of its first shard.
func firstFile(prefix string) string { return strings.Replace(prefix, shardPattern, "-00000-of-", 1) }

func (f *Finder) hasCheckpoint(prefix string) bool {
	return f.hasIndex(prefix) || f.isTable(firstFile(prefix))
}

// checkpoint plans to read the checkpoint with this prefix, and the meta graph saved with it.
func (f *Finder) checkpoint(prefix string) *Plan {
	plan := &Plan{Path: f.Place(prefix + ".index"), Prefix: prefix, HasCheckpoint: true, IsCheckpoint: true}
	if !f.Files.IsFile(plan.Path) {
		plan.Path = firstFile(prefix)
	}
	plan.Alternatives = f.stepsBeside(plan.Path)
	meta := f.Place(prefix + ".meta")
	if !f.Files.IsFile(meta) {
		return plan
	}
	switch kind, err := f.identify(meta); {
	case err != nil:
		f.Problems = append(f.Problems, fault.From(meta, err))
	case kind.Message() == "MetaGraphDef":
		plan.Graph, plan.Kind = meta, kind
	case kind == sniff.Unknown:
		plan.Graph, plan.Kind, plan.IfEmpty = meta, sniff.MetaGraph, kind.Fault(meta)
	case kind.IsGraph():
		plan.Graph, plan.Kind = meta, kind
		f.Problems = append(f.Problems, misnamed(meta, sniff.MetaGraph, kind))
	default:
		f.Problems = append(f.Problems, kind.Fault(meta))
	}
	return plan
}

// v1Prefix turns the name of one of several V1 shards into the pattern for all.
func v1Prefix(name string) string {
	if stem, count, sharded := cutShardNumbers(name); sharded && count != "00001" {
		return stem + shardPattern + count
	}
	return name
}

// inTable plans to read a V2 index or a V1 checkpoint, whatever its name.
func (f *Finder) inTable(name string) *Plan {
	isIndex, known := f.startsWithBundleHeader(name)
	if !known {
		isIndex = kindOfName(plainName(name)) == sniff.Table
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

func (f *Finder) startsWithBundleHeader(name string) (isIndex, known bool) {
	opened := files.Set{FS: f.mounts}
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
func (f *Finder) stepsIn(names []string) (steps []string) {
	present := make(map[string]bool, len(names))
	for _, name := range names {
		present[name] = true
	}
	for _, name := range names {
		stem, _, sharded := cutShardNumbers(name)
		switch _, isData := shardPrefix(name); {
		case kindOfName(plainName(name)) == sniff.Table:
			steps = append(steps, name)
		case isData || sharded && firstFile(v1Prefix(name)) != name:
		case present[stem+".meta"] && f.isTable(name):
			steps = append(steps, name)
		}
	}
	return sortedPaths(steps)
}

func (f *Finder) stepsBeside(own string) []string {
	if steps := sortedPaths(append(f.stepsIn(f.glance(path.Dir(own)).files), own)); len(steps) > 1 {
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
