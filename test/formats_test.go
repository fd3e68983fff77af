package test

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func corpusFile(path string) string  { return harness.Fixture("corpus/generated/" + path) }
func troubleFile(path string) string { return harness.Fixture("trouble/generated/" + path) }

func TestOneOfEachKindOpens(t *testing.T) {
	p := harness.Start(t)
	for _, path := range []string{
		corpusFile("frozen_graph/frozen.pb"), troubleFile("edited_text/bom.pbtxt"), troubleFile("lone_files/graph/model.ckpt-10.meta"),
		corpusFile("format_v1/model/model.ckpt"), troubleFile("lone_files/keys/model.ckpt-10.index"), troubleFile("windows_state/model"),
		troubleFile("archives/finder.zip"), troubleFile("archives/frozen.pb.gz"), troubleFile("wrong_names/1"),
	} {
		p.Open(path)
		expectSameReport(t, p, path)
	}
	p.WaitText("[role=tabpanel]", "is a binary GraphDef, though its name says")
}

func pick(p *harness.Page, picker, label string) {
	p.Run(`{ const list = document.querySelector("select[aria-label=" + %s + "]");
		list.value = [...list.options].find(option => option.text === %s).value;
		list.dispatchEvent(new Event("change", {bubbles: true})) }`, picker, label)
}

func TestVersionsStepsAndModelsCanBePicked(t *testing.T) {
	p := harness.Open(t, troubleFile("serving_versions/ranker"))
	p.WaitText("#title h1", "ranker/10")
	pick(p, "Model", "2")
	p.WaitText("#title h1", "ranker/2")
	expectSameReport(t, p, troubleFile("serving_versions/ranker/2"))

	p.Open(troubleFile("archives/steps.zip"))
	pick(p, "Step", "model.ckpt-5.index")
	p.WaitText("#title h1", "model.ckpt-5")

	p.Reload()
	p.Choose(troubleFile("two_models/work"))
	p.Click("button", "translator")
	p.WaitText("#title h1", "translator")
	pick(p, "Model", "detector")
	p.WaitText("#title h1", "detector")
}

func TestPartsJoinWhetherDroppedTogetherOrLater(t *testing.T) {
	whole := harness.Model("keras_mlp")
	graph, index := filepath.Join(whole, "saved_model.pb"), filepath.Join(whole, "variables", "variables.index")
	shard := filepath.Join(whole, "variables", "variables.data-00000-of-00001")
	p := harness.Open(t, graph, index, shard)
	expectSameReport(t, p, whole)

	p.Open(graph)
	p.Drop(index)
	p.WaitText("[role=tabpanel]", "variables.data-00000-of-00001 is missing")
	p.Drop(shard)
	p.WaitText("#status", "3 files")
	expectSameReport(t, p, whole)
}

func TestTheErrorPageSaysWhatEachFileIs(t *testing.T) {
	folder := copyOfModel(t, "keras_mlp")
	pointer, err := os.ReadFile(troubleFile("unreadable/cloned/saved_model.pb"))
	if err = errors.Join(err, os.WriteFile(filepath.Join(folder, "saved_model.pb"), pointer, 0o644)); err != nil {
		t.Fatal(err)
	}
	p := harness.Start(t)
	p.Choose(folder)
	p.WaitText("[role=alert]", "git lfs pull")
	if got, want := p.Texts(".dropped .selected td"), []string{"saved_model.pb", "Git LFS pointer", "129 B", "9.6 KiB"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	p.Click("button", "List its keys")
	p.WaitText("[role=tabpanel]", "Checkpoint with")
}

func TestUnpackingShowsProgressAndCanBeCancelled(t *testing.T) {
	// Gzip members can be joined, which makes an archive that takes long to unpack but not to write.
	const piece, pieces = 4 << 20, 400
	var header bytes.Buffer
	err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "train.log", Size: piece * pieces})
	path := filepath.Join(t.TempDir(), "slow.tar.gz")
	packed := append(gzipped(header.Bytes()), bytes.Repeat(gzipped(bytes.Repeat([]byte("loss 0.123456789"), piece/16)), pieces)...)
	if err = errors.Join(err, os.WriteFile(path, packed, 0o644)); err != nil {
		t.Fatal(err)
	}
	p := harness.Open(t, harness.Model("keras_mlp"))
	p.Choose(path)
	p.WaitText("#notice", "Unpacking")
	p.Click("button", "Cancel")
	p.WaitState("ready")
	expectSameReport(t, p, harness.Model("keras_mlp"))
}
