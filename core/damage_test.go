package core_test

import (
	"archive/tar"
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

func TestDamageStaysLocal(t *testing.T) {
	saved, steps := copyOf(t, corpus+"assets_lookup/model", "m"), copyOf(t, corpus+"saver_steps/model", "m")
	const index, data, meta = "m/variables/variables.index", "m/variables/variables" + shard, "m/model.ckpt-15.meta"
	packed := saved.without(index).with(tree{data: strings.Repeat("x", 2000)}).tar()
	for _, test := range []struct {
		about             string
		files             tree
		problem           string
		graph, checkpoint bool
	}{
		{"short shard", saved.with(tree{data: saved[data][:9]}), "truncated " + data, true, true},
		{"short index", saved.with(tree{index: saved[index][:99]}), "truncated " + index, true, false},
		{"short meta graph", steps.with(tree{meta: steps[meta][:5000]}), "truncated " + meta, false, true},
		{"page for a meta graph", steps.with(tree{meta: "<html>"}), "foreign " + meta, false, true},
		{"short tar", tree{"m.tar": packed[:len(packed)-2000]}, "truncated m.tar", true, false},
		{"bad entry", tree{"m.zip": withEntry(saved.without(data), zip.FileHeader{Name: data, Method: zip.Deflate, UncompressedSize64: 5000}, "\xff\xff\xff\xff\xff\xff")},
			"damaged m.zip/" + data, true, true},
	} {
		model := mustOpen(t, page, test.files.fs(), ".")
		if !slices.Equal(problemsOf(model), []string{test.problem}) || (model.Main() != nil) != test.graph || (model.Checkpoint != nil) != test.checkpoint {
			t.Errorf("%s: problems %q, graph %t, checkpoint %t", test.about, problemsOf(model), model.Main() != nil, model.Checkpoint != nil)
		}
	}
}

func TestAReportOfDamageIsTheSameWhereverTheModelLies(t *testing.T) {
	files := copyOf(t, trouble+"lone_files/keys", "a").with(copyOf(t, trouble+"lone_files/keys", "b"))
	first, second := reportOf(t, mustOpen(t, command, files.fs(), "a")), reportOf(t, mustOpen(t, command, files.fs(), "b"))
	if first != second || !strings.Contains(first, `"model.ckpt-10`+shard+" is missing") {
		t.Errorf("got %s and %s", first, second)
	}
}

// withEntry zips the files and one more entry, whose header may lie.
func withEntry(files tree, header zip.FileHeader, stored string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	_ = archive.AddFS(files.fs())
	header.CompressedSize64 = uint64(len(stored))
	entry, _ := archive.CreateRaw(&header)
	_, _ = io.WriteString(entry, stored)
	_ = archive.Close()
	return packed.String()
}

func tarHeader(name string, size int64) string {
	var packed strings.Builder
	_ = tar.NewWriter(&packed).WriteHeader(&tar.Header{Name: name, Size: size})
	return packed.String()
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestFalseAndLargeSizesAllocateLittle(t *testing.T) {
	frozen := read(t, corpus+"frozen_graph/frozen.pb")
	large := frozen + strings.Repeat("\x00", 10<<20)
	small := page
	small.MaxUnpacked, small.MaxText = 1<<20, 1<<20
	nested := frozen
	for range 4 {
		nested = tree{"a.zip": nested}.zip(zip.Store)
	}
	for _, test := range []struct {
		name, content string
		kind          fault.Kind
		want          string
	}{
		{"a.zip", withEntry(nil, zip.FileHeader{Name: "g.pb", Method: zip.Deflate, UncompressedSize64: 1 << 30}, "abc"), fault.Damaged, "claims 1073741824 bytes"},
		{"a.zip", withEntry(nil, zip.FileHeader{Name: "g.pb", UncompressedSize64: 1 << 30}, frozen), fault.Damaged, "claims 1073741824 bytes"},
		{"a.zip", withEntry(nil, zip.FileHeader{Name: "g.pb", Flags: 1, UncompressedSize64: 3}, "abc"), fault.Unreadable, "password"},
		{"a.zip", withEntry(nil, zip.FileHeader{Name: "g.pb", Method: 9, UncompressedSize64: 3}, "abc"), fault.Unreadable, "zip method 9"},
		{"a.zip", tree{"g.pb": large}.zip(zip.Deflate), fault.TooLarge, "more than 1.0 MiB to unpack"},
		{"a.zip", nested, fault.TooLarge, "inside three others"},
		{"a.tgz", gzipped(tarHeader("g.pb", 1<<32) + frozen), fault.Truncated, "claims 4294967296 bytes"},
		{"a.tgz", gzipped(tree{"g.pb": large}.tar()), fault.TooLarge, "more than 1.0 MiB to unpack"},
		{"a.tar", tarHeader("g.pb", 1<<32) + frozen[:500], fault.Truncated, "cut off"},
		{"g.pb.gz", gzipped(large), fault.TooLarge, "more than 1.0 MiB to unpack"},
		{"data.gz", gzipped(strings.Repeat("\x01", 10<<20)), fault.Foreign, "of no format"},
		{"g.pb.gz", gzipped(frozen)[:300], fault.Truncated, "cut off"},
		{"g.pbtxt", strings.Repeat("node { }\n", 1<<20), fault.TooLarge, "more than 1.0 MiB of text"},
	} {
		fsys := tree{test.name: test.content}.fs()
		var problem *fault.Error
		allocated := allocatedBy(func() { problem = mustFail(t, small, fsys, test.name) })
		if problem.Kind != test.kind || !strings.Contains(problem.Error(), test.want) || allocated > 8<<20 {
			t.Errorf("got %q (%s) after allocating %d bytes; want %q", problem, problem.Kind, allocated, test.want)
		}
	}
}

// inflated claims that each of its files has a size.
type inflated struct {
	fs.FS
	size int64
}

type sizedInfo struct {
	fs.FileInfo
	size int64
}

func (s sizedInfo) Size() int64 { return s.size }

func (i inflated) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(i.FS, name)
	return sizedInfo{info, i.size}, err
}

func TestAProtobufOf2GiBIsRefused(t *testing.T) {
	fsys := inflated{tree{"g.pb": read(t, corpus+"frozen_graph/frozen.pb")}.fs(), 2 << 30}
	if problem := mustFail(t, command, fsys, "g.pb"); problem.Kind != fault.TooLarge || !strings.Contains(problem.Problem, "2 GiB") {
		t.Error(problem)
	}
}

// endless adds a folder "data" whose list of files never ends.
type endless struct {
	fs.FS
	listed *int
}

type endlessFolder struct {
	fs.File
	listed *int
}

type numberedFile struct {
	fs.DirEntry
	number int
}

func (n numberedFile) Name() string      { return strconv.Itoa(n.number) + ".jpg" }
func (n numberedFile) Type() fs.FileMode { return 0 }

func (e endless) Open(name string) (fs.File, error) {
	file, err := e.FS.Open(name)
	if name == "data" {
		file = endlessFolder{file, e.listed}
	}
	return file, err
}

func (e endlessFolder) ReadDir(count int) (entries []fs.DirEntry, _ error) {
	for range count {
		*e.listed++
		entries = append(entries, numberedFile{number: *e.listed})
	}
	return entries, nil
}

func TestAHugeFolderIsNotWalkedToItsEnd(t *testing.T) {
	data := tree{"data/0.jpg": ""}
	if problem := mustFail(t, command, endless{data.fs(), new(int)}, "."); problem.Kind != fault.TooLarge || !strings.Contains(problem.Problem, "200,000 files") {
		t.Error(problem)
	}
	for name, most := range map[string]int{"outputs_dict": 0, "saver_steps": 20_000} {
		var listed int
		if mustOpen(t, command, endless{data.with(copyOf(t, corpus+name+"/model", ".")).fs(), &listed}, "."); listed > most {
			t.Errorf("%s: %d files beside it were listed", name, listed)
		}
	}
}

type memoryStore struct {
	strings.Builder
	closed bool
}

func (m *memoryStore) ReadAt(data []byte, offset int64) (int, error) {
	return strings.NewReader(m.String()).ReadAt(data, offset)
}

func (m *memoryStore) Close() error {
	m.closed = true
	return nil
}

func TestUnpackingUsesTheStoreShowsProgressAndStops(t *testing.T) {
	const data = "m/variables/variables" + shard
	files := copyOf(t, corpus+"assets_lookup/model", "m")
	want := reportOf(t, mustOpen(t, command, files.fs(), "m"))
	files[data] += strings.Repeat("padding ", 1<<20)
	for name, packed := range map[string]string{"stored.zip": files.zip(zip.Store), "m.tar": files.tar(), "m.zip": files.zip(zip.Deflate), "m.tgz": gzipped(files.tar())} {
		fsys, opener, store := fstest.MapFS{name: {Data: []byte(packed)}}, command, &memoryStore{}
		opener.NewStore = func() (core.Store, error) { return store, nil }
		model, inPlace := mustOpen(t, opener, fsys, name), len(packed) > len(files[data])
		if reportOf(t, model) != want || model.Close() != nil || inPlace != (store.Len() == 0) || store.closed == inPlace {
			t.Errorf("%s: another report, or a store of %d bytes, closed: %t", name, store.Len(), store.closed)
		}
		if inPlace {
			continue
		}
		ctx, cancel := context.WithCancel(t.Context())
		var updates int
		_, err := command.Open(progress.Observe(ctx, func(update progress.Update) {
			if update.Stage == "Unpacking" && update.Total > 5000 {
				updates++
				cancel()
			}
		}), fsys, name)
		if cancel(); !errors.Is(err, context.Canceled) || updates > 3 {
			t.Errorf("%s: got %v after %d updates", name, err, updates)
		}
	}
}
