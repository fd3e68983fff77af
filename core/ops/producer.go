package ops

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/ops/internal/registry"
)

// otherReleases gives the producer numbers of releases that are not in the table. Those from 1.15
// on are from TensorFlow's documentation, except that of 2.20, which is unconfirmed. The older
// ones are from files that those releases wrote.
var otherReleases = []registry.Release{
	{Major: 1, Minor: 0, Producer: 21},
	{Major: 1, Minor: 1, Producer: 23},
	{Major: 1, Minor: 2, Producer: 24},
	{Major: 1, Minor: 5, Producer: 26},
	{Major: 1, Minor: 12, Producer: 27},
	{Major: 1, Minor: 15, Producer: 134},
	{Major: 2, Minor: 0, Producer: 119},
	{Major: 2, Minor: 1, Producer: 175},
	{Major: 2, Minor: 2, Producer: 175},
	{Major: 2, Minor: 3, Producer: 440},
	{Major: 2, Minor: 5, Producer: 716},
	{Major: 2, Minor: 20, Producer: 2288},
	{Major: 2, Minor: 21, Producer: 2474},
}

// Producer is the number that the release writes to a GraphDef's versions.producer, and compares
// with its min_consumer. If r's own is not known, it is that of r.Nearest(), or else 0.
func (r Release) Producer() int {
	for _, other := range otherReleases {
		if release(other.Major, other.Minor) == r {
			return other.Producer
		}
	}
	if index := r.nearestIndex(); index >= 0 {
		return embedded[index].Producer
	}
	return 0
}

// ForProducer estimates which release wrote a graph with this versions.producer. A development
// build counts as the release that it led to, and a number that several releases share as the
// oldest of them. The result is zero for a number outside the known range, 0 included.
func ForProducer(producer int) Release {
	if producer < otherReleases[0].Producer {
		return 0
	}
	var best registry.Release
	for _, known := range slices.Concat(embedded, otherReleases) {
		if known.Producer >= producer && (best.Producer == 0 || known.Producer < best.Producer) {
			best = known
		}
	}
	return release(best.Major, best.Minor)
}
