package find

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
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

// comparePaths orders runs of digits by their value, so that step 9 comes before step 10.
func comparePaths(a, b string) int {
	for restA, restB := a, b; restA != "" && restB != ""; {
		afterA, afterB := strings.TrimLeft(restA, digits), strings.TrimLeft(restB, digits)
		var order int
		if afterA == restA || afterB == restB {
			order, afterA, afterB = cmp.Compare(restA[0], restB[0]), restA[1:], restB[1:]
		} else {
			numberA, numberB := strings.TrimLeft(restA[:len(restA)-len(afterA)], "0"), strings.TrimLeft(restB[:len(restB)-len(afterB)], "0")
			order = cmp.Or(len(numberA)-len(numberB), strings.Compare(numberA, numberB))
		}
		if order != 0 {
			return order
		}
		restA, restB = afterA, afterB
	}
	return cmp.Or(len(a)-len(b), strings.Compare(a, b))
}

func sortedPaths(paths []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(paths), comparePaths))
}

// listPaths names the first few paths for a message.
func listPaths(paths []string) string {
	const longest = 12
	if paths = sortedPaths(paths); len(paths) <= longest {
		return strings.Join(paths, ", ")
	}
	return strings.Join(paths[:longest], ", ") + " and " + strconv.Itoa(len(paths)-longest) + " more"
}
