// Package progress lets long work report how far it is, and notice that it was cancelled.
package progress

import (
	"context"
	"sync"
)

// An Update says how much of a stage is done. Total is 0 when it is not known.
type Update struct {
	Stage       string
	Done, Total int64
}

type observerKey struct{}

// Observe returns a context whose long work calls observer every few milliseconds.
// The work waits for observer, which is where a single-threaded host can yield.
func Observe(ctx context.Context, observer func(Update)) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

// A Meter counts the work of one stage.
type Meter struct {
	ctx      context.Context
	observer func(Update)
	ticks    int64

	mutex  sync.Mutex
	update Update
}

// Start begins a stage, named for the user ("Unpacking"), of total bytes or items.
func Start(ctx context.Context, stage string, total int64) *Meter {
	observer, _ := ctx.Value(observerKey{}).(func(Update))
	return &Meter{ctx: ctx, observer: observer, update: Update{Stage: stage, Total: total}}
}

// Add counts n more units, and returns the context's error once it is cancelled.
// Several goroutines may call it.
func (m *Meter) Add(n int64) error {
	if m.observer != nil {
		m.mutex.Lock()
		m.update.Done += n
		m.observer(m.update)
		m.mutex.Unlock()
	}
	return m.ctx.Err()
}

// Tick is Add(1) for loops whose steps are too short to report one by one.
// Only one goroutine may call it.
func (m *Meter) Tick() error {
	const batch = 1024
	if m.ticks++; m.ticks%batch != 0 {
		return nil
	}
	return m.Add(batch)
}
