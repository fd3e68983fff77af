package core_test

import (
	"archive/zip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
)

func TestFindsTheModelAndItsAlternatives(t *testing.T) {
	saved := func(as string) tree { return copyOf(t, corpus+"outputs_dict/model", as) }
	steps := copyOf(t, corpus+"saver_steps/model", "run")
	allSteps := []string{"run/model.ckpt-5.index", "run/model.ckpt-10.index", "run/model.ckpt-15.index"}
	frozen, text := read(t, corpus+"frozen_graph/frozen.pb"), read(t, corpus+"frozen_graph/frozen.pbtxt")
	versions := saved("m/9").with(saved("m/0010"), tree{"m/11/half.tmp": "x"})
	index, data, v1 := steps["run/model.ckpt-5.index"], steps["run/model.ckpt-5"+shard], read(t, corpus+"format_v1/model/model.ckpt")
	state := func(path string) tree { return tree{"run/checkpoint": "model_checkpoint_path: " + path} }

	for _, test := range []struct {
		about, open  string
		files        tree
		path, name   string
		alternatives []string
		problems     []string
	}{
		{"highest version", "m", versions, "m/0010", "m/0010", []string{"m/9", "m/0010"}, nil},
		{"one version", "m/9", versions, "m/9", "m/9", []string{"m/9", "m/0010"}, nil},
		{"versions in an archive", "v.zip", tree{"v.zip": versions.zip(zip.Deflate)}, "v.zip/m/0010", "m/0010", []string{"v.zip/m/9", "v.zip/m/0010"}, nil},
		{"archive in an archive", "a.zip", tree{"a.zip": tree{"b.tgz": gzipped(saved(".").tar())}.zip(zip.Deflate)}, "a.zip/b.tgz", "b.tgz", nil, nil},
		{"archive of any name", "download", tree{"download": gzipped(saved("x").tar())}, "download/x", "x", nil, nil},
		{"only an archive in a folder", "d", tree{"d/m.tar": saved("x").tar(), "d/README": "hi"}, "d/m.tar/x", "x", nil, nil},
		{"tools' folders", ".", saved("a/b").with(saved(".git/x"), saved("a/__MACOSX/b"), saved("node_modules/x")), "a/b", "b", nil, nil},
		{"state file", "run", steps.with(state(`"/home/me/model.ckpt-10"`)), allSteps[1], "model.ckpt-10", allSteps, nil},
		{"typed Windows path", "run", steps.with(state(`"C:\new\model.ckpt-5"`)), allSteps[0], "model.ckpt-5", allSteps, nil},
		{"no state file", "run", steps.without("run/checkpoint"), allSteps[2], "model.ckpt-15", allSteps, nil},
		{"latest step gone", "run", steps.with(state(`"model.ckpt-20"`)), allSteps[2], "model.ckpt-15", allSteps, []string{"missing run/checkpoint"}},
		{"empty state file", "run", steps.with(tree{"run/checkpoint": ""}), allSteps[2], "model.ckpt-15", allSteps, []string{"missing run/checkpoint"}},
		{"state leads below", "run", tree{"run/a/c.index": index, "run/a/c" + shard: data}.with(state(`"a/c"`)), "run/a/c.index", "c", nil, nil},
		{"prefix that is a folder", "run", tree{"run/.index": index, "run/" + shard: data}.with(state(`"."`)), "run/.index", "run", nil, nil},
		{"training folder with exports", "run", steps.with(saved("run/export/1"), tree{"run/graph.pbtxt": text}), allSteps[2], "model.ckpt-15",
			slices.Concat([]string{"run/export/1", "run/graph.pbtxt"}, allSteps), nil},
		{"graph in both forms", ".", tree{"g.pb": frozen, "g.pbtxt": text, "labels.pbtxt": "item { id: 1 }"}, "g.pb", "g.pb", []string{"g.pb", "g.pbtxt"}, nil},
		{"graph of any name", ".", tree{"weights.bin": frozen, "notes.txt": "hi"}, "weights.bin", "weights.bin", nil, nil},
		{"V1 file in a folder", ".", tree{"m.ckpt": v1, "notes.txt": "hi"}, "m.ckpt", "m.ckpt", nil, nil},
		{"index saved as text", "c.index.txt", tree{"c.index.txt": index, "c" + shard: data}, "c.index.txt", "c", nil, nil},
		{"gzipped checkpoint", ".", tree{"c.index.gz": gzipped(index), "c" + shard + ".gz": gzipped(data)}, "c.index.gz", "c", nil, nil},
		{"gzipped V1 file", "m.gz", tree{"m.gz": gzipped(v1)}, "m.gz", "m.gz", nil, nil},
		{"gzipped text", "g.pbtxt.gz", tree{"g.pbtxt.gz": gzipped(text)}, "g.pbtxt.gz", "g.pbtxt.gz", nil, nil},
		{"meta graph named as a graph", "g.pb", tree{"g.pb": steps["run/model.ckpt-5.meta"]}, "g.pb", "g.pb", nil, []string{"misnamed g.pb"}},
		{"variables out of place", "m", tree{"m/saved_model.pb": saved(".")["saved_model.pb"], "m/variables.index": index, "m/variables" + shard: data},
			"m", "m", nil, []string{"misnamed m/variables.index"}},
	} {
		t.Run(test.about, func(t *testing.T) {
			for _, opener := range []core.Opener{command, page} {
				model := mustOpen(t, opener, test.files.fs(), test.open)
				if diff := cmp.Diff([]any{test.path, test.name, test.alternatives, test.problems}, []any{model.Path, model.Name, model.Alternatives, problemsOf(model)}); diff != "" {
					t.Error(diff)
				}
				for _, path := range append(slices.Clone(model.Alternatives), model.Path) {
					if again := mustOpen(t, opener, test.files.fs(), path); again.Path != path {
						t.Errorf("%s opens %s", path, again.Path)
					}
				}
			}
		})
	}
}

