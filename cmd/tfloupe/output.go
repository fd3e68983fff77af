package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"

	"github.com/alecthomas/kong"
)

func init() {
	parserOptions = append(parserOptions, kong.NamedMapper("output", kong.MapperFunc(decodeOutput)))
}

// decodeOutput reads the name of a file to write. An unset variable in a script must not pass for no file.
func decodeOutput(ctx *kong.DecodeContext, target reflect.Value) error {
	var path string
	if err := ctx.Scan.PopValueInto("file", &path); err != nil {
		return err
	}
	if path == "" || path == "-" || os.IsPathSeparator(path[len(path)-1]) {
		return fmt.Errorf("expected the name of a file, not %q", path)
	}
	target.SetString(path)
	return nil
}

// writeFile saves what fill writes, whole or not at all, and never over a file of an open model.
func (c *console) writeFile(path string, fill func(io.Writer) error) error {
	path, err := followLinks(cleanPath(path))
	if err == nil {
		err = c.checkTarget(path)
	}
	if err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".tfloupe-%d.partial", os.Getpid()))
	file, err := createLike(partial, path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial)
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	if err = cmp.Or(c.checkUnchanged(), errors.Join(err, file.Close())); err != nil {
		return asTarget(err, partial, path)
	}
	if err := os.Rename(partial, path); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// followLinks gives the file that writing to a path would write, which need not exist.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + "/" + target
		}
		path = cleanPath(target)
	}
	return "", fmt.Errorf("cannot write %s: its symbolic links lead in a circle", path)
}

// createLike creates a file with the permissions of the one that it will replace, if there is one.
func createLike(partial, replaced string) (*os.File, error) {
	info, err := os.Stat(replaced)
	if err != nil {
		return os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err == nil {
		_ = file.Chmod(info.Mode().Perm()) // undoes the umask; where that fails, the file is only more private
	}
	return file, err
}

// asTarget words a failure to write the partial file as one of the file that the user named.
func asTarget(err error, partial, path string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == partial {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

// partName matches the names under which TensorFlow looks for the parts of a model.
var partName = regexp.MustCompile(`(?i)^(checkpoint|saved_model\.pb(txt)?|(fingerprint|keras_metadata)\.pb|.*\.(index|meta|data-\d+-of-\d+))$`)

func (c *console) checkTarget(path string) error {
	target, err := os.Stat(path)
	exists := err == nil
	switch {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	case exists && !target.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name a file to write", path)
	}
	// Such a file may be of another step or version, and a new one would be read in place of the model's own.
	isPart := partName.MatchString(filepath.Base(path))
	isTaken := isPart && exists
	for _, model := range c.models {
		paths := []string{model.Path}
		for _, file := range model.Files {
			paths = append(paths, file.Path)
			isTaken = isTaken || isPart && isSameFile(filepath.Dir(file.Path), filepath.Dir(path))
		}
		for _, own := range paths {
			// A file inside an archive has the archive's path at the start of its own.
			for ; exists && own != filepath.Dir(own); own = filepath.Dir(own) {
				if isSameFile(own, path) {
					return fmt.Errorf("%s is part of the model, which tfloupe never changes; name another file", path)
				}
			}
		}
	}
	if isTaken {
		return fmt.Errorf("TensorFlow takes %s for part of a model, which tfloupe never changes; name another file", path)
	}
	return nil
}
