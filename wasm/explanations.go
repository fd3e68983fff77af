//go:build js && wasm

package main

import (
	"syscall/js"

	"github.com/tfloupe/tfloupe/wasm/internal/promise"
)

func fetchExplanations() string {
	response, err := promise.Await(js.Global().Call("fetch", js.Global().Get("tfloupe").Get("build").String()+"explanations.txt"))
	if err != nil || !response.Get("ok").Bool() {
		return ""
	}
	text, err := promise.Await(response.Call("text"))
	if err != nil {
		return ""
	}
	return text.String()
}
