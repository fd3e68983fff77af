package test

import (
	"bufio"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

// serve starts "tfloupe serve" and returns the address that it prints.
func serve(t *testing.T, program string, arguments ...string) *url.URL {
	server := exec.Command(program, append([]string{"serve", "--port", "0"}, arguments...)...)
	server.Dir, server.Stderr = t.TempDir(), os.Stderr
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		if err := server.Wait(); err != nil {
			t.Errorf("after Ctrl+C: %v", err)
		}
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	address, err := url.Parse(strings.Fields(line)[1])
	if err != nil || address.Hostname() != "127.0.0.1" {
		t.Fatalf("it printed %q", line)
	}
	return address
}

func TestTheInstalledCommandServesThePageAndAModel(t *testing.T) {
	prefix := t.TempDir()
	if output, err := exec.Command("make", "-C", harness.Repository, "install", "PREFIX="+prefix).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program := filepath.Join(prefix, "bin", "tfloupe")
	model := copyOfModel(t, "max_shard_size")
	address := serve(t, program, model)

	p := harness.NewPage(t)
	p.Visit(address.String())
	p.WaitState("ready")
	expectSameReport(t, p, model)
	p.Wait("navigator.serviceWorker.controller")
	p.Reload() // now through the service worker
	p.WaitState("ready")

	p.Visit(serve(t, program, troubleFile("serving_versions/ranker")).String())
	p.WaitState("ready")
	pick(p, "Model", "2")
	p.WaitText("#title h1", "ranker/2")
	p.Reload()
	p.WaitText("#title h1", "ranker/2")

	p.Visit(serve(t, program, harness.Fixture("lite/trouble/generated/two.task/landmarks.tflite")).String())
	p.WaitText("#title h1", "landmarks.tflite")

	p.ExpectError("403")
	address.RawQuery = "token=STALE"
	p.Visit(address.String())
	p.WaitText("[role=alert]", "token in the address is missing or out of date")

	output, err := exec.Command(program, "serve", "--port", address.Port()).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "port "+address.Port()+" is already in use") {
		t.Errorf("a taken port gave %v: %s", err, output)
	}
	t.Run("from a wheel", testWheel) // which needs the page that has just been embedded
}
