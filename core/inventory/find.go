package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
)

// Short is the key without checkpoint.ValueSuffix.
func (k *Key) Short() string { return checkpoint.ShortKey(k.Key) }

// Matches reports whether each of the Words occurs in one of the names, in either case.
func Matches(words []string, names ...string) bool {
	for _, word := range words {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), word) }) {
			return false
		}
	}
	return true
}

// Words turns a filter as it was typed into what Matches takes.
func Words(filter string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(filter, checkpoint.ValueSuffix, "")))
}

// Find returns the key that a person means by a name: the key itself, with or without checkpoint.ValueSuffix,
// a variable's name, or the path of an object. Its error suggests near ones, from the others too.
func (inv *Inventory) Find(name string, others ...string) (*Key, error) {
	if key := cmp.Or(inv.Key(name), inv.Key(name+checkpoint.ValueSuffix), inv.Key(strings.TrimSuffix(name, ":0"))); key != nil {
		return key, nil
	}
	object, isPath := inv.follow(name)
	var found []*Key
	for i := range inv.Keys {
		key := &inv.Keys[i]
		isNamed := key.Variable != "" && key.Variable == strings.TrimSuffix(name, ":0") && key.Role != SecondCopy
		if isNamed || isPath && key.Object == object {
			found = append(found, key)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no tensor is called %q%s", name, suggestion(name, append(inv.names(), others...)))
	case 1:
		return found[0], nil
	}
	keys := make([]string, len(found))
	for i, key := range found {
		keys[i] = key.Short()
	}
	return nil, fmt.Errorf("%q could mean %d tensors; name one by its key: %s", name, len(found), listed(keys))
}

// follow walks a dotted path from the root by any route. A name may itself hold dots.
func (inv *Inventory) follow(path string) (object int, ok bool) {
	for path != "" && inv.objects.Object(object) != nil {
		longest := -1
		for _, child := range inv.objects.Object(object).Children {
			if len(child.Name) > longest && (path == child.Name || strings.HasPrefix(path, child.Name+".")) {
				longest, object = len(child.Name), child.Object
			}
		}
		if longest < 0 {
			return 0, false
		}
		if longest == len(path) {
			return object, true
		}
		path = path[longest+1:]
	}
	return 0, false
}

func (inv *Inventory) names() (names []string) {
	for i := range inv.Keys {
		names = append(names, inv.Keys[i].Short(), inv.Keys[i].Variable)
	}
	return names
}
