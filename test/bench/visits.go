package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/tfloupe/tfloupe/test/harness"
)

// printVisits times what a user waits for.
func printVisits(t harness.T, models []string, builds []build, profiles int) {
	var addresses []string
	for _, b := range builds {
		addresses = append(addresses, pacedHost(t, b.site))
	}
	fmt.Println("| Model | Build | First visit, ms | Return visit, ms |\n| --- | --- | --: | --: |")
	for _, model := range models {
		first, later := make([][]float64, len(builds)), make([][]float64, len(builds))
		for range max(1, profiles) {
			for i, address := range addresses {
				profile := harness.TempDir(t)
				first[i] = append(first[i], visit(t, profile, address, model))
				visit(t, profile, address, model)
				later[i] = append(later[i], visit(t, profile, address, model))
			}
		}
		for i, b := range builds {
			fmt.Printf("| %s | %s | %.0f | %.0f |\n", modelName(model), b.name, median(first[i]), median(later[i]))
		}
	}
}

// visit is the milliseconds from asking a newly started browser for the page to the painted graph.
func visit(t harness.T, profile, address, model string) float64 {
	p := harness.NewBrowser(t, profile)
	defer p.Close()
	harness.Call(p, css.Disable, cdp.Empty{})
	time.Sleep(2 * time.Second)
	p.VisitChoosing(address+"#tab=graph", model)
	p.WaitMark("tfloupe:graph")
	shown := harness.Eval[float64](p, `performance.getEntriesByName("tfloupe:graph")[0].startTime`)
	time.Sleep(6 * time.Second)
	return shown
}

// siteOf is a folder as it is, or else the site that a commit builds.
func siteOf(t harness.T, folderOrCommit string) string {
	if _, err := os.Stat(filepath.Join(folderOrCommit, "index.html")); err == nil {
		return folderOrCommit
	}
	tree := harness.TempDir(t)
	command := exec.Command("sh", "-c", `git archive "$1" | tar -x -C "$2" && cd "$2" && go run ./cmd/tfloupe/internal/sitebuild`, "sh", folderOrCommit, tree)
	command.Dir = harness.Repository
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", folderOrCommit, err, output)
	}
	return filepath.Join(tree, "dist")
}

// pacedHost serves a site with gzip over one line of 50 Mbit/s.
func pacedHost(t harness.T, folder string) (address string) {
	packed, built := map[string][]byte{}, time.Now().Add(-24*time.Hour)
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		var buffer bytes.Buffer
		writer := gzip.NewWriter(&buffer)
		_, _ = writer.Write(content) // a bytes.Buffer does not fail
		err = errors.Join(err, writer.Close())
		packed["/"+strings.TrimSuffix(name, "index.html")] = buffer.Bytes()
		return err
	})
	if err != nil {
		t.Fatalf("%v", err)
	}
	shared := &line{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := packed[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(cmp.Or(path.Ext(r.URL.Path), ".html")), "application/octet-stream"))
		http.ServeContent(pacedWriter{w, shared}, r, "", built, bytes.NewReader(content))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// A line knows when it will have sent all that it was given.
type line struct {
	sync.Mutex
	freeAt time.Time
}

type pacedWriter struct {
	http.ResponseWriter
	line *line
}

func (w pacedWriter) Write(data []byte) (int, error) {
	const bytesPerSecond = 50e6 / 8
	const slack = 20 * time.Millisecond // so that a late wake-up does not slow the line
	w.line.Lock()
	if idleSince := time.Now().Add(-slack); w.line.freeAt.Before(idleSince) {
		w.line.freeAt = time.Now()
	}
	w.line.freeAt = w.line.freeAt.Add(time.Duration(float64(len(data)) / bytesPerSecond * float64(time.Second)))
	sentAt := w.line.freeAt
	w.line.Unlock()
	time.Sleep(time.Until(sentAt))
	return w.ResponseWriter.Write(data)
}
