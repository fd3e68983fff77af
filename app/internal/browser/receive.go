//go:build js && wasm

package browser

import (
	"cmp"
	"errors"
	"syscall/js"
	"time"

	"github.com/tfloupe/tfloupe/core/fault"
)

const maxFiles = 200_000

var errReplaced = errors.New("replaced by a later choice")

// OnSource reports every set of files that the user hands over: by a drop anywhere, any file input,
// an element with data-example, the system (to an installed app) or "tfloupe serve PATH", even
// before the program was ready. Call it once.
//
// Each set starts with walking(0), goes on with counts while a large folder is listed, and ends in
// received or failed, unless a later set for the same slot replaces it first.
func OnSource(received func(Source), walking func(found int), failed func(*fault.Error)) {
	latest := map[string]*collector{}
	loader.Call("onOffer", handler(func(offer js.Value) {
		slot := offer.Get("slot").String()
		if earlier := latest[slot]; earlier != nil {
			earlier.replaced = true
		}
		c := &collector{source: Source{slot: slot}, walking: walking, pacer: newPacer(0), reported: time.Now()}
		latest[slot] = c
		go func() {
			walking(0)
			err := c.collect(offer)
			if c.replaced {
				return
			}
			delete(latest, slot)
			if err != nil {
				failed(fault.From(cmp.Or(c.source.Name(), "The folder"), err))
				return
			}
			received(c.source)
		}()
	}))
}

// A collector gathers the files of one Offer of public/page.js.
type collector struct {
	source   Source
	walking  func(found int)
	pacer    pacer
	reported time.Time
	replaced bool
}

func (c *collector) collect(offer js.Value) error {
	if listing := offer.Get("listing"); listing.Truthy() {
		return c.list(listing.String(), offer.Get("download").Truthy())
	}
	items := offer.Get("items")
	for i := range items.Length() {
		var err error
		switch item := items.Index(i); {
		case item.InstanceOf(global.Get("File")):
			err = c.add(cmp.Or(item.Get("webkitRelativePath").String(), item.Get("name").String()), item)
		case item.Get("isDirectory").Truthy():
			err = c.walk(item)
		default:
			err = c.addHandle(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) add(name string, file any) error {
	if len(c.source.paths) == maxFiles {
		return &fault.Error{
			Kind: fault.TooLarge, File: c.source.Name(), Problem: "holds more than 200,000 files",
			Advice: "Open the model's own folder.",
		}
	}
	c.source.add(name, file)
	c.pacer.pace()
	if c.replaced {
		return errReplaced
	}
	if time.Since(c.reported) > progressInterval {
		c.reported = time.Now()
		c.walking(len(c.source.paths))
	}
	return nil
}

// addHandle adds a FileSystemFileHandle, which is how the system hands a file to an installed app.
func (c *collector) addHandle(handle js.Value) error {
	name := handle.Get("name").String()
	file, err := await(handle.Call("getFile"))
	if err != nil {
		return unreadable(name, err)
	}
	return c.add(name, file)
}

func unreadable(name string, err error) *fault.Error {
	problem := "cannot be read"
	if thrown, ok := errors.AsType[js.Error](err); ok {
		problem += ": " + thrown.Get("message").String()
	}
	return &fault.Error{Kind: fault.Unreadable, File: name, Problem: trimStop(problem)}
}
