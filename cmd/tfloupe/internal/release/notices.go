package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// notices joins the licences of Go and of every module that is linked into the command or the page.
func notices() ([]byte, error) {
	goRoot, err := goFor(platforms[0], "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	folders := map[string]string{"Go": goRoot}
	for _, platform := range append(slices.Clone(platforms), "js/wasm") {
		programs := "./cmd/tfloupe"
		if platform == "js/wasm" {
			programs = "./wasm/..."
		}
		const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}={{.Dir}}{{end}}{{end}}`
		modules, err := goFor(platform, "list", "-deps", "-f", format, programs)
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(modules, "\n") {
			if module, folder, ok := strings.Cut(line, "="); ok {
				folders[module] = folder
			}
		}
	}

	var text bytes.Buffer
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		var licences []string
		for _, pattern := range []string{"LICEN[CS]E*", "COPYING*", "NOTICE*"} {
			found, _ := filepath.Glob(filepath.Join(folders[module], pattern))
			licences = append(licences, found...)
		}
		if len(licences) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", module, folders[module])
		}
		for _, name := range licences {
			licence, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&text, "==== %s ====\n\n%s\n\n", module, bytes.TrimSpace(licence))
		}
	}
	return text.Bytes(), nil
}
