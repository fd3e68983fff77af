package find

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
)

const digits = "0123456789"

func plainName(name string) string { return strings.TrimSuffix(name, ".gz") }

func withoutExtension(name string) string {
	return strings.TrimSuffix(plainName(name), path.Ext(plainName(name)))
}

func isArchiveName(name string) bool {
	return slices.Contains([]string{".zip", ".tar", ".tgz"}, strings.ToLower(path.Ext(plainName(name))))
}

// cutShardNumbers splits a name that ends like "-00003-of-00008".
func cutShardNumbers(name string) (stem, count string, ok bool) {
	at := len(name) - len("-00000-of-00000")
	if at < 0 || name[at] != '-' || name[at+6:at+10] != "-of-" || strings.Trim(name[at+1:at+6], digits+"?") != "" || strings.Trim(name[at+10:], digits) != "" {
		return name, "", false
	}
	return name[:at], name[at+10:], true
}

// shardPrefix returns the checkpoint that a file named like a V2 data shard belongs to.
func shardPrefix(name string) (prefix string, ok bool) {
	if stem, _, ok := cutShardNumbers(name); ok {
		return strings.CutSuffix(stem, ".data")
	}
	return "", false
}

// isVersion reports whether TensorFlow Serving takes a folder of this name for a version.
func isVersion(base string) bool {
	_, err := strconv.ParseUint(base, 10, 63)
	return err == nil
}

func sortedPaths(paths []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(paths), plain.CompareNaturally))
}

// listPaths names the first few paths for a message.
func listPaths(paths []string) string {
	const longest = 12
	if paths = sortedPaths(paths); len(paths) <= longest {
		return strings.Join(paths, ", ")
	}
	return strings.Join(paths[:longest], ", ") + " and " + strconv.Itoa(len(paths)-longest) + " more"
}
