package ops

import (
	"fmt"
	"strconv"
	"strings"
)

// A Release is a minor release of TensorFlow, such as 2.8. Releases compare with < and ==,
// and the zero Release is none.
type Release int

const minorsPerMajor = 1000

func release(major, minor int) Release { return Release(major*minorsPerMajor + minor) }

// embedded is the releases in the table, by their index there.
var embedded = table.Releases()

// Releases lists the releases whose ops are known, oldest first.
func Releases() []Release {
	releases := make([]Release, len(embedded))
	for i := range embedded {
		releases[i] = embeddedRelease(i)
	}
	return releases
}

func embeddedRelease(index int) Release { return release(embedded[index].Major, embedded[index].Minor) }

// ParseRelease reads a release from 1.14 on, written like "2.8", "2.8.1" or "v2.8.0-rc1".
// Its ops need not be known: see Nearest.
func ParseRelease(text string) (Release, error) {
	majorText, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "v"), ".")
	minorText, _, _ := strings.Cut(rest, ".")
	major, majorErr := strconv.ParseUint(majorText, 10, 8)
	minor, minorErr := strconv.ParseUint(minorText, 10, 8)
	r := release(int(major), int(minor))
	switch {
	case majorErr != nil || minorErr != nil:
		return 0, fmt.Errorf("%q is not a TensorFlow release; write one like 2.8", text)
	case r < embeddedRelease(0):
		return 0, fmt.Errorf("TensorFlow %v is too old; the oldest release whose ops are known is %v", r, embeddedRelease(0))
	case major == 1 && minor > 15:
		return 0, fmt.Errorf("there is no TensorFlow %v; 2.0 came after 1.15", r)
	}
	return r, nil
}

// String is the release as people write it, such as "2.8", or "" for the zero Release.
func (r Release) String() string {
	if r == 0 {
		return ""
	}
	return strconv.Itoa(int(r/minorsPerMajor)) + "." + strconv.Itoa(int(r%minorsPerMajor))
}

// MarshalText writes the release as String does.
func (r Release) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads the release as ParseRelease does, and empty text as the zero Release.
func (r *Release) UnmarshalText(text []byte) (err error) {
	if *r = 0; len(text) > 0 {
		*r, err = ParseRelease(string(text))
	}
	return err
}

// Nearest is the newest of Releases that is not newer than r, or zero if there is none.
func (r Release) Nearest() Release {
	if index := r.nearestIndex(); index >= 0 {
		return embeddedRelease(index)
	}
	return 0
}

func (r Release) nearestIndex() int {
	index := len(embedded) - 1
	for index >= 0 && embeddedRelease(index) > r {
		index--
	}
	return index
}
