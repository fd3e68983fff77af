package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
)

// pathArgument is the model that most commands take.
type pathArgument struct {
	Path string `arg:"" help:"A model's file, folder or archive."`
}

// disk is the whole file system. Unlike os.DirFS it takes paths as they were typed, so
// messages name files the way the user does.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (disk) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }

func (disk) ReadLink(name string) (string, error) { return os.Readlink(name) }

// cleanPath is filepath.Clean with slashes, except that ".." after a symbolic link leads where the system takes it.
func cleanPath(path string) string {
	path = filepath.ToSlash(path)
	if at := strings.LastIndex(path+"/", "/../"); at >= 0 {
		head, rest := path[:at+len("/..")], path[at+len("/.."):]
		if target, err := filepath.EvalSymlinks(head); err == nil && !isSameFile(target, filepath.Clean(head)) {
			path = target + rest
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// refuseURL explains a path such as https://… or gs://…, unless there really is such a folder.
func refuseURL(path string) error {
	scheme, _, isURL := strings.Cut(path, "://")
	if _, err := os.Stat(path); !isURL || len(scheme) < 2 || strings.Contains(scheme, "/") || err == nil {
		return nil
	}
	return fmt.Errorf("%s is a URL, and tfloupe reads only local files; download the model, and give its path", path)
}

// openQuietly opens a model until the command ends.
func (c *console) openQuietly(path string) (*core.Model, error) {
	if path == "" {
		return nil, errors.New("the model's path is empty")
	}
	if err := refuseURL(path); err != nil {
		return nil, err
	}
	model, err := core.Opener{}.Open(c.ctx, disk{}, cleanPath(path))
	if err != nil {
		return nil, err
	}
	// Only the command knows what "." and ".." are called.
	if folder, err := filepath.Abs(model.Path); err == nil && strings.Trim(model.Path, "./") == "" {
		model.Name = filepath.Base(folder)
	}
	c.models = append(c.models, model)
	for _, file := range model.Files {
		if name, info := onDisk(file.Path); info != nil {
			c.opened[name] = info
		}
	}
	return model, nil
}

// onDisk finds the file of a path, or the archive that it leads into. The info is nil if there is neither.
func onDisk(name string) (string, fs.FileInfo) {
	for ; name != filepath.Dir(name); name = filepath.ToSlash(filepath.Dir(name)) {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			break
		} else if err == nil {
			return name, info
		}
	}
	return "", nil
}

// checkUnchanged fails if a model's file was written to since it was opened. One that was replaced
// or removed does no harm, since the open one is still whole.
func (c *console) checkUnchanged() error {
	for _, name := range slices.Sorted(maps.Keys(c.opened)) {
		before := c.opened[name]
		if now, err := os.Stat(name); err == nil && os.SameFile(before, now) && (now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
			return fmt.Errorf("the model changed while it was read: %s was rewritten. Wait until it is saved, and try again", name)
		}
	}
	return nil
}

// open is openQuietly with a note for each part that could not be read.
func (c *console) open(path string) (*core.Model, error) {
	model, err := c.openQuietly(path)
	if err != nil {
		return nil, err
	}
	const maxNotes = 5
	for i, problem := range model.Problems {
		if i == maxNotes {
			c.note(fmt.Sprintf("%d more problems; \"tfloupe check\" lists them.", len(model.Problems)-maxNotes))
			break
		}
		c.note(problem.Error())
	}
	return model, nil
}
