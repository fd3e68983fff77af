// Release writes the archives and wheels of a version, and their checksums, to release/.
// Run it from the top of the repository, after "make build".
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const noticesName = "THIRD-PARTY-LICENSES.txt"

var outFolder string

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	flag.StringVar(&outFolder, "out", "release", "the `folder` to write; its contents are replaced")
	if flag.Parse(); flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: release [-out FOLDER] VERSION [PLATFORM...]")
		os.Exit(2)
	}
	if flag.NArg() > 1 {
		platforms = flag.Args()[1:]
	}
	if err := run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

type release struct {
	notices   []byte
	checksums bytes.Buffer
}

func run(version string) (err error) {
	var r release
	if r.notices, err = notices(); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(outFolder), os.Mkdir(outFolder, 0o755)); err != nil {
		return err
	}
	err = r.pack("tfloupe-"+version+"-site", ".zip", func(folder string) error { return os.CopyFS(folder, os.DirFS("dist")) })
	if err != nil {
		return err
	}
	for _, platform := range platforms {
		extension := ".tar.gz"
		if strings.HasPrefix(platform, "windows") {
			extension = ".zip"
		}
		err := r.pack("tfloupe-"+version+"-"+strings.ReplaceAll(platform, "/", "-"), extension, func(folder string) error {
			_, err := goFor(platform, "build", "-trimpath", "-ldflags=-s -w -X main.version="+version, "-o", folder+"/", "./cmd/tfloupe")
			if err != nil {
				return err
			}
			name, content, err := wheel(version, platform, folder)
			if err != nil {
				return err
			}
			return errors.Join(r.write(name, content), os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")), copyInto(folder, "README.md"))
		})
		if err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(outFolder, "SHA256SUMS"), r.checksums.Bytes(), 0o644)
}

// goFor runs the go command for a platform such as "linux/amd64".
func goFor(platform string, arguments ...string) (string, error) {
	system, processor, _ := strings.Cut(platform, "/")
	command := exec.Command("go", arguments...)
	command.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

func copyInto(folder, name string) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name), content, 0o644)
}

// pack writes an archive of one folder, which holds the licences and whatever fill puts there.
func (r *release) pack(name, extension string, fill func(folder string) error) error {
	staging, err := os.MkdirTemp("", "tfloupe-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	folder := filepath.Join(staging, name)
	err = errors.Join(os.Mkdir(folder, 0o755), copyInto(folder, "LICENSE"), os.WriteFile(filepath.Join(folder, noticesName), r.notices, 0o644), fill(folder))
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := writeArchive(&archive, extension, staging); err != nil {
		return err
	}
	return r.write(name+extension, archive.Bytes())
}

func (r *release) write(name string, content []byte) error {
	fmt.Fprintf(&r.checksums, "%x  %s\n", sha256.Sum256(content), name)
	fmt.Println(filepath.Join(outFolder, name))
	return os.WriteFile(filepath.Join(outFolder, name), content, 0o644)
}

func writeArchive(out io.Writer, extension, folder string) error {
	if extension == ".zip" {
		archive := zip.NewWriter(out)
		return errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close())
	}
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close(), compressed.Close())
}
