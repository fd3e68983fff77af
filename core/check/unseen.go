package check

import (
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

// compiledModules counts the nodes whose programs no check looks into.
func (c *Checker) compiledModules() int {
	if used := c.usage["XlaCallModule"]; used != nil {
		return used.count
	}
	return 0
}

// describeUnseen says, in sentences that each follow a space, what the checks could not see.
func (c *Checker) describeUnseen() (text string) {
	if count := c.compiledModules(); count > 0 {
		text += " The compiled code in " + plain.Count(count, "XlaCallModule node") + ", with any weights in it, was not checked."
	}
	custom := slices.DeleteFunc(slices.Sorted(maps.Keys(c.usage)), func(op string) bool { return ops.Lookup(op) != nil })
	if len(custom) > 0 {
		text += " The code of custom ops is not in the model, so it was not checked: " + plain.Text(series(custom)) + "."
	}
	return text
}
