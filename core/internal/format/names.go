package format

import (
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
)

// PlainName is a file's name without any ".gz".
func PlainName(name string) string { return strings.TrimSuffix(name, ".gz") }

// SortedPaths orders paths as people count, and lists each once.
func SortedPaths(paths []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(paths), plain.CompareNaturally))
}

// genericNames say nothing about a model, since tools and habits give them to any.
var genericNames = []string{"model", "models", "saved_model", "savedmodel", "export", "exported", "exported_model"}

// NameOf is what people call the model at a path: its last part, after the part before it if it is a
// version number or a name that any model has. It is "" for a path such as ".".
func NameOf(name string) string {
	isNameless := func(base string) bool { return base == "." || base == ".." || base == "/" }
	base, parent := path.Base(name), path.Base(path.Dir(name))
	isGeneric := strings.Trim(base, "0123456789") == "" || slices.Contains(genericNames, strings.ToLower(base))
	switch {
	case isNameless(base):
		return ""
	case isGeneric && !isNameless(parent):
		return parent + "/" + base
	}
	return base
}
