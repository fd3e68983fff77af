package test

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

const module = "github.com/tfloupe/tfloupe/"

// importsOf maps each package that the programs are built from to its imports.
func importsOf(t *testing.T, environment []string, programs ...string) map[string][]string {
	list := exec.Command("go", append([]string{"list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`}, programs...)...)
	list.Dir, list.Env, list.Stderr = harness.Repository, append(os.Environ(), environment...), os.Stderr
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(output), module, "/")) {
		names := strings.Fields(line)
		imports[names[0]] = names[1:]
	}
	if len(imports["/core"]) == 0 {
		t.Fatalf("core is not among %d packages", len(imports))
	}
	return imports
}

var wasm = []string{"GOOS=js", "GOARCH=wasm"}

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

func TestImportsPointOneWay(t *testing.T) {
	// Go forbids cycles, so these rules order the rest of core too.
	answers := []string{"/core/check", "/core/diff", "/core/report", "/core/call", "/core/freeze", "/core/export"}
	rules := []struct{ packages, except, mayNotImport []string }{
		{[]string{"/core"}, nil, []string{"/app", "/wasm", "/cmd", "syscall", "net", "maragu.dev"}},
		{[]string{"/app"}, nil, []string{"/wasm", "/cmd"}},
		{[]string{"/app/internal"}, []string{"/app/internal/browser", "/app/internal/dom"}, []string{"syscall/js"}},
		{[]string{"/cmd"}, nil, []string{"/app", "/wasm"}},
		{[]string{"/wasm"}, nil, []string{"/cmd"}},
		{[]string{"/core/internal/formats", "/core/internal/format", "/core/internal/find"}, nil, answers},
		{[]string{"/core/internal/format", "/core/internal/find", "/core/weights", "/core/graph", "/core/sweep", "/core/flow", "/app", "/cmd"}, nil, []string{"/core/internal/formats"}},
		{[]string{"/core/internal/hdf5", "/core/internal/flatbuffer", "/core/internal/archive"}, nil, []string{"/core/internal/format", "/core/graph", "/core/weights", "/core/savedmodel"}},
		{[]string{"/core/tensor", "/core/internal/wire", "/core/internal/table"}, nil, []string{"/core/checkpoint", "/core/graph", "/core/savedmodel", "/core/objects"}},
	}
	for _, imports := range []map[string][]string{importsOf(t, wasm, "./wasm/..."), importsOf(t, nil, "./cmd/tfloupe")} {
		for importer, imported := range imports {
			for _, rule := range rules {
				for _, name := range imported {
					if within(importer, rule.packages...) && !within(importer, rule.except...) && within(name, rule.mayNotImport...) {
						t.Errorf("%s imports %s", importer, name)
					}
				}
			}
		}
	}
}

func TestHeavyAndNativePackagesStayOutOfThePage(t *testing.T) {
	for importer, imported := range importsOf(t, wasm, "./wasm") {
		for _, name := range imported {
			isHeavy := within(name, "net/http", "text/template", "/core/textproto", "google.golang.org/protobuf/reflect")
			if isHeavy || name == "os" && within(importer, "/core", "/app") {
				t.Errorf("%s imports %s", importer, name)
			}
		}
	}
}

func TestFirstDownloadIsWithinBudget(t *testing.T) {
	const budget = 3_000_000
	site := os.DirFS(harness.Site(t))
	var packed bytes.Buffer
	err := fs.WalkDir(site, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Base(name) == "text.wasm" || path.Base(name) == "explanations.txt" || strings.Contains(name, "/example/") {
			return err
		}
		content, err := fs.ReadFile(site, name)
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(content)
		_ = writer.Close()
		return err
	})
	t.Logf("%d bytes with gzip", packed.Len())
	if err != nil || packed.Len() > budget {
		t.Errorf("the first download is %d bytes with gzip, and at most %d are allowed (%v)", packed.Len(), budget, err)
	}
}
