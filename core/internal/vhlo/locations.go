package vhlo

import "strings"

// The codes of MLIR's locations.
const (
	callLocation  = 10
	lineLocation  = 11
	nameLocation  = 14
	rangeLocation = 22
)

// openLocation gives the code 0 for an entry that is none.
func (r *reader) openLocation(c *cursor, index uint64) (code uint64, rest *cursor) {
	if !c.has(index, len(r.attrs)) || r.attrs[index].dialect != "builtin" {
		return 0, nil
	}
	rest = &cursor{r.attrs[index].data, c.err}
	return rest.uint(), rest
}

// location is the name in a location, if it has one. A name that ends in a colon only says what kind of op it is.
func (r *reader) location(c *cursor, index uint64) string {
	for range MaxDepth {
		code, stored := r.openLocation(c, index)
		if code != nameLocation {
			break
		}
		if name := r.attr(stored).Text; !strings.HasSuffix(name, ":") {
			return name
		}
		index = stored.uint()
	}
	return ""
}

// source is the innermost frame of the stack below a location's name.
func (r *reader) source(c *cursor, index uint64) Source {
	for range MaxDepth {
		switch code, stored := r.openLocation(c, index); code {
		case nameLocation:
			stored.uint()
			index = stored.uint()
		case callLocation:
			index = stored.uint()
		case lineLocation, rangeLocation:
			source := Source{File: r.attr(stored).Text, entry: index}
			if code == lineLocation || stored.uint() > 0 {
				source.Line = stored.uint()
			}
			return source
		default:
			return Source{}
		}
	}
	return Source{}
}
