package harness

import (
	"fmt"
	"os"
	"runtime"
	"slices"
)

// Script runs body as a test would be run, for a command. It exits with status 1 if body fails.
func Script(body func(t T)) {
	t := &scriptT{}
	done := make(chan struct{})
	go func() {
		defer close(done)
		body(t)
	}()
	<-done
	for _, cleanUp := range slices.Backward(t.cleanUps) {
		cleanUp()
	}
	End()
	if t.failed {
		os.Exit(1)
	}
}

type scriptT struct {
	cleanUps []func()
	failed   bool
}

func (t *scriptT) Helper()                {}
func (t *scriptT) Cleanup(cleanUp func()) { t.cleanUps = append(t.cleanUps, cleanUp) }

func (t *scriptT) Errorf(format string, args ...any) {
	t.failed = true
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

func (t *scriptT) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}
