package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// buildMark stands for the build's id, in paths and in the files that refer to them.
	buildMark = "{{build}}"
	// own is the folder of the files that belong to one build. They never change, so builds cannot mix.
	own = "public/" + buildMark + "/"

	exampleFolder = "test/fixtures/corpus/generated/keras_cnn/model"
	exampleName   = "keras_cnn"
)

func assemble() (site, error) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	s := site{}
	err = errors.Join(
		s.join("index.html", "index.html"),
		s.join("service-worker.js", "public/service-worker.js"),
		s.join("manifest.webmanifest", "public/manifest.webmanifest"),
		s.copyFolder("icons", "public/icons"),
		s.join(own+"page.js", "public/page.js"),
		s.join(own+"unpack.js", "public/unpack.js"),
		s.join(own+"worker.js", "public/worker.js"),
		s.join(own+"style.css", "public/css/*.css"),
		s.copyFile(own+"wasm_exec.js", filepath.Join(strings.TrimSpace(string(goRoot)), "lib/wasm/wasm_exec.js")),
		s.copyFile(own+"explanations.txt", "core/ops/explanations.txt"),
		s.addExample(),
		s.addPrograms(),
	)
	if err != nil {
		return nil, err
	}
	return s.stamped(), nil
}

// join adds the files that match a pattern as one, in the order of their names.
func (s site) join(name, pattern string) error {
	parts, _ := filepath.Glob(pattern)
	if len(parts) == 0 {
		return fmt.Errorf("%s is missing; is this the top of the repository?", pattern)
	}
	for _, part := range parts {
		content, err := os.ReadFile(part)
		if err != nil {
			return err
		}
		s[name] = append(s[name], content...)
	}
	return nil
}

func (s site) copyFile(name, source string) (err error) {
	s[name], err = os.ReadFile(source)
	return err
}

func (s site) copyFolder(name, source string) error {
	return fs.WalkDir(os.DirFS(source), ".", func(inner string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return s.copyFile(path.Join(name, inner), filepath.Join(source, inner))
	})
}

// addExample adds the example model, and the listing by which the page finds its files.
func (s site) addExample() error {
	const folder = own + "example/"
	if err := s.copyFolder(folder, exampleFolder); err != nil {
		return err
	}
	var listing []map[string]any
	for _, name := range s.names() {
		if inner, ok := strings.CutPrefix(name, folder); ok {
			listing = append(listing, map[string]any{"path": exampleName + "/" + inner, "url": "example/" + inner, "size": len(s[name])})
		}
	}
	var err error
	s[own+"example.json"], err = json.Marshal(listing)
	return err
}

func (s site) names() []string { return slices.Sorted(maps.Keys(s)) }

// stamped names the build after its contents, and tells the service worker what to store.
func (s site) stamped() site {
	hash := sha256.New()
	for _, name := range s.names() {
		fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(s[name]))
	}
	id := fmt.Sprintf("%.6x", hash.Sum(nil))

	stored := slices.DeleteFunc(s.names(), func(name string) bool { return name == "index.html" || name == "service-worker.js" })
	list := `"./", "` + strings.Join(stored, `", "`) + `"`
	s["service-worker.js"] = bytes.Replace(s["service-worker.js"], []byte(`"{{files}}"`), []byte(list), 1)

	stamped := site{}
	for name, content := range s {
		if !strings.HasPrefix(name, own) {
			content = bytes.ReplaceAll(content, []byte(buildMark), []byte(id))
		}
		stamped[strings.Replace(name, buildMark, id, 1)] = content
	}
	return stamped
}
