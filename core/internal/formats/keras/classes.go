package keras

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// classTable was made by trying each class of each target with every argument that some release writes.
//
//go:embed classes.txt
var classTable string

// The rows of the table that list functions.
const (
	activationsRow = "(activations)"
	lossesRow      = "(losses)"
	metricsRow     = "(metrics)"
	functionsRow   = "(functions)" // any that some release has
)

// classRows has the words of each row, under its name. A word that starts with "2:" or "3:" holds for that release only.
var classRows = sync.OnceValue(func() map[string][]string {
	rows := map[string][]string{}
	for line := range strings.Lines(classTable) {
		if words := strings.Fields(line); words[0] != "#" {
			rows[words[0]] = words[1:]
		}
	}
	return rows
})

// A release is "2:" for tf.keras 2.15, or "3:" for Keras 3.15.
type release string

const (
	keras2 release = "2:"
	keras3 release = "3:"
)

func (r release) row(class string) (words []string, exists bool) {
	if words, exists = classRows()[class]; exists {
		return words, true
	}
	words, exists = classRows()[string(r)+class]
	return words, exists
}

func (r release) has(class string) bool {
	_, exists := r.row(class)
	return exists
}

// takes reports whether a class takes an argument, or whether a row of functions has a name.
func (r release) takes(class, word string) bool {
	words, _ := r.row(class)
	return slices.ContainsFunc(words, func(listed string) bool {
		listed = strings.TrimPrefix(listed, string(r))
		return listed == word || listed == "*"
	})
}

func isStockFunction(name string) bool {
	return keras2.takes(functionsRow, name) || keras3.takes(functionsRow, name)
}
