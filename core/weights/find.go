package weights

import (
	"fmt"
	"slices"
	"strings"
)

// Matches reports whether each of the Words occurs in one of the names, in either case.
func Matches(words []string, names ...string) bool {
	for _, word := range words {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), word) }) {
			return false
		}
	}
	return true
}

// Words turns a filter as it was typed into what Matches takes. A pasted key may have its usual ending.
func (l *List) Words(filter string) []string {
	if l.keySuffix != "" {
		filter = strings.ReplaceAll(filter, l.keySuffix, "")
	}
	return strings.Fields(strings.ToLower(filter))
}

// A Filter picks among the Listed weights. The zero Filter picks all of them.
type Filter struct {
	Text  string // words that the name, the key or the variable's name must have
	Roles []Role
}

// Choose returns the positions in All of those that pass a filter, given a meta graph as for Listed.
func (l *List) Choose(metaGraph int, filter Filter) (chosen []int) {
	words := l.Words(filter.Text)
	first, end := l.Listed(metaGraph)
	for i := first; i < end; i++ {
		if w := &l.All[i]; (len(filter.Roles) == 0 || slices.Contains(filter.Roles, w.Role)) && Matches(words, w.Name, l.ShortKey(w), w.Variable) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// At returns the weights at some positions in All.
func (l *List) At(positions []int) []*Weight {
	found := make([]*Weight, len(positions))
	for i, position := range positions {
		found[i] = &l.All[position]
	}
	return found
}

// Find returns the position in All of the weight that a person means: by its key, whole or short, its name,
// its variable's name, the path of its object, or its node. The error suggests near ones.
func (l *List) Find(name string) (int, error) {
	bare := strings.TrimSuffix(name, ":0")
	for _, key := range []string{name, name + l.keySuffix, bare} {
		if i, found := l.Index(key); found {
			return i, nil
		}
	}
	object, isPath := l.follow(name)
	var found []int
	for i := range l.keyed {
		w := &l.All[i]
		if isNamed := w.Name == bare || w.Variable != "" && w.Variable == bare; isNamed && w.Role != SecondCopy || isPath && w.Object == object {
			found = append(found, i)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		keys := make([]string, len(found))
		for i, at := range found {
			keys[i] = l.ShortKey(&l.All[at])
		}
		return 0, fmt.Errorf("%q could mean %d tensors; name one by its key: %s", name, len(found), listed(keys))
	}
	var names []string
	for i := range l.All {
		w := &l.All[i]
		isOfMain := w.IsConstant && w.Node.MetaGraph == l.main
		if isOfMain && w.Key == bare {
			return i, nil
		}
		if !w.IsConstant || isOfMain && (l.InConstants || l.Store == nil) {
			names = append(names, l.ShortKey(w), w.Name, w.Variable)
		}
	}
	return 0, fmt.Errorf("no tensor is called %q%s", name, suggestion(strings.TrimSuffix(name, l.keySuffix), names))
}

// follow walks a dotted path from the root by any route. A name may itself hold dots.
func (l *List) follow(path string) (object int, ok bool) {
	for path != "" && l.Objects.Object(object) != nil {
		longest := -1
		for _, child := range l.Objects.Object(object).Children {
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
