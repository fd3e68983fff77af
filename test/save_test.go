package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

// The stand-in for the dialog hands out a file of the origin's private storage, and is closed on first use.
const saveDialog = `window.asked = [];
	window.showSaveFilePicker = async ({suggestedName}) => {
		if (asked.push(navigator.userActivation.isActive) === 1) throw new DOMException("", "AbortError");
		return window.chosen = await (await navigator.storage.getDirectory()).getFileHandle(suggestedName, {create: true});
	};`

func TestALargeExportGoesThroughTheSaveDialog(t *testing.T) {
	const large = 256 << 20 // from which the page asks
	folder, saved := copyOfModel(t, "keras_mlp"), filepath.Join(t.TempDir(), "frozen.pb")
	harness.Command(t, "freeze", folder, "--out", saved)
	want, err := os.ReadFile(saved)
	if err == nil {
		err = os.Truncate(filepath.Join(folder, "variables", "variables.data-00000-of-00001"), large)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := harness.Open(t, folder)
	p.Run(saveDialog)
	p.Click("tab", "Graph")
	for attempt := 1; attempt <= 2; attempt++ {
		p.ClickText("Export")
		p.Click("button", "Frozen GraphDef")
		p.Wait("asked.length === %s && asked.every(Boolean)", attempt)
	}
	p.Wait(`chosen.getFile().then(file => file.arrayBuffer()).then(bytes => btoa(String.fromCharCode(...new Uint8Array(bytes))) === %s)`, want)
	if p.Count("[role=alert]") > 0 {
		t.Errorf("it says %q", p.Text("[role=alert]"))
	}
}
