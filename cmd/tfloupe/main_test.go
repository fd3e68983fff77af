package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfloupe": main})
}

// TestScripts runs testdata/*.txtar. $CORPUS and $TROUBLE are the folders of generated
// fixtures, and "status N tfloupe ARGS" runs the command and expects that exit status.
func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, folder string) {
	fixtures, err := filepath.Abs("../../test/fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           folder,
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CORPUS", filepath.Join(fixtures, "corpus", "generated"))
			env.Setenv("TROUBLE", filepath.Join(fixtures, "trouble", "generated"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

func expectStatus(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}
