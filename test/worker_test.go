package test

import (
	"net/http"
	"net/http/httptest"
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

func TestTheProgramUnpacksToTheByte(t *testing.T) {
	p := harness.Start(t)
	sums := harness.Eval[[2]string](p, `(async () => {
		const script = document.createElement("script");
		script.src = document.querySelector("script[src$='page.js']").src.replace("page.js", "unpack.js");
		await new Promise(resolve => document.head.appendChild(script).onload = resolve);
		const packed = await (await fetch(script.src.replace("unpack.js", "tfloupe.pack"))).blob();
		const text = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
		const sum = new Uint8Array(await crypto.subtle.digest("SHA-256", await unpack(packed)));
		return [JSON.parse(text.split("\n", 1)[0]).sha256, [...sum].map(byte => byte.toString(16).padStart(2, "0")).join("")];
	})()`)
	if sums[0] != sums[1] {
		t.Errorf("packed %s, and unpacked %s", sums[0], sums[1])
	}
}
