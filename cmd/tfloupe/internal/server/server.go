// Package server serves the page and, to whoever has the token, one model for it to read.
package server

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// A Server is a read-only http.Handler.
type Server struct {
	Site  fs.FS  // every file compressed, and named with .gz added
	Host  string // the name or address that it listens on
	Model *Model // nil for none
}

func (s Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	inModel, isModel := strings.CutPrefix(r.URL.Path, "/model/")
	switch {
	case !s.answersTo(r.Host):
		http.Error(w, "tfloupe does not answer to this host name. Use the address that it printed.", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "tfloupe only serves files.", http.StatusMethodNotAllowed)
	case isModel:
		s.Model.serve(w, r, inModel)
	default:
		s.serveSite(w, r)
	}
}

// answersTo keeps out a site that has pointed its own name at this machine. The port is not
// checked, because a forwarded one may differ.
func (s Server) answersTo(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	listensEverywhere := net.ParseIP(s.Host).IsUnspecified()
	if address := net.ParseIP(host); address != nil && (address.IsLoopback() || listensEverywhere) {
		return true
	}
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.Host)
}

// contentTypes does not come from the mime package, which believes the system's own table.
var contentTypes = map[string]string{
	".css":         "text/css; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".json":        "application/json",
	".png":         "image/png",
	".svg":         "image/svg+xml",
	".wasm":        "application/wasm",
	".webmanifest": "application/manifest+json",
}

func (s Server) serveSite(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = "index.html"
	}
	content, err := fs.ReadFile(s.Site, name+".gz")
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
	} else if content, err = gunzip(content); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	header.Set("Content-Type", "application/octet-stream")
	if known, ok := contentTypes[path.Ext(name)]; ok {
		header.Set("Content-Type", known)
	}
	header.Set("Cache-Control", "no-cache")
	if strings.HasPrefix(name, "public/") { // its path holds the build's id
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	header.Set("Vary", "Accept-Encoding")
	header.Set("ETag", fmt.Sprintf(`"%08x"`, crc32.ChecksumIEEE(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
