package check

import (
	"slices"
	"strings"
)

// A filePath is one value that a string tensor can have, as far as that can be told without running anything.
type filePath struct {
	origin origin
	text   string // an asset's file name; else the value, with gap for each part that is not known
}

type origin int

const (
	constant  origin = iota // all of it is in the graph
	computed                // some of it is known only when the graph runs
	asset                   // the loader feeds it for a declared asset
	saverFile               // starts with the checkpoint prefix that the saver is fed
	fed                     // starts with the value of a placeholder
)

const (
	gap         = "…"
	shardSuffix = "-?????-of-?????"

	// Past these limits a tensor's value counts as computed, which hides nothing.
	maxPaths   = 16
	maxPathLen = 1024
)

var unknown = []filePath{{computed, gap}}

func constantPath(text string) filePath {
	if len(text) > maxPathLen {
		return filePath{computed, text[:maxPathLen] + gap}
	}
	return filePath{constant, text}
}

// union leaves both lists as they are.
func union(paths, more []filePath) []filePath {
	paths = slices.Clip(paths)
	for _, p := range more {
		if len(paths) >= maxPaths && !slices.Contains(paths, p) {
			p = unknown[0]
		}
		if !slices.Contains(paths, p) {
			paths = append(paths, p)
		}
	}
	return paths
}

// join gives every way to put one of the heads before one of the tails.
func join(heads []filePath, separator string, tails []filePath) (joined []filePath) {
	for _, head := range heads {
		for _, tail := range tails {
			joined = union(joined, []filePath{head.then(separator, tail)})
		}
	}
	return joined
}

func (p filePath) then(separator string, tail filePath) filePath {
	whole := constantPath(p.spelled() + separator + tail.spelled())
	// A saver only adds to the name of its prefix; anything else could lead elsewhere.
	if whole.origin == constant && tail.origin == constant && p.origin != asset && (p.origin == constant || !climbs(whole.text)) {
		whole.origin = p.origin
	} else {
		whole.origin = computed
	}
	return whole
}

func (p filePath) spelled() string {
	if p.origin == asset {
		return "assets/" + p.text
	}
	return p.text
}

// String describes the path in a sentence.
func (p filePath) String() string {
	switch {
	case p.origin == asset:
		return "the asset " + quote(p.text)
	case p.origin == saverFile:
		return "the model's checkpoint"
	case p.origin == fed:
		return "a path that the caller gives"
	case p.text == gap:
		return "a path that the graph computes"
	}
	return quote(p.text)
}

func climbs(name string) bool {
	return slices.Contains(strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' }), "..")
}

// isOutside reports whether a path leaves the folder that it is relative to, on any system.
func isOutside(name string) bool {
	hasDrive := len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
	return hasDrive || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) || strings.Contains(name, "://") || climbs(name)
}
