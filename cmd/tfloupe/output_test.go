//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func namesIn(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAModelThatChangesIsNotWritten(t *testing.T) {
	model, out := t.TempDir(), t.TempDir()
	must(t, os.CopyFS(model, os.DirFS("../../test/fixtures/corpus/generated/keras_mlp/model")))
	c := newConsole(t.Context(), bufio.NewWriter(io.Discard))
	defer c.close()
	_, err := c.open(model)
	must(t, err)
	err = c.writeFile(filepath.Join(out, "w.npz"), func(io.Writer) error {
		return errors.Join(os.Truncate(filepath.Join(model, "variables/variables.data-00000-of-00001"), 9), io.ErrUnexpectedEOF)
	})
	if !strings.Contains(fmt.Sprint(err), "changed while it was read") || namesIn(t, out) != nil {
		t.Errorf("got %v and the files %q", err, namesIn(t, out))
	}
}

func TestAReplacedFileKeepsItsModeAndItsLink(t *testing.T) {
	out := t.TempDir()
	target, link := filepath.Join(out, "target"), filepath.Join(out, "link")
	must(t, errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink("target", link)))
	must(t, newConsole(t.Context(), nil).writeFile(link, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	}))
	info, err := os.Stat(target)
	must(t, err)
	if _, err := os.Readlink(link); err != nil || info.Size() != 3 || info.Mode().Perm() != 0o600 {
		t.Errorf("the link gives %v, and its target has %d bytes and the mode %v", err, info.Size(), info.Mode())
	}
}

func TestAHangupLeavesNoFile(t *testing.T) {
	graph, out := filepath.Join(t.TempDir(), "graph.pbtxt"), t.TempDir()
	const eightGigabytes = `node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2000000000 } } } } } }`
	must(t, os.WriteFile(graph, []byte(eightGigabytes), 0o600))
	export := exec.Command("tfloupe", "export", graph, "--out", filepath.Join(out, "w.npz"))
	must(t, export.Start())
	for deadline := time.Now().Add(time.Minute); namesIn(t, out) == nil && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	must(t, export.Process.Signal(syscall.SIGHUP))
	if err := export.Wait(); export.ProcessState.ExitCode() != statusFailed || namesIn(t, out) != nil {
		t.Errorf("got %v and the files %q", err, namesIn(t, out))
	}
}
