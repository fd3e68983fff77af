package export

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/progress"
)

// epoch dates every member, so that the same tensors give the same file.
var epoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// NPZ writes the tensors as NumPy's .npz, uncompressed, each under its own name.
func NPZ(ctx context.Context, w io.Writer, items []Item) ([]Note, error) {
	var j job
	if items = j.keep(items, NumPyChange); len(items) == 0 {
		return nil, ErrNothing
	}
	j.meter = progress.Start(ctx, "Exporting", work(items...))
	archive := zip.NewWriter(w)
	for i, name := range j.names(items, memberName) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store, Modified: epoch})
		if err == nil {
			err = j.writeNPY(member, items[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return j.notes, archive.Close()
}

// names gives each item a distinct name that the format allows, and notes those that changed.
func (j *job) names(items []Item, allowed func(string) string) []string {
	taken := make(map[string]bool, len(items))
	for _, item := range items {
		taken[item.Name] = true
	}
	names := make([]string, len(items))
	for i, item := range items {
		if names[i] = allowed(item.Name); names[i] == item.Name {
			continue
		}
		for taken[names[i]] {
			names[i] += "_"
		}
		taken[names[i]] = true
		j.note(item, "characters that are not safe in a name are written as %XX")
	}
	return names
}

// memberName keeps a member inside the folder that the archive is unpacked into.
func memberName(name string) string {
	parts := strings.Split(escape(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }), "/")
	for i, part := range parts {
		if part == ".." {
			parts[i] = "%2E%2E"
		}
	}
	name = strings.Join(parts, "/")
	switch {
	case strings.HasPrefix(name, "/"):
		return "%2F" + name[1:]
	case len(name) > 1 && name[1] == ':' && unicode.IsLetter(rune(name[0])) && strings.HasPrefix(name[2:], "/"):
		return name[:1] + "%3A" + name[2:]
	}
	return name
}

// escape writes unsafe characters, and bytes that are not UTF-8, as %XX.
func escape(name string, unsafe func(rune) bool) string {
	var escaped strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if unsafe(r) || r == utf8.RuneError && size == 1 {
			for _, b := range []byte(name[:size]) {
				fmt.Fprintf(&escaped, "%%%02X", b)
			}
		} else {
			escaped.WriteString(name[:size])
		}
		name = name[size:]
	}
	return escaped.String()
}
