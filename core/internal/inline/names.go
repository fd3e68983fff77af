package inline

import (
	"strconv"
	"strings"
)

// Names hands out names that differ from each other.
type Names map[string]int

// Take returns the name if it is still free, and otherwise the name with a number.
func (n Names) Take(name string) string {
	unique, number := name, n[name]
	if number > 0 {
		for ; n[unique] > 0; number++ {
			unique = name + "_" + strconv.Itoa(number)
		}
		n[name] = number
	}
	n[unique] = 1
	return unique
}

// withoutNumber cuts off an ending such as "_12".
func withoutNumber(name string) string {
	if stem := strings.TrimRight(name, "0123456789"); len(stem) < len(name) {
		if stem, found := strings.CutSuffix(stem, "_"); found {
			return stem
		}
	}
	return name
}

// plainName is a function's name without what TensorFlow puts around it: "__inference_call_12" gives "call".
func plainName(function string) string {
	function = function[strings.LastIndexByte(function, '@')+1:] // what stands before it is the place of a module
	if inner, found := strings.CutPrefix(function, "__inference_"); found {
		function = withoutNumber(inner)
	}
	if trimmed := strings.Trim(function, "_"); trimmed != "" {
		return trimmed
	}
	return "function"
}

// Scopes gives each frame the prefix, empty or ending in a slash, for the names of its nodes. That is
// the scope of its call. A call whose own name says nothing adds the name of its function, but only
// if its nodes would otherwise mix with those of another call.
func (g *Graph) Scopes() map[*Frame]string {
	type place struct {
		parent *Frame
		scope  string
	}
	placeOf := func(frame *Frame) place {
		name := frame.Caller().Name
		scope := name[:strings.LastIndexByte(name, '/')+1]
		if !frame.Body.Graph().IsInFile(frame.Caller()) {
			scope = ""
		} else if own := withoutNumber(name[len(scope):]); !IsCall(own) && own != "XlaCallModule" {
			scope = name + "/"
		}
		return place{frame.Parent, scope}
	}
	crowd := map[place]int{}
	for _, frame := range g.Frames[1:] {
		crowd[placeOf(frame)]++
	}
	scopes, taken := make(map[*Frame]string, len(g.Frames)), Names{}
	for _, frame := range g.Frames[1:] {
		at := placeOf(frame)
		if scopes[frame] = scopes[frame.Parent] + at.scope; crowd[at] > 1 {
			scopes[frame] = taken.Take(scopes[frame]+plainName(frame.Body.FunctionName())) + "/"
		}
	}
	return scopes
}
