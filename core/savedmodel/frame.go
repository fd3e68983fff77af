package savedmodel

// A Frame is one Python call on the way to the op that became a node.
type Frame struct {
	File     string // on the author's machine
	Line     int
	Function string
	Code     string // the line's text; rarely stored
}
