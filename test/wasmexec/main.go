// Wasmexec runs a js/wasm test binary in Chromium, as "go test -exec" asks, so that no Node is needed.
// The binary takes the place of the program in the real page, and can use the files of this machine.
package main

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfloupe/tfloupe/test/harness"
)

//go:embed system.js
var systemScript string

func main() {
	harness.Log = os.Stderr
	harness.Script(func(t harness.T) {
		disk := newDisk()
		site, err := pageFor(os.Args[1], os.Args[2:])
		if err != nil {
			t.Fatalf("%v", err)
		}
		site.Handle("POST /system/{call}", disk)
		// The secret keeps this machine's other users away from our files.
		secret := "/" + rand.Text()
		server := httptest.NewServer(http.StripPrefix(secret, site))
		t.Cleanup(server.Close)

		page := harness.NewPage(t)
		page.ExpectError("") // the exit status is the verdict
		page.Visit(server.URL + secret + "/")
		if status := <-disk.exited; status != 0 {
			t.Errorf("exit status %d", status)
		}
	})
}

func pageFor(binary string, arguments []string) (*http.ServeMux, error) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	runtime, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(goRoot)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, err
	}
	markup, err := os.ReadFile(filepath.Join(harness.Repository, "index.html"))
	if err != nil {
		return nil, err
	}
	folder, _ := os.Getwd()
	process, _ := json.Marshal(map[string]any{"arguments": arguments, "folder": folder, "flags": openFlags, "env": map[string]string{"TMPDIR": os.TempDir()}})

	site := http.NewServeMux()
	serve := func(pattern, contentType string, content []byte) {
		site.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = w.Write(content)
		})
	}
	serve("/{$}", "text/html", bytes.ReplaceAll(markup, []byte("{{build}}"), []byte("test")))
	serve("/service-worker.js", "text/javascript", nil)
	serve("/public/test/style.css", "text/css", nil)
	serve("/public/test/wasm_exec.js", "text/javascript", fmt.Appendf(runtime, "\n%s\nactAsProcess(%s);\n", systemScript, process))
	// The binary is not packed.
	serve("/public/test/unpack.js", "text/javascript", []byte("onmessage = async ({data}) => postMessage(await WebAssembly.compile(await data.arrayBuffer()))"))
	site.HandleFunc("/public/test/tfloupe.pack", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, binary) })
	public := http.FileServer(http.Dir(filepath.Join(harness.Repository, "public")))
	site.Handle("/public/test/", http.StripPrefix("/public/test", public))
	site.Handle("/", public)
	return site, nil
}
