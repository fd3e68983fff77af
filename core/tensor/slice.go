package tensor

import (
	"fmt"
	"strconv"
	"strings"
)

// A Slice chooses elements along each axis of a tensor.
type Slice []Range

// A Range is Count indices from Start on, Step apart.
type Range struct {
	Start, Count, Step int64
	Single             bool // one index, whose axis the result does not have
}

// At is the range's i-th index.
func (r Range) At(i int64) int64 { return r.Start + i*r.Step }

// Whole is the slice that takes everything.
func Whole(shape Shape) Slice {
	slice := make(Slice, len(shape))
	for axis, size := range shape {
		slice[axis] = Range{Count: size, Step: 1}
	}
	return slice
}

// ParseSlice reads NumPy's notation, such as "0:2, :", "[3, ..., ::2]" or "-1".
// Axes that it leaves out are taken whole.
func ParseSlice(text string, shape Shape) (Slice, error) {
	text = strings.TrimSpace(text)
	if inner, found := strings.CutPrefix(text, "["); found {
		text = strings.TrimSuffix(inner, "]")
	}
	slice := Whole(shape)
	if text = strings.TrimSuffix(strings.TrimSpace(text), ","); text == "" {
		return slice, nil
	}
	terms := strings.Split(text, ",")
	ellipses := strings.Count(text, "...")
	if named := len(terms) - ellipses; ellipses > 1 {
		return nil, fmt.Errorf("the slice %q has more than one \"...\"", text)
	} else if named > len(shape) {
		return nil, fmt.Errorf("the slice %q has more axes than the shape %s", text, shape)
	}
	axis := 0
	for _, term := range terms {
		if term = strings.TrimSpace(term); term == "..." {
			axis += len(shape) - len(terms) + 1
			continue
		}
		if axis == len(shape) {
			return nil, malformed(term)
		}
		var err error
		if slice[axis], err = parseRange(term, axis, shape[axis]); err != nil {
			return nil, err
		}
		axis++
	}
	return slice, nil
}

func malformed(term string) error {
	return fmt.Errorf("%q is neither an index such as 3 nor a range such as 0:2 or ::2", term)
}

func parseRange(term string, axis int, size int64) (Range, error) {
	var bounds [3]*int64
	fields := strings.Split(term, ":")
	if term == "" || len(fields) > len(bounds) {
		return Range{}, malformed(term)
	}
	for i, field := range fields {
		if field = strings.TrimSpace(field); field != "" {
			number, err := strconv.ParseInt(field, 10, 64)
			if err != nil {
				return Range{}, malformed(term)
			}
			bounds[i] = &number
		}
	}
	if len(fields) == 1 {
		if index := *bounds[0]; index < -size || index >= size {
			return Range{}, fmt.Errorf("index %d is outside axis %d, whose size is %d", index, axis, size)
		}
		return Range{Start: clampBound(bounds[0], 0, 0, size, size), Count: 1, Step: 1, Single: true}, nil
	}
	step := int64(1)
	if bounds[2] != nil {
		step = *bounds[2]
	}
	if step == 0 {
		return Range{}, fmt.Errorf("the range %q has a step of zero", term)
	}
	start, stop := clampBound(bounds[0], 0, 0, size, size), clampBound(bounds[1], size, 0, size, size)
	if step < 0 {
		start, stop = clampBound(bounds[0], size-1, -1, size-1, size), clampBound(bounds[1], -1, -1, size-1, size)
	}
	switch {
	case step > 0 && stop > start:
		return Range{Start: start, Count: (stop-start-1)/step + 1, Step: step}, nil
	case step < 0 && stop < start:
		return Range{Start: start, Count: (stop-start+1)/step + 1, Step: step}, nil
	}
	return Range{Step: 1}, nil
}

// clampBound resolves one end of a range as Python does: a negative one counts from the end.
func clampBound(bound *int64, absent, lowest, highest, size int64) int64 {
	switch {
	case bound == nil:
		return absent
	case *bound < 0:
		return max(*bound+size, lowest)
	}
	return min(*bound, highest)
}

// Shape is the shape of what the slice takes.
func (s Slice) Shape() Shape {
	shape := Shape{}
	for _, r := range s {
		if !r.Single {
			shape = append(shape, r.Count)
		}
	}
	return shape
}

// Format spells the slice of a tensor of the given shape as ParseSlice reads it.
func (s Slice) Format(shape Shape) string {
	terms := make([]string, len(s))
	for axis, r := range s {
		terms[axis] = r.format(shape[axis])
	}
	return "[" + strings.Join(terms, ", ") + "]"
}

func (r Range) format(size int64) string {
	start, stop := strconv.FormatInt(r.Start, 10), r.At(r.Count-1)+max(-1, min(r.Step, 1))
	switch {
	case r.Single:
		return start
	case r.Step == 1 && r.Count == size:
		return ":"
	case r.Step == 1:
		return start + ":" + strconv.FormatInt(stop, 10)
	case stop < 0:
		return start + "::" + strconv.FormatInt(r.Step, 10)
	}
	return start + ":" + strconv.FormatInt(stop, 10) + ":" + strconv.FormatInt(r.Step, 10)
}

// Index turns a position in what the slice takes into an index on each axis of the whole tensor.
func (s Slice) Index(position int64) []int64 {
	index := make([]int64, len(s))
	for axis := len(s) - 1; axis >= 0; axis-- {
		count := max(s[axis].Count, 1)
		index[axis], position = s[axis].At(position%count), position/count
	}
	return index
}
