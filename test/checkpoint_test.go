package test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestAKeyLeadsToItsValuesAndExports(t *testing.T) {
	model := harness.Model("keras_cnn")
	p := harness.Open(t, model)
	p.WaitText("#main", "1,453")
	p.WaitText("#data-check", "Checksums match")
	p.Click("tab", "Checkpoint")
	p.ClickText("[256, 5]")
	p.WaitText("#panel", "32 bins")
	p.WaitText("#panel", "Matches")
	p.Wait(`document.getElementById("heat-pixels").width === 256`)

	p.Press("Enter", "ArrowDown", "End")
	p.WaitText(".values-reading", "[255, 1] = ")
	p.Wait(`document.getElementById("value-grid").scrollLeft > 0`)
	p.ClickOn("#heat-map")
	p.WaitText(".values-reading", ", 2] = ")
	p.Run(`document.getElementById("value-grid").scrollLeft = 0`)
	p.Wait(`document.querySelector(".value-cells [role=gridcell]").textContent === "0.00074"`)

	for file, test := range map[string]struct {
		click   func()
		command []string
	}{
		"logits_kernel.npy": {func() { p.Click("button", "Export .npy") }, []string{"tensor", model, "logits/kernel"}},
		"model.npz":         {func() { p.ClickOn("#main .menu summary"); p.ClickText("as .npz") }, []string{"export", model}},
		"model.safetensors": {func() { p.ClickOn("#main .menu summary"); p.ClickText("as .safetensors") }, []string{"export", model}},
	} {
		path := filepath.Join(t.TempDir(), file)
		harness.Command(t, append(test.command, "--out", path)...)
		want, err := os.ReadFile(path)
		if name, got := p.Download(test.click); err != nil || name != file || !bytes.Equal(got, want) {
			t.Errorf("%s has %d bytes, and the command's %s has %d; %v", name, len(got), file, len(want), err)
		}
	}
}

func TestALongListOfKeysDrawsOnlyWhatIsInView(t *testing.T) {
	p := harness.Open(t, harness.Model("many_keys"))
	p.Click("tab", "Checkpoint")
	p.Click("button", "Flat")
	p.Wait(`document.getElementById("keys").ariaRowCount > 3000`)
	p.Run(`document.getElementById("keys").scrollTop = 1e9`)
	p.Wait(`document.querySelector("#keys .list-rows").lastChild.ariaRowIndex === document.getElementById("keys").ariaRowCount`)
	if rows := p.Count("#keys [role=row]"); rows > 150 {
		t.Errorf("%d rows are drawn", rows)
	}
}

// sparseCheckpoint makes the shard that fixtures/sparse/generate.py describes.
func sparseCheckpoint(t *testing.T) string {
	const tailStart = 4 << 30
	folder := t.TempDir()
	index, readErr := os.ReadFile(harness.Fixture("sparse/ckpt.index"))
	shard, err := os.Create(filepath.Join(folder, "ckpt.data-00000-of-00001"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = shard.WriteAt([]byte{0, 0, 0xc0, 0x7f}, tailStart+4*(1000*1024+700))
	if err = errors.Join(err, readErr, shard.Truncate(tailStart+4<<20), shard.Close(), os.WriteFile(filepath.Join(folder, "ckpt.index"), index, 0o644)); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestALargeCheckpointIsReadOnRequestAndPast4GiB(t *testing.T) {
	p := harness.Open(t, sparseCheckpoint(t))
	p.WaitText("#data-check", "not checked yet")
	p.ClickOn("#data-check button")
	p.Wait(`document.querySelector("#data-check progress")?.value >= 1`)

	// The page goes on working during the sweep.
	p.Go("#tab=checkpoint&kind=key&name=tail")
	p.WaitText("#panel", "4,294,967,296")
	p.WaitText("#panel", "Matches")
	p.Click("button", "First NaN")
	p.WaitText(".values-reading", "[1000, 700] = NaN")
	p.WaitText(".value-cells [aria-selected]", "NaN")

	p.ClickOn("#data-check button")
	p.WaitText("#data-check", "% checked")
	reached := harness.Eval[int](p, `Number(document.getElementById("data-check").textContent.match(/\d+/))`)
	p.Click("button", "Resume")
	p.Wait(`document.querySelector("#data-check progress")?.value > %s`, reached)
}
