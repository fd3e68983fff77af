//go:build js && wasm

package browser

import (
	"strconv"
	"strings"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
)

// list adds the files that a listing on the page's own server names: a JSON array of
// {path, url, size}, each url relative to the listing's. They are downloaded now, or else read
// in ranges when they are needed.
func (c *collector) list(address string, download bool) error {
	files, err := fetch(address, "json")
	if err != nil {
		return err
	}
	for i := range files.Length() {
		listed := files.Index(i)
		url := global.Get("URL").New(listed.Get("url"), address).Get("href").String()
		file := js.ValueOf(object{"url": url, "size": listed.Get("size")})
		if download {
			if file, err = fetch(url, "blob"); err != nil {
				return err
			}
		}
		if err := c.add(listed.Get("path").String(), file); err != nil {
			return err
		}
	}
	return nil
}

// fetch gets a URL and returns what the named method of its Response gives.
func fetch(url, method string) (js.Value, error) {
	problem := &fault.Error{
		Kind: fault.Unreadable, File: "The model", Problem: "cannot be fetched: the server does not answer",
		Advice: "Start the server again, and open the address that it prints.",
	}
	response, err := await(global.Call("fetch", url))
	if err != nil {
		return response, problem
	}
	if !response.Get("ok").Bool() {
		problem.Problem = "cannot be fetched: the server answers with status " + strconv.Itoa(response.Get("status").Int())
		// Only "tfloupe serve" is known to explain itself in a sentence.
		if response.Get("headers").Call("get", "Content-Type").String() == "text/plain; charset=utf-8" {
			if reason, err := await(response.Call("text")); err == nil {
				problem.Advice = strings.TrimSpace(reason.String())
			}
		}
		return response, problem
	}
	body, err := await(response.Call(method))
	if err != nil {
		return body, problem
	}
	return body, nil
}

// trimStop fits a browser's sentence into a fault's.
func trimStop(sentence string) string { return strings.TrimSuffix(sentence, ".") }
