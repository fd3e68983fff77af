package tensorflow

import (
	"path"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
)

const digits = "0123456789"

func withoutExtension(name string) string {
	return strings.TrimSuffix(format.PlainName(name), path.Ext(format.PlainName(name)))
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
