package server

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfloupe/tfloupe/core/fault"
)

const maxFiles = 200_000

// A Model is what the user named on the command line: a folder, or the files of one model.
type Model struct {
	// Token must be in the address of every request for the model.
	Token string

	// FollowLinks also serves the files that symbolic links lead to, wherever those lie.
	FollowLinks bool

	root   *os.Root
	folder string          // the name that the page shows for root; "" for none
	only   map[string]bool // the served files of root, each with whether the user named it; nil for all
}

func openRoot(name, folder string) (*Model, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fault.From(name, err)
	}
	return &Model{Token: rand.Text(), root: root, folder: filepath.Base(folder)}, nil
}

// OpenFolder prepares to serve a folder. A link in the path itself is followed, since the user chose it.
func OpenFolder(name string) (*Model, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	return openRoot(name, absolute)
}

// OpenFiles prepares to serve the files of one model, which lie in or below the folder of the one that the user named.
// That one is followed even if it is a link.
func OpenFiles(named string, files []string) (*Model, error) {
	folder, err := filepath.Abs(filepath.Dir(named))
	if err != nil {
		return nil, err
	}
	m, err := openRoot(named, folder)
	if err != nil {
		return nil, err
	}
	m.only = map[string]bool{}
	for _, file := range files {
		if inside, err := filepath.Rel(filepath.Dir(named), file); err == nil && filepath.IsLocal(inside) {
			m.only[filepath.ToSlash(inside)] = filepath.Clean(file) == filepath.Clean(named)
		}
	}
	if len(m.only) == 1 { // which then goes by its own name
		m.folder = ""
	}
	return m, nil
}

// Close releases the model's folder.
func (m *Model) Close() error { return m.root.Close() }

// Shown is the path under which the page knows a file of the served folder.
func (m *Model) Shown(name string) string { return path.Join(m.folder, name) }

// open opens a file of root if it may be served.
func (m *Model) open(name string) (*os.File, fs.FileInfo, error) {
	isNamed, isListed := m.only[name]
	own, err := m.root.Lstat(name) // which refuses a path that leaves root
	if err != nil || m.only != nil && !isListed {
		return nil, nil, cmp.Or(err, fs.ErrNotExist)
	}
	stat, open := m.root.Stat, m.root.Open
	switch isLink := own.Mode()&fs.ModeSymlink != 0; {
	case isLink && (isNamed || m.FollowLinks):
		name, stat, open = filepath.Join(m.root.Name(), name), os.Stat, os.Open
	case isLink && m.only != nil: // the rest of root is outside too
		return nil, nil, fs.ErrNotExist
	}
	info, err := stat(name) // first, because opening a named pipe would block
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, cmp.Or(err, fs.ErrNotExist)
	}
	file, err := open(name)
	return file, info, err
}

// A Listed file is one entry of the listing that the page reads.
type Listed struct {
	Path string `json:"path"`
	URL  string `json:"url"`
	Size int64  `json:"size"`
}

// List returns the files that are served now, and the names of the links that are not followed.
func (m *Model) List() (files []Listed, refused []string, err error) {
	var unreadable error
	add := func(name string) {
		file, info, err := m.open(name)
		if err == nil {
			_ = file.Close() // it was only opened
			address := url.URL{Path: "./" + name, RawQuery: "version=" + version(info)}
			files = append(files, Listed{Path: m.Shown(name), URL: address.String(), Size: info.Size()})
		} else if _, notLink := m.root.Readlink(name); notLink == nil {
			refused = append(refused, m.Shown(name))
		} else if errors.Is(err, fs.ErrPermission) {
			unreadable = fault.From(m.Shown(name), err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.only)) {
		add(name)
	}
	if m.only == nil {
		err = m.walk(add)
	}
	if err == nil && len(files) == 0 {
		err = cmp.Or(unreadable, errors.New("there is no file to serve"))
	}
	return files, refused, err
}

func (m *Model) walk(visit func(name string)) error {
	count := 0
	return fs.WalkDir(m.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && err != nil:
			return fault.From(m.folder, err)
		case err != nil:
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case count == maxFiles:
			return &fault.Error{Kind: fault.TooLarge, File: m.folder, Problem: "holds more than 200,000 files", Advice: "Name the model's own folder."}
		}
		count++
		visit(name)
		return nil
	})
}

// version changes when a file is rewritten, so that the page never joins parts of two.
func version(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
}

// serve answers for TOKEN/, the listing, and TOKEN/NAME, a file. m may be nil.
func (m *Model) serve(w http.ResponseWriter, r *http.Request, address string) {
	w.Header().Set("Cache-Control", "no-store")
	token, name, _ := strings.Cut(address, "/")
	if m == nil || subtle.ConstantTimeCompare([]byte(token), []byte(m.Token)) != 1 {
		http.Error(w, "The token in the address is missing or out of date. Open the address that \"tfloupe serve\" printed.", http.StatusForbidden)
		return
	}
	if name != "" {
		m.serveFile(w, r, name)
		return
	}
	files, _, err := m.List()
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(files) // it fails only if the page has gone
}

func (m *Model) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	file, info, err := m.open(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	if listed := r.URL.Query().Get("version"); listed != "" && listed != version(info) {
		http.Error(w, "The file has changed.", http.StatusPreconditionFailed)
		return
	}
	// A model's file is never a page of this origin, whatever it holds.
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, file)
}
