//go:build js && wasm

package browser

import "syscall/js"

type folder struct {
	path  string
	entry js.Value // a FileSystemDirectoryEntry
}

// walk adds everything in a dropped folder.
func (c *collector) walk(entry js.Value) error {
	top := folder{entry.Get("name").String(), entry}
	for queue := []folder{top}; len(queue) > 0; queue = queue[1:] {
		below, err := c.addFolder(queue[0], queue[0].path == top.path)
		if err != nil {
			return err
		}
		queue = append(queue, below...)
	}
	return nil
}

// addFolder adds a folder's own files and returns its folders. One below the top that cannot be
// listed, such as lost+found, counts as empty.
func (c *collector) addFolder(parent folder, isTop bool) (below []folder, err error) {
	reader, countBefore := parent.entry.Call("createReader"), len(c.source.paths)
	for { // each call gives only the next hundred or so
		entries, err := wait(func(succeed, fail js.Func) { reader.Call("readEntries", succeed, fail) })
		if err != nil && isTop {
			return nil, unreadable(parent.path, err)
		}
		if err != nil || entries.Length() == 0 {
			break
		}
		var files []js.Value
		for i := range entries.Length() {
			if entry := entries.Index(i); entry.Get("isDirectory").Bool() {
				below = append(below, folder{parent.path + "/" + entry.Get("name").String(), entry})
			} else {
				files = append(files, entry)
			}
		}
		if err := c.addEntries(parent.path, files); err != nil {
			return nil, err
		}
	}
	if len(c.source.paths) == countBefore && len(below) == 0 {
		err = c.add(parent.path+"/", nil)
	}
	return below, err
}

// addEntries asks for the files of all entries at once, since each is a round trip to the browser's process.
func (c *collector) addEntries(parent string, entries []js.Value) error {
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
			if err := c.add(parent+"/"+entries[i].Get("name").String(), result); err != nil {
				return err
			}
		}
	}
	return nil
}
