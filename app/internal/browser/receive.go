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
		c := &collector{source: Source{slot: slot}, walking: walking, pacer: newPacer(), reported: time.Now()}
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

// walk adds everything below a dropped FileSystemDirectoryEntry.
func (c *collector) walk(root js.Value) error {
	type folder struct {
		path  string
		entry js.Value
	}
	for queue := []folder{{root.Get("name").String(), root}}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		reader := parent.entry.Call("createReader")
		// Each call of readEntries gives only the next hundred or so.
		for isEmpty := true; ; isEmpty = false {
			entries, err := wait(func(succeed, fail js.Func) { reader.Call("readEntries", succeed, fail) })
			if err != nil && len(queue) == 1 && parent.entry.Equal(root) {
				return unreadable(parent.path, err)
			}
			// A folder further down that cannot be listed, such as lost+found, counts as empty.
			if err != nil || entries.Length() == 0 {
				if isEmpty {
					if err := c.add(parent.path+"/", nil); err != nil {
						return err
					}
				}
				break
			}
			var files []js.Value
			for i := range entries.Length() {
				if entry := entries.Index(i); entry.Get("isDirectory").Bool() {
					queue = append(queue, folder{parent.path + "/" + entry.Get("name").String(), entry})
				} else {
					files = append(files, entry)
				}
			}
			if err := c.addEntries(parent.path, files); err != nil {
				return err
			}
		}
	}
	return nil
}

// addEntries asks for the files of all entries at once, since each is a round trip to the browser's process.
func (c *collector) addEntries(folder string, entries []js.Value) error {
	results := make([]js.Value, len(entries))
	arrived := make(chan struct{}, len(entries))
	for i, entry := range entries {
		settle := once(func(result js.Value) { results[i] = result; arrived <- struct{}{} })
		entry.Call("file", settle, settle)
	}
	for range entries {
		<-arrived
	}
	blob := global.Get("Blob")
	for i, result := range results {
		// A broken link or a file deleted meanwhile is left out, and core names it if the model needs it.
		if result.InstanceOf(blob) {
			if err := c.add(folder+"/"+entries[i].Get("name").String(), result); err != nil {
				return err
			}
		}
	}
	return nil
}

func unreadable(name string, err error) *fault.Error {
	problem := "cannot be read"
	if thrown, ok := errors.AsType[js.Error](err); ok {
		problem += ": " + thrown.Get("message").String()
	}
	return &fault.Error{Kind: fault.Unreadable, File: name, Problem: trimStop(problem)}
}
