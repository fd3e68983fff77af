//go:build js && wasm

// Package browser joins the app to the browser: it receives the user's files, starts workers,
// carries requests and answers between the page and a worker, and saves files.
//
// Callbacks on the page's side run one at a time and must not block.
package browser

import (
	"sync"
	"syscall/js"
)

var (
	global = js.Global()

	// loader is what public/page.js or public/worker.js prepared for the program.
	loader = global.Get("tfloupe")
)

// An object becomes a JavaScript object when it is passed to the browser.
type object = map[string]any

// Mark records a performance mark once the next frame is painted.
func Mark(name string) { AfterPaint(func() { markNow(name) }) }

// AfterPaint runs task once the next frame is painted, or soon if the page is hidden and has no frames.
func AfterPaint(task func()) {
	wait := "requestAnimationFrame"
	if global.Get("document").Get("hidden").Bool() {
		wait = "setTimeout"
	}
	// A task queued by an animation frame runs after that frame's paint.
	global.Call(wait, once(func(js.Value) { NextTask(task) }))
}

func markNow(name string) { global.Get("performance").Call("mark", name) }

// handler wraps a Go function of one argument. Its caller releases it, unless it lasts as long as the program.
func handler(handle func(js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		handle(append(arguments, js.Undefined())[0])
		return nil
	})
}

// once is a handler that releases itself when it is called.
func once(handle func(js.Value)) (function js.Func) {
	function = handler(func(argument js.Value) {
		function.Release()
		handle(argument)
	})
	return function
}

// wait parks the goroutine until start's work calls one of the two functions that it is given.
func wait(start func(succeed, fail js.Func)) (result js.Value, err error) {
	settled := make(chan struct{})
	succeed := handler(func(value js.Value) { result = value; close(settled) })
	fail := handler(func(reason js.Value) { err = js.Error{Value: reason}; close(settled) })
	defer succeed.Release()
	defer fail.Release()
	start(succeed, fail)
	<-settled
	return result, err
}

func await(promise js.Value) (js.Value, error) {
	return wait(func(succeed, fail js.Func) { promise.Call("then", succeed, fail) })
}

var waitingTasks []func()

var taskPort = sync.OnceValue(func() js.Value {
	channel := global.Get("MessageChannel").New()
	channel.Get("port1").Set("onmessage", handler(func(js.Value) {
		task := waitingTasks[0]
		waitingTasks = waitingTasks[1:]
		task()
	}))
	return channel.Get("port2")
})

// NextTask runs task after the events that are waiting. A timer would do that too, but it is
// clamped to milliseconds, and to a second in a hidden tab.
func NextTask(task func()) {
	waitingTasks = append(waitingTasks, task)
	taskPort().Call("postMessage", nil)
}
