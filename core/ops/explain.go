package ops

import (
	_ "embed"
	"strings"
	"sync"
)

// explanationsText has a line for each explanation: the ops that share it, a colon, and the sentence.
//
//go:embed explanations.txt
var explanationsText string

var explanations = sync.OnceValue(func() map[string]string {
	byOp := map[string]string{}
	for line := range strings.Lines(explanationsText) {
		names, sentence, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			byOp[name] = strings.TrimSpace(sentence)
		}
	}
	return byOp
})

// Explain says in one sentence what a common op does. It returns "" for the others.
func Explain(op string) string { return explanations()[op] }
