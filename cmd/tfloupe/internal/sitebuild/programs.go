package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tfloupe/tfloupe/cmd/tfloupe/internal/pack"
)

// coldPackages are compiled without inlining, which would make them much larger and little faster.
var coldPackages = []string{
	"./app", "./app/internal/browser", "./app/internal/dom", "./app/internal/query", "./app/internal/view/...", "./wasm/...",
	"./core/call/...", "./core/check/...", "./core/diff/...", "./core/internal/behaviour", "./core/freeze/...", "./core/internal/format/...", "./core/internal/formats/...", "./core/internal/graphbuild/...", "./core/internal/find", "./core/internal/hdf5", "./core/internal/kerasconfig", "./core/internal/kerasgraph", "./core/internal/sniff",
	"./core/internal/convertible", "./core/internal/fold", "./core/internal/tfrules/...", "./core/internal/vhlo", "./core/internal/xla",
	"archive/...", "time",
}

func (s site) addPrograms() error {
	flags := []string{"-tags=page"} // leaves out the texts that load on first use
	for _, pattern := range coldPackages {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	main, err := compile("./wasm", "tfloupe.wasm", flags...)
	if err != nil {
		return err
	}
	if s[own+"tfloupe.pack"], err = pack.Program(main); err != nil {
		return err
	}
	s[own+"text.wasm"], err = compile("./wasm/text", "text.wasm")
	return err
}

func compile(program, name string, flags ...string) ([]byte, error) {
	output := filepath.Join("bin", "wasm", name) // go build skips linking if it finds its earlier output
	arguments := append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, flags...)
	build := exec.Command("go", append(arguments, program)...)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building %s: %w", program, err)
	}
	module, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	return pack.Straighten(module), nil
}
