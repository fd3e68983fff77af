package ops

import (
	"strings"
	"sync"
)

var explained struct {
	sync.Mutex
	byOp map[string]string
	load func() string
}

// LoadExplanationsWith sets where a program that is built with the tag "page" gets explanations.txt from.
// The function gives "" if that cannot be had. It is for this module only.
func LoadExplanationsWith(load func() string) {
	explained.Lock()
	defer explained.Unlock()
	explained.load = load
}

// explanations reads explanations.txt, and tries again until that has worked. Each line
// has the ops that share an explanation, a colon, and the sentence.
func explanations() map[string]string {
	explained.Lock()
	defer explained.Unlock()
	if len(explained.byOp) == 0 {
		text := explanationsText
		if explained.byOp = map[string]string{}; text == "" && explained.load != nil {
			text = explained.load()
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
