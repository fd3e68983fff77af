// Package prose builds the parts of sentences that several answers share.
package prose

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
)

// Series joins items as a sentence does. It counts those past the first few, unless that is only one.
func Series(items []string, few int) string {
	if len(items) > few+1 {
		items = append(items[:few:few], plain.Number(len(items)-few)+" more")
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
