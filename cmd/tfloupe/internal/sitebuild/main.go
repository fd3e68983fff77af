// Sitebuild writes the static site. Run it from the top of the repository.
package main

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	out := flag.String("out", "dist", "the `folder` for the site; its contents are replaced")
	embed := flag.String("embed", "", "a `folder` for a second copy with every file compressed, as the command embeds it")
	flag.Parse()
	if err := run(*out, *embed); err != nil {
		fmt.Fprintln(os.Stderr, "sitebuild:", err)
		os.Exit(1)
	}
}

func run(out, embed string) error {
	built, err := assemble()
	if err != nil {
		return err
	}
	if err := built.write(out); err != nil || embed == "" {
		return err
	}
	return built.compressed().write(embed)
}

// A site maps slash-separated paths to contents.
type site map[string][]byte

// write replaces the folder's contents, but for hidden files.
func (s site) write(folder string) error {
	earlier, _ := filepath.Glob(filepath.Join(folder, "[^.]*"))
	for _, name := range earlier {
		if err := os.RemoveAll(name); err != nil {
			return err
		}
	}
	for name, content := range s {
		name = filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (s site) compressed() site {
	packed := site{}
	for name, content := range s {
		var buffer bytes.Buffer
		writer := gzip.NewWriter(&buffer)
		_, _ = writer.Write(content) // a bytes.Buffer does not fail
		_ = writer.Close()
		packed[name+".gz"] = buffer.Bytes()
	}
	return packed
}