func TestSeveralModelsAreListed(t *testing.T) {
	files := copyOf(t, corpus+"outputs_dict/model", "a/1").with(copyOf(t, corpus+"outputs_dict/model", "a/2"), tree{"b.pb": read(t, corpus+"frozen_graph/frozen.pb")})
	fsys := tree{"all.zip": files.zip(zip.Store)}.fs()
	problem := mustFail(t, command, fsys, "all.zip")
	if want := []string{"all.zip/a/1", "all.zip/a/2", "all.zip/b.pb"}; problem.Kind != fault.Ambiguous || !slices.Equal(problem.Choices, want) {
		t.Errorf("got %v with choices %q", problem, problem.Choices)
	}
	for _, choice := range problem.Choices {
		mustOpen(t, command, fsys, choice)
	}
}

func TestABrokenDefaultOffersTheOthers(t *testing.T) {
	files := copyOf(t, corpus+"outputs_dict/model", "m/1").with(tree{"m/2/saved_model.pb": ""})
	if problem := mustFail(t, command, files.fs(), "m"); problem.File != "m/2/saved_model.pb" || !slices.Equal(problem.Choices, []string{"m/1"}) {
		t.Errorf("got %v with choices %q", problem, problem.Choices)
	}
}

func TestLooseFilesArePaired(t *testing.T) {
	whole := copyOf(t, corpus+"assets_lookup/model", "m")
	const index, data = "m/variables/variables.index", "m/variables/variables" + shard
	lateShard := tree{"variables" + shard: whole[data]}
	want := reportOf(t, mustOpen(t, command, whole.fs(), "m"))
	for about, files := range map[string]tree{
		"all picked one by one":      whole.flat(),
		"late shard":                 whole.without(data).with(lateShard),
		"late shard for a short one": whole.with(tree{data: whole[data][:10]}, lateShard),
		"late shard for an archive":  lateShard.with(tree{"m.zip": whole.without(data).zip(zip.Deflate)}),
		"late index and shard":       whole.without(index, data).with(lateShard, tree{"variables.index": whole[index]}),
		"late folder":                whole.without(index, data).with(tree{index[2:]: whole[index], data[2:]: whole[data]}),
	} {
		model := mustOpen(t, page, files.fs(), ".")
		if _, hasAsset := model.Asset("vocabulary.txt"); reportOf(t, model) != want || model.Problems != nil || !hasAsset {
			t.Errorf("%s: another report, no asset, or the problems %q", about, problemsOf(model))
		}
	}
}

