//go:build js && wasm

package app

import (
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory, but it counts as live: the collector waits
// until about as much again has been allocated, where it would otherwise start at 4 MB.
var ballast []byte //nolint:unused // being reachable is its use

// collectRarely puts off the first collection until the heap has about that many megabytes, so that none delays the start.
func collectRarely(megabytes int) {
	const leastHeap = 4 // megabytes, at 100 percent
	debug.SetGCPercent(100 * megabytes / leastHeap)
	ballast = make([]byte, megabytes<<20/2) // now, while the memory is fresh and Go need not clear it
	runtime.AddCleanup(new(*int), func(int) { debug.SetGCPercent(100) }, 0)
}
