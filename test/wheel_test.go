package test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

const useModule = `
import sys, urllib.request, urllib.error, webbrowser, tfloupe
model, other = sys.argv[1:]
assert tfloupe.report(model)["format"] == "saved_model"
assert tfloupe.check(model, target="2.8")["target"] == "2.8"
assert tfloupe.diff(model, other)["tensors"] != tfloupe.diff(model, model)["tensors"]
assert tfloupe.summary(model)["rows"]
for function in tfloupe.check, tfloupe.view:
    try:
        function("-absent")
        sys.exit("no error")
    except tfloupe.Error as error:
        assert str(error).startswith("-absent does not exist"), error
opened = []
webbrowser.open = opened.append
with tfloupe.view(model) as shown:
    assert opened == [shown.url] and "token=" in shown.url
    assert b"<title>tfloupe" in urllib.request.urlopen(shown.url).read()
try:
    urllib.request.urlopen(shown.url)
    sys.exit("still served")
except urllib.error.URLError:
    pass
`

func testWheel(t *testing.T) {
	folder := t.TempDir()
	if exec.Command("python3", "-m", "venv", folder).Run() != nil {
		t.Skip("it needs Python with venv")
	}
	run := func(in, program string, arguments ...string) string {
		command := exec.Command(program, arguments...)
		command.Dir = in
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
		return string(output)
	}
	run(harness.Repository, "go", "run", "./cmd/tfloupe/internal/release", "-out", filepath.Join(folder, "release"), "v1.2.3", runtime.GOOS+"/"+runtime.GOARCH)
	run(folder, "bin/pip", "install", "--no-index", "--find-links", "release", "tfloupe==1.2.3")
	if version := run(folder, "bin/tfloupe", "--version"); version != "tfloupe v1.2.3\n" {
		t.Errorf("got %q", version)
	}
	run(folder, "bin/python", "-c", useModule, harness.Model("keras_mlp"), harness.Model("keras_cnn"))
}
