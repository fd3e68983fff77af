// Package parallel spreads work over the processor's cores.
package parallel

import (
	"errors"
	"runtime"
	"sync"
)

// OnEachCore runs work once for each core, and returns when all have ended. If one panics, so does
// the caller's goroutine, where the program's recover can see it.
func OnEachCore(work func() error) error {
	count := runtime.GOMAXPROCS(0)
	stops, panics := make([]error, count), make([]any, count)
	var workers sync.WaitGroup
	for i := range count {
		workers.Go(func() {
			defer func() { panics[i] = recover() }()
			stops[i] = work()
		})
	}
	workers.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return errors.Join(stops...)
}
