package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfloupe/tfloupe/core"
)

// pathArgument is the model that most commands take.
type pathArgument struct {
	Path string `arg:"" help:"A SavedModel folder, graph, checkpoint or archive."`
}

// disk is the whole file system. Unlike os.DirFS it takes paths as they were typed, so
// messages name files the way the user does.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// openQuietly opens a model until the command ends.
func (c *console) openQuietly(path string) (*core.Model, error) {
	if path == "" {
		return nil, errors.New("the model's path is empty")
	}
	model, err := core.Opener{}.Open(c.ctx, disk{}, filepath.ToSlash(filepath.Clean(path)))
	if err == nil {
		c.models = append(c.models, model)
	}
	return model, err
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

// writeFile saves what fill writes, whole or not at all, and never over a file of an open model.
func (c *console) writeFile(path string, fill func(io.Writer) error) error {
	if err := c.checkTarget(path); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".tfloupe-%d.partial", os.Getpid()))
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial)
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func (c *console) checkTarget(path string) error {
	target, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name a file to write", path)
	}
	for _, model := range c.models {
		paths := []string{model.Path}
		for _, file := range model.Files {
			paths = append(paths, file.Path)
		}
		for _, own := range paths {
			// A file inside an archive has the archive's path at the start of its own.
			for ; own != filepath.Dir(own); own = filepath.Dir(own) {
				if info, err := os.Stat(own); err == nil && os.SameFile(info, target) {
					return fmt.Errorf("%s is part of the model, which tfloupe never changes; name another file", path)
				}
			}
		}
	}
	return nil
}
