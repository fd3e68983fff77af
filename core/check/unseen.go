package check

import (
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

// describeUnseen says, in sentences that each follow a space, what the checks could not see.
func (c *Checker) describeUnseen() (text string) {
	if count := c.compiled.unread; count > 0 {
		text += " The compiled code in " + plain.Count(count, "XlaCallModule node") + ", with any weights in it, was not checked."
		text += " The first such module " + c.compiled.whyUnread + "."
	}
	custom := slices.DeleteFunc(slices.Sorted(maps.Keys(c.usage)), func(op string) bool { return ops.Lookup(op) != nil })
	if len(custom) > 0 {
		text += " The code of custom ops is not in the model, so it was not checked: " + plain.Text(series(custom)) + "."
	}
	return text
}
