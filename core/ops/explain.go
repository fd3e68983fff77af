package ops

import (
	"strings"
	"sync"
	"sync/atomic"
)

var explained struct {
	sync.Mutex
	byOp map[string]string
	load atomic.Pointer[func() string]
}

// LoadExplanationsWith sets where a program that is built with the tag "page" gets explanations.txt from.
// The function gives "" if that cannot be had. It is for this module only.
func LoadExplanationsWith(load func() string) {
	explained.load.Store(&load) // without the lock: a load may hold that, and the page's event handlers must not wait
}

// explanations reads explanations.txt, and tries again until that has worked. Each line
// has the ops that share an explanation, a colon, and the sentence.
func explanations() map[string]string {
	explained.Lock()
	defer explained.Unlock()
	if len(explained.byOp) == 0 {
		text, load := explanationsText, explained.load.Load()
		if explained.byOp = map[string]string{}; text == "" && load != nil && *load != nil {
			text = (*load)()
		}
		for line := range strings.Lines(text) {
			names, sentence, _ := strings.Cut(line, ":")
			for name := range strings.FieldsSeq(names) {
				explained.byOp[name] = strings.TrimSpace(sentence)
			}
		}
	}
	return explained.byOp
}

// Explain says in one sentence what a common op does. It returns "" for the others.
func Explain(op string) string { return explanations()[op] }
