package server

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func packed(text string) *fstest.MapFile {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return &fstest.MapFile{Data: buffer.Bytes()}
}

var site = fstest.MapFS{"index.html.gz": packed("page"), "public/1a/tfloupe.wasm.gz": packed("program")}

// get takes pairs of a header and its value.
func get(s Server, address string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "http://localhost:8417"+address, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	s.ServeHTTP(response, request)
	return response
}

func TestSiteIsCompressedTypedAndCached(t *testing.T) {
	s := Server{Site: site}
	program := get(s, "/public/1a/tfloupe.wasm", "Accept-Encoding", "gzip, br")
	for header, want := range map[string]string{"Content-Type": "application/wasm", "Content-Encoding": "gzip", "Cache-Control": "immutable"} {
		if got := program.Header().Get(header); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %q", header, got, want)
		}
	}
	page := get(s, "/")
	if page.Body.String() != "page" || page.Header().Get("Cache-Control") != "no-cache" {
		t.Errorf("without gzip: %q, %v", page.Body, page.Header())
	}
	if again := get(s, "/", "If-None-Match", page.Header().Get("ETag")); again.Code != http.StatusNotModified {
		t.Errorf("an unchanged page gave %d", again.Code)
	}
}

func TestHostsAndMethods(t *testing.T) {
	for _, test := range []struct {
		listens, method, host string
		want                  int
	}{
		{"127.0.0.1", "GET", "localhost:9000", 200},
		{"127.0.0.1", "HEAD", "[::1]:8417", 200},
		{"127.0.0.1", "GET", "other.example", 403},
		{"127.0.0.1", "GET", "localhost.other.example", 403},
		{"127.0.0.1", "GET", "192.0.2.1", 403},
		{"::", "GET", "192.0.2.1:8417", 200},
		{"::", "GET", "other.example", 403},
		{"trainer.example", "GET", "Trainer.example:8417", 200},
		{"127.0.0.1", "PUT", "localhost", 405},
	} {
		response := httptest.NewRecorder()
		Server{Site: site, Host: test.listens}.ServeHTTP(response, httptest.NewRequest(test.method, "http://"+test.host+"/", nil))
		if response.Code != test.want {
			t.Errorf("%+v: got %d", test, response.Code)
		}
	}
}

// tree makes files that hold their own names, and links written as "name->target".
func tree(t *testing.T, names ...string) string {
	top := t.TempDir()
	for _, name := range names {
		name, target, isLink := strings.Cut(name, "->")
		full := filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(full), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, full)
		} else if err == nil {
			err = os.WriteFile(full, []byte(name), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

// serving serves a folder or, if some files are given, those with the first as the named one.
func serving(t *testing.T, folder string, followLinks bool, files ...string) (s Server, base string, listing []Listed) {
	for i := range files {
		files[i] = filepath.Join(folder, files[i])
	}
	open := func() (*Model, error) { return OpenFolder(folder) }
	if len(files) > 0 {
		open = func() (*Model, error) { return OpenFiles(files[0], files) }
	}
	model, err := open()
	if err != nil {
		t.Fatal(err)
	}
	model.FollowLinks = followLinks
	t.Cleanup(func() { _ = model.Close() })
	s, base = Server{Site: site, Model: model}, "/model/"+model.Token+"/"
	if err := json.Unmarshal(get(s, base).Body.Bytes(), &listing); err != nil {
		t.Fatal(err)
	}
	return s, base, listing
}

func TestOnlyWhatPathNamesIsServed(t *testing.T) {
	top := tree(t, "secret", "m/graph.pb", "m/v/a #?%:.index", "m/inside->graph.pb", "m/out->../secret", "m/up->..", "alias.pb->m/graph.pb",
		"ck-1.index", "ck-1.data-00000-of-00002", "ck-1.data-00001-of-00002->secret", "ck-1.meta", "ck-10.index", "ck-1.notes")
	in := filepath.Base(top) + "/"
	for path, want := range map[string]map[string]string{
		"m":            {"m/graph.pb": "m/graph.pb", "m/inside": "m/graph.pb", "m/v/a #?%:.index": "m/v/a #?%:.index"},
		". m/graph.pb": {"graph.pb": "m/graph.pb"},
		". alias.pb":   {"alias.pb": "m/graph.pb"},
		". ck-1.index ck-1.data-00000-of-00002 ck-1.data-00001-of-00002 ../secret": {
			in + "ck-1.index": "ck-1.index", in + "ck-1.data-00000-of-00002": "ck-1.data-00000-of-00002",
		},
	} {
		names := strings.Fields(path)
		s, base, listing := serving(t, filepath.Join(top, names[0]), false, names[1:]...)
		got := map[string]string{}
		for _, file := range listing {
			got[file.Path] = get(s, base+strings.TrimPrefix(file.URL, "./")).Body.String()
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
		for _, outside := range []string{"secret", "out", "up/secret", "../secret", "%2e%2e/secret", top + "/secret", "ck-10.index", "ck-1.data-00001-of-00002", "v"} {
			if response := get(s, base+outside); response.Code != http.StatusNotFound {
				t.Errorf("%s: %s gave %d: %s", path, outside, response.Code, response.Body)
			}
		}
	}
}

func TestFollowingLinksServesTheirFilesAndNothingElse(t *testing.T) {
	top := tree(t, "blobs/1", "blobs/2", "snapshot/saved_model.pb->../blobs/1", "snapshot/all->../blobs")
	s, base, listing := serving(t, filepath.Join(top, "snapshot"), true)
	if len(listing) != 1 || get(s, base+"saved_model.pb").Body.String() != "blobs/1" {
		t.Errorf("got %v", listing)
	}
	for _, outside := range []string{"all", "all/2", "../blobs/2"} {
		if response := get(s, base+outside); response.Code != http.StatusNotFound {
			t.Errorf("%s gave %d", outside, response.Code)
		}
	}
}

func TestTokenRangesAndChanges(t *testing.T) {
	top := tree(t, "graph.pb")
	s, base, listing := serving(t, top, false)
	for _, address := range []string{"/model/", "/model/graph.pb", "/model//graph.pb", "/model/WRONG/graph.pb"} {
		for _, s := range []Server{s, {Site: site}} {
			if response := get(s, address); response.Code != http.StatusForbidden {
				t.Errorf("%s gave %d", address, response.Code)
			}
		}
	}
	file := base + strings.TrimPrefix(listing[0].URL, "./")
	part := get(s, file, "Range", "bytes=2-4")
	if part.Code != http.StatusPartialContent || part.Body.String() != "aph" || part.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("a range gave %d, %q, %v", part.Code, part.Body, part.Header())
	}
	if err := os.WriteFile(filepath.Join(top, "graph.pb"), []byte("rewritten"), 0o644); err != nil {
		t.Fatal(err)
	}
	if response := get(s, file); response.Code != http.StatusPreconditionFailed {
		t.Errorf("a changed file gave %d", response.Code)
	}
}
