//go:build js && wasm

// Package promise lets a goroutine wait for a JavaScript promise.
package promise

import "syscall/js"

// Await parks the goroutine until the promise settles. A rejection is a js.Error.
// It must not be called from a js.Func, which may not block.
func Await(promise js.Value) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	settled := make(chan outcome, 1)
	fulfilled := js.FuncOf(func(_ js.Value, values []js.Value) any {
		settled <- outcome{value: values[0]}
		return nil
	})
	defer fulfilled.Release()
	rejected := js.FuncOf(func(_ js.Value, reasons []js.Value) any {
		settled <- outcome{err: js.Error{Value: reasons[0]}}
		return nil
	})
	defer rejected.Release()
	promise.Call("then", fulfilled, rejected)
	result := <-settled
	return result.value, result.err
}
