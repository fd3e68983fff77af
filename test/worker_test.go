package test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestThePolicyBindsWorkersOnAHostWithoutHeaders(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another origin was asked for %s", r.URL)
	}))
	defer elsewhere.Close()
	p := harness.Open(t, harness.Model("keras_mlp"))
	p.ExpectError("Content Security Policy")

	const reaches = `fetch(%s, {mode: "no-cors"}).then(() => true, () => false)`
	if home := harness.InWorkers[bool](p, reaches, harness.Eval[string](p, "location.origin")); len(home) == 0 || slices.Contains(home, false) {
		t.Fatalf("workers that reach their own origin: %v", home)
	}
	if away := harness.InWorkers[bool](p, reaches, elsewhere.URL); slices.Contains(away, true) {
		t.Errorf("workers that reach another origin: %v", away)
	}
}

func TestAWorkersConsoleErrorIsSeen(t *testing.T) {
	p := harness.Start(t)
	harness.InWorkers[bool](p, `!console.error("from a worker")`)
	p.WaitError("from a worker")
}

func TestThePageOutlivesItsWorkers(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_mlp"))
	harness.InWorkers[int](p, `setTimeout(() => { throw new RangeError("no more stack") }, 500)`)
	p.WaitText("[role=alert]", "no more stack")
	p.Open(harness.Model("keras_cnn"))
}

func TestTheProgramIsStoredUnpackedToTheByte(t *testing.T) {
	p := harness.Start(t)
	p.Wait("navigator.serviceWorker.controller")
	stored := harness.Eval[string](p, `(async () => {
		const response = await fetch(document.querySelector("script[src$='page.js']").src.replace("page.js", "tfloupe.pack"));
		const sum = new Uint8Array(await crypto.subtle.digest("SHA-256", await response.arrayBuffer()));
		return [...sum].map(byte => byte.toString(16).padStart(2, "0")).join("");
	})()`)
	names, _ := filepath.Glob(filepath.Join(harness.Site(t), "public", "*", "tfloupe.pack"))
	packed, _ := os.ReadFile(names[0])
	var header struct{ SHA256 string }
	streams, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(streams).Decode(&header)
	}
	if err != nil || header.SHA256 != stored {
		t.Errorf("packed %s, and stored %s (%v)", header.SHA256, stored, err)
	}
}
