//go:build js && wasm

package app

import "runtime"

// ballast is never touched, so it takes no memory, but it counts as live: the collector waits
// until about as much again has been allocated, where it would otherwise start at 4 MB.
var ballast []byte

// reserveHeap grows the WebAssembly memory once, while there is nothing else to do, since each
// growth makes the browser collect its own garbage.
func reserveHeap(size int) {
	ballast = make([]byte, size/3) // first, while the memory is fresh and Go need not clear it
	runtime.KeepAlive(make([]byte, size))
	runtime.GC()
	runtime.KeepAlive(ballast)
}
