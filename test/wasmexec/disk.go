package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"sync"
	"syscall"
)

var openFlags = map[string]int{
	"O_WRONLY": os.O_WRONLY, "O_RDWR": os.O_RDWR, "O_CREAT": os.O_CREATE, "O_TRUNC": os.O_TRUNC,
	"O_APPEND": os.O_APPEND, "O_EXCL": os.O_EXCL, "O_DIRECTORY": syscall.O_DIRECTORY,
}

var errorCodes = map[syscall.Errno]string{
	syscall.ENOENT: "ENOENT", syscall.EEXIST: "EEXIST", syscall.EACCES: "EACCES",
	syscall.ENOTDIR: "ENOTDIR", syscall.EISDIR: "EISDIR", syscall.ENOTEMPTY: "ENOTEMPTY",
}

// A disk carries out the calls of system.js.
type disk struct {
	exited chan int

	mutex sync.Mutex
	files []*os.File // by descriptor
}

func newDisk() *disk {
	return &disk{exited: make(chan int, 1), files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
}

type call struct {
	Path     string
	File     int
	Flags    int
	Length   int
	Position *int64 // nil for the file's own
	Status   int
}

func (d *disk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	var c call
	query, _ := url.PathUnescape(r.URL.RawQuery)
	if err := json.Unmarshal([]byte(query), &c); err != nil {
		panic(err)
	}
	result, err := d.do(r.PathValue("call"), c, r.Body)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		w.Header().Set("Error-Code", "EIO")
		if code, ok := errorCodes[errno]; ok {
			w.Header().Set("Error-Code", code)
		}
	} else if data, ok := result.([]byte); ok {
		_, _ = w.Write(data)
	} else {
		_ = json.NewEncoder(w).Encode(result)
	}
}

func (d *disk) do(name string, c call, body io.Reader) (any, error) {
	file := d.files[c.File]
	switch name {
	case "open":
		opened, err := os.OpenFile(c.Path, c.Flags, 0o644)
		d.files = append(d.files, opened)
		return len(d.files) - 1, err
	case "close":
		return nil, file.Close()
	case "stat":
		return describe(os.Stat(c.Path))
	case "lstat":
		return describe(os.Lstat(c.Path))
	case "fstat":
		return describe(file.Stat())
	case "readdir":
		entries, err := os.ReadDir(c.Path)
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return names, err
	case "mkdir":
		return nil, os.Mkdir(c.Path, 0o755)
	case "remove":
		return nil, os.Remove(c.Path)
	case "read":
		if c.Position != nil {
			return io.ReadAll(io.NewSectionReader(file, *c.Position, int64(c.Length)))
		}
		return io.ReadAll(io.LimitReader(file, int64(c.Length)))
	case "write":
		if c.Position != nil {
			return io.Copy(io.NewOffsetWriter(file, *c.Position), body)
		}
		return io.Copy(file, body)
	case "exit":
		select {
		case d.exited <- c.Status:
		default: // the first status counts
		}
		return nil, nil
	}
	return nil, errors.ErrUnsupported
}

func describe(info fs.FileInfo, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"mode": info.Sys().(*syscall.Stat_t).Mode, "size": info.Size(),
		"mtimeMs": info.ModTime().UnixMilli(), "isFolder": info.IsDir(),
	}, nil
}
