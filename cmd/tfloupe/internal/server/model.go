package server

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tfloupe/tfloupe/core/fault"
)

const maxFiles = 200_000

// A Model is what the user named on the command line: a folder, a file, or the files of a checkpoint.
type Model struct {
	// Token must be in the address of every request for the model.
	Token string

	root   *os.Root
	folder string            // the name that the page shows for root, if all of it is served
	only   map[string]string // otherwise the served files of root, and the names that the page shows
}

// checkpointPart matches the end of the name of each of a checkpoint's files.
var checkpointPart = regexp.MustCompile(`(\.index|\.meta|(\.data)?-\d+-of-\d+)$`)

// OpenModel prepares to serve a path, which may also be a checkpoint's prefix.
// A link in the path itself is followed, since the user chose it.
func OpenModel(name string) (*Model, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	m := &Model{Token: rand.Text(), only: map[string]string{}}
	folder, base := filepath.Split(absolute)
	info, statErr := os.Stat(absolute)
	switch {
	case statErr == nil && info.IsDir():
		folder, m.folder, m.only = absolute, base, nil
	case statErr == nil && !checkpointPart.MatchString(base):
		target, err := filepath.EvalSymlinks(absolute)
		if err != nil {
			return nil, fault.From(name, err)
		}
		folder, m.only[filepath.Base(target)] = filepath.Dir(target), base
	default:
		prefix := checkpointPart.ReplaceAllString(base, "")
		siblings, _ := os.ReadDir(folder)
		for _, sibling := range siblings {
			if checkpointPart.ReplaceAllString(sibling.Name(), "") == prefix {
				m.only[sibling.Name()] = sibling.Name()
			}
		}
		if len(m.only) == 0 && statErr != nil {
			return nil, fault.From(name, statErr)
		}
	}
	if m.root, err = os.OpenRoot(folder); err != nil {
		return nil, fault.From(name, err)
	}
	return m, nil
}

// Close releases the model's folder.
func (m *Model) Close() error { return m.root.Close() }

// stat describes a file of root if it may be served.
func (m *Model) stat(name string) (fs.FileInfo, error) {
	stat := m.root.Stat // which refuses a link that leaves root
	if m.only != nil {
		if _, ok := m.only[name]; !ok {
			return nil, fs.ErrNotExist
		}
		stat = m.root.Lstat // the rest of root is outside too
	}
	info, err := stat(name)
	if err == nil && !info.Mode().IsRegular() {
		err = fs.ErrNotExist
	}
	return info, err
}

// A Listed file is one entry of the listing that the page reads.
type Listed struct {
	Path string `json:"path"`
	URL  string `json:"url"`
	Size int64  `json:"size"`
}

// List returns the files that are served now, and the names of the links that are not followed.
func (m *Model) List() (files []Listed, refused []string, err error) {
	err = fs.WalkDir(m.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		shown, isNamed := m.only[name]
		switch {
		case name == ".":
			return err
		case entry.IsDir() && (err != nil || m.only != nil):
			return fs.SkipDir
		case entry.IsDir() || m.only != nil && !isNamed:
			return nil
		case len(files) == maxFiles:
			return &fault.Error{Kind: fault.TooLarge, File: m.folder, Problem: "holds more than 200,000 files", Advice: "Name the model's own folder."}
		case !isNamed:
			shown = path.Join(m.folder, name)
		}
		if info, err := m.stat(name); err == nil {
			address := url.URL{Path: "./" + name, RawQuery: "version=" + version(info)}
			files = append(files, Listed{Path: shown, URL: address.String(), Size: info.Size()})
		} else if entry.Type()&fs.ModeSymlink != 0 {
			refused = append(refused, shown)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = errors.New("there is no file to serve")
	}
	return files, refused, err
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
	info, err := m.stat(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if listed := r.URL.Query().Get("version"); listed != "" && listed != version(info) {
		http.Error(w, "The file has changed.", http.StatusPreconditionFailed)
		return
	}
	file, err := m.root.Open(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	// A model's file is never a page of this origin, whatever it holds.
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, file)
}
