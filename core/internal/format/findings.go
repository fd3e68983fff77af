package format

import (
	"context"

	"github.com/tfloupe/tfloupe/core/weights"
)

// A Code declares a kind of finding, as the table in package check does for those that all formats share.
type Code struct {
	Code     string
	Severity string // "error", "warning" or "info"
	Title    string // a few words: "A layer needs its author's code"
	Why      string // a sentence or two on why it matters
}

// A Finding is one thing that is wrong. There is one for each code and subject.
type Finding struct {
	Code, Subject   string // the code is among the format's Codes, or one that package check has
	Problem, Advice string // whole sentences
	Nodes           []weights.Node
	Evidence        []string
}

// A Check is one kind of fault that was looked for.
type Check struct {
	Name      string // "Custom layers"
	Extent    string // how much it covered: "12 layers"
	Codes     []string
	IsPartial bool // Extent is then the part that was looked at, as in "2 of 3 layers"
}

// An Outcome is what some checks found.
type Outcome struct {
	Findings []Finding
	Checks   []Check

	// For a Target: the verdict, without a full stop, and whole sentences on what it rests on.
	// An error that is not the target's own overrules it.
	// For a format's own Check, only Detail counts: sentences on the releases that load the file.
	Headline, Detail string
}

// A Target is something other than a TensorFlow release that a model is meant for.
type Target struct {
	ID    string // as in "tfloupe check --target"
	Title string // "Keras 3"
	Check func(context.Context) (Outcome, error)
}
