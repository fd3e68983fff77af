package diff

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
)

// nameTensors gives each tensor its name. A key is shortened, unless it would then read like another, as the TF2 key of "w"
// does beside a TF1 key "w". Where the two sides have different variables under one key, the key has to do.
func nameTensors(tensors []Tensor) {
	for i := range tensors {
		t := &tensors[i]
		if t.short = checkpoint.ShortKey(t.Key); t.short != t.Key && find(tensors[:i], t.short) != nil {
			t.short = t.Key
		}
		isKey := func(spec *Spec) bool { return spec == nil || spec.name == checkpoint.ShortKey(spec.key) }
		switch t.name = t.short; {
		case t.IsConstant:
		case !isKey(t.B) && (isKey(t.A) || t.A.name == t.B.name):
			t.name = t.B.name
		case !isKey(t.A) && isKey(t.B):
			t.name = t.A.name
		}
	}
}

func scopeOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

// lastNames returns the last count parts of a path, if it has so many.
func lastNames(path string, count int) (string, bool) {
	start := len(path)
	for range count {
		if start < 0 {
			return "", false
		}
		start = strings.LastIndexByte(path[:start], '/')
	}
	return path[start+1:], true
}

// commonEnding is the length of the longest ending of both names that starts after a separator,
// or at the start of one of them.
func commonEnding(a, b, separators string) int {
	startsPart := func(name string, length int) bool {
		return length == len(name) || strings.IndexByte(separators, name[len(name)-length-1]) >= 0
	}
	longest := 0
	for length := 1; length <= min(len(a), len(b)) && a[len(a)-length] == b[len(b)-length]; length++ {
		if startsPart(a, length) && startsPart(b, length) {
			longest = length
		}
	}
	return longest
}

// changedScopes leaves out the names that both paths end in.
func changedScopes(a, b string) (from, to string) {
	ending := commonEnding(a, b, "/")
	return strings.TrimSuffix(a[:len(a)-ending], "/"), strings.TrimSuffix(b[:len(b)-ending], "/")
}

// patterns spells a rename with a star for the part that stayed: "backbone/*" and "encoder/*".
func patterns(a, b string) (from, to string) {
	if short := checkpoint.ShortKey(a); short == checkpoint.ShortKey(b) {
		return "*" + a[len(short):], "*" + b[len(short):]
	}
	if ending := commonEnding(a, b, "/_"); ending > 0 {
		return a[:len(a)-ending] + "*", b[:len(b)-ending] + "*"
	}
	if scope := strings.LastIndexByte(a, '/'); scope >= 0 && strings.HasPrefix(b, a[:scope+1]) {
		return "*" + a[scope:], "*" + b[scope:]
	}
	return a, b
}

// slotPattern spells what a key of the optimizer's has in common with others of its kind.
func slotPattern(key string) string {
	if at := strings.Index(key, "/.OPTIMIZER_SLOT/"); at >= 0 {
		return "*" + key[at:]
	}
	slash := strings.LastIndexByte(key, '/')
	switch {
	case slash < 0:
		return key
	case strings.HasPrefix(key, metricsScope):
		return metricsScope + "*"
	case strings.Trim(key[slash+1:], "0123456789") == "":
		return key[:slash] + "/*"
	}
	return "*" + key[slash:]
}
