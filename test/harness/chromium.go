// Package harness drives the real page in Chromium, for the browser tests and the development commands.
package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

// T is the part of testing.T that the harness uses, so that a command can use it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Repository is the absolute path of the repository's top, which is found above the working folder.
var Repository = func() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "Makefile")); err == nil {
			break
		}
	}
	return folder
}()

// Fixture is the path of something in test/fixtures.
func Fixture(name string) string { return filepath.Join(Repository, "test", "fixtures", name) }

// Model is the path of a generated model's folder: Model("keras_mlp").
func Model(name string) string { return Fixture("corpus/generated/" + name + "/model") }

var (
	endMutex sync.Mutex
	atEnd    []func()
)

func onEnd(cleanUp func()) {
	endMutex.Lock()
	defer endMutex.Unlock()
	atEnd = append(atEnd, cleanUp)
}

// Main runs a package's tests, and then ends what they shared.
func Main(m *testing.M) {
	m.Run()
	End()
}

// End closes the shared browser and removes what was built.
func End() {
	for i := len(atEnd) - 1; i >= 0; i-- {
		atEnd[i]()
	}
	atEnd = nil
}

// TempDir makes a folder that lasts as long as the test.
func TempDir(t T) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "tfloupe-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// build runs a go command at the repository's top. Its arguments depend on a new folder for the output.
func build(arguments func(folder string) []string) (folder string, err error) {
	if folder, err = os.MkdirTemp("", "tfloupe-"); err != nil {
		return "", err
	}
	onEnd(func() { _ = os.RemoveAll(folder) })
	command := exec.Command("go", arguments(folder)...)
	command.Dir = Repository
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return folder, nil
}

var site = sync.OnceValues(func() (string, error) {
	return build(func(folder string) []string {
		return []string{"run", "./cmd/tfloupe/internal/sitebuild", "-out", folder}
	})
})

var command = sync.OnceValues(func() (string, error) {
	return build(func(folder string) []string { return []string{"build", "-o", folder, "./cmd/tfloupe"} })
})

// Site is a folder with the site as the working tree builds it.
func Site(t T) string {
	t.Helper()
	folder, err := site()
	must(t, err)
	return folder
}

// Command runs the tfloupe command and returns what it prints, whatever its exit status.
func Command(t T, arguments ...string) []byte {
	t.Helper()
	folder, err := command()
	must(t, err)
	output, err := exec.Command(filepath.Join(folder, "tfloupe"), arguments...).Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return output
}

// Host serves a folder as the plainest static host would, with no headers to help, until the test ends.
func Host(t T, folder string) *httptest.Server {
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	return server
}

func findChromium() (string, error) {
	if named := os.Getenv("CHROMIUM"); named != "" {
		return exec.LookPath(named)
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if found, err := exec.LookPath(name); err == nil {
			return found, nil
		}
	}
	return "", errors.New("the browser tests need Chromium: run \"sudo apt-get install chromium\", or set CHROMIUM to its path")
}

// launch starts a browser, and returns the context of its first tab and what ends it.
func launch(more ...chromedp.ExecAllocatorOption) (context.Context, func(), error) {
	program, err := findChromium()
	if err != nil {
		return nil, func() {}, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	ctx, _ := chromedp.NewContext(allocator)
	return ctx, func() { _ = chromedp.Cancel(ctx); stop() }, chromedp.Do(ctx)
}

// chromium is the context of the one browser that all pages share.
var chromium = sync.OnceValues(func() (context.Context, error) {
	ctx, quit, err := launch()
	onEnd(quit)
	return ctx, err
})