func TestStrangersAreNotPaired(t *testing.T) {
	const data = "m/variables/variables" + shard
	lacking := copyOf(t, corpus+"assets_lookup/model", "m").without(data)
	other := copyOf(t, corpus+"outputs_dict/model", ".").flat()
	for about, model := range map[string]*core.Model{
		"a shard in the working folder": mustOpen(t, command, lacking.with(other.without("variables.index")).fs(), "m"),
		"the shard of another index":    mustOpen(t, page, lacking.with(other).fs(), "m"),
	} {
		if got := problemsOf(model); !slices.Equal(got, []string{"missing " + data}) {
			t.Errorf("%s: the problems are %q", about, got)
		}
	}
}

func TestNamesWhatDoesNotOpen(t *testing.T) {
	const ownFile = "\x18\x00\x00\x00\x00\x00\x00\x00\xa3\x7f\x4b\x22" // a record's length and its checksum
	for _, test := range []struct{ name, content, want string }{
		{"m.pb", "\x08\x07\x12\x07pytorch\x3a\x0a\x0a\x08\x0a\x01x\x22\x03Abs", "an ONNX model"},
		{"m.pt", tree{"m/data.pkl": "x", "m/version": "3"}.zip(zip.Store), "a PyTorch file"},
		{"m.pth", "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.", "a PyTorch file"},
		{"events.out.tfevents.1", ownFile + "\x09\x00\x00\x00\x00\x00\x00\x00\x00\x1a\x0dbrain.Event:2", "a TensorBoard event log"},
		{"saved_model.cpb", "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f\x00\x00", "a chunked SavedModel"},
		{"m.7z", "7z\xbc\xaf\x27\x1c\x00\x04", "a 7-Zip archive"},
		{"m.pb", "\n<!DOCTYPE html><title>Sign in</title>", "a web page"},
		{"m.zip", "<html>Quota exceeded</html>", "a web page"},
		{"m.pb", `<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>`, "an XML document"},
		{"m.pb", strings.Repeat("\x00", 5000), "filled with zero bytes"},
		{"m.pb", "", "empty"},
		{"m.index", read(t, trouble+"unreadable/cloned/saved_model.pb"), "a Git LFS pointer"},
		{"m" + shard, "1234", "data shard without its index"},
	} {
		alone, inFolder := tree{test.name: test.content}, tree{"d/" + test.name: test.content, "d/README.md": "# A model"}
		for _, problem := range []*fault.Error{
			mustFail(t, command, alone.fs(), test.name), mustFail(t, page, alone.fs(), "."), mustFail(t, command, inFolder.fs(), "d"),
		} {
			if !strings.HasSuffix(problem.File, test.name) || !strings.Contains(problem.Problem, test.want) || problem.Advice == "" {
				t.Errorf("%s: got %q, want %q and advice", test.name, problem, test.want)
			}
		}
	}
}

func TestAChunkedModelIsNamedThoughItsVariablesWouldOpen(t *testing.T) {
	files := copyOf(t, corpus+"outputs_dict/model", "m").without("m/saved_model.pb").with(tree{"m/saved_model.cpb": "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f\x00"})
	if problem := mustFail(t, command, files.fs(), "m"); !strings.Contains(problem.Problem, "chunked") {
		t.Error(problem)
	}
}

func TestAFilesNameStaysTextInACommand(t *testing.T) {
	const name = "-it's $(here).h5"
	problem := mustFail(t, command, tree{name: "/annex/objects/SHA256E-s1--00"}.fs(), name)
	if want := ` './-it'\''s $(here).h5'`; !strings.HasSuffix(problem.Command, want) {
		t.Errorf("the command is %s", problem.Command)
	}
}
