// Straightened lets "go test -exec" run WebAssembly tests with their jumps rewritten, as those of the page are.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/tfloupe/tfloupe/cmd/tfloupe/internal/pack"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: straightened RUNNER PROGRAM [ARGUMENT...]")
	}
	program := os.Args[2] // a temporary file of go test's
	module, err := os.ReadFile(program)
	if err == nil {
		err = errors.Join(os.Remove(program), os.WriteFile(program, pack.Straighten(module), 0o600)) // it may be a link into the build cache
	}
	if err == nil {
		runner := exec.Command(os.Args[1], os.Args[2:]...)
		runner.Stdout, runner.Stderr = os.Stdout, os.Stderr
		err = runner.Run()
	}
	if err != nil {
		log.Fatal(err)
	}
}
