package check

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A Verdict sums up a Report in words.
type Verdict struct {
	Headline string `json:"headline"`           // without a full stop
	Detail   string `json:"detail"`             // whole sentences
	Releases string `json:"releases,omitempty"` // whole sentences on the releases that suit the graph
}

const judgedBy = "Judged from ops and attributes, not from kernels, plug-ins or Python code; the model is never run."

func (c *Checker) verdict(r *Report, w *swept) Verdict {
	errors, warnings := r.Count(Error), r.Count(Warning)
	v := Verdict{Releases: c.describeReleases(r.Oldest, errors > len(r.obstacles()))}
	if errors == 0 {
		v.Releases += c.ofFormat.Detail
	}
	var counts []string
	if errors > 0 {
		counts = append(counts, plain.Count(errors, "error"))
	}
	if warnings > 0 {
		counts = append(counts, plain.Count(warnings, "warning"))
	}
	soFar := ""
	if !r.Complete {
		soFar = " so far"
	}
	found := "Found " + series(counts) + soFar + "."
	switch obstacles := r.obstacles(); {
	case len(obstacles) > 0 && r.Target == 0:
		v.Headline, v.Detail = "No known release of TensorFlow accepts it", found+" "+judgedBy
	case len(obstacles) > 0:
		v.Headline, v.Detail = describeObstacles(r.Target, obstacles)
		if writer := c.model.Main().TensorFlowVersion; isBetween(writer, r.Target.Nearest(), r.Target) {
			v.Detail += " But " + plain.Text(writer) + " wrote it, so " + r.Target.String() + " probably has all but its custom ops."
		}
	case errors > 0 && r.Findings[0].Code == Checksum && w.isMixed():
		v.Headline = "The index and the data seem to come from different saves"
		v.Detail = "Nearly every checksum fails, which damage to a file would rarely cause. " + found
	case errors > 0:
		v.Headline, v.Detail = r.Findings[0].Code.Title(), found
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return slices.Contains(loaderCodes, f.Code) }):
		v.Headline, v.Detail = "Should load in TensorFlow "+r.Target.String()+", but not with tf.saved_model.load", found+" "+judgedBy
	case r.Target != 0 && len(c.fits) > 0:
		v.Headline, v.Detail = "Should load in TensorFlow "+r.Target.String(), judgedBy
		if nearest := r.Target.Nearest(); nearest != r.Target {
			v.Detail = "The ops of " + r.Target.String() + " are not known, so " + nearest.String() + " stands in for it. " + v.Detail
		}
		if !c.compiled.isKnownTo(r.Target) {
			v.Headline += ", but may not run there"
			v.Detail += " Whether that release has all that its StableHLO modules use is not known."
		}
		if warnings > 0 {
			v.Detail = found + " " + v.Detail
		}
	case warnings > 0:
		v.Headline, v.Detail = r.Findings[0].Code.Title(), "Found no errors and "+series(counts)+soFar+"."
	default:
		v.Headline, v.Detail = "No faults found"+soFar, "That covers only the checks that are listed, and is no proof that the model is safe."
		if c.compiled.unread > 0 {
			v.Headline += " outside its compiled code"
		}
	}
	v.Detail += c.describeUnseen()
	if r.Target != 0 && len(c.fits) == 0 {
		v.Releases = "There is no graph to compare with TensorFlow " + r.Target.String() + "."
	}
	return v
}

// isBetween reports whether a version is after one release, but not after another.
func isBetween(version string, after, last ops.Release) bool {
	release, err := ops.ParseRelease(version)
	return err == nil && after < release && release <= last
}

var targetCodes = []Code{OpMissingInTarget, AttrMissingInTarget, AttrRefusedInTarget, VersionRefusedInTarget}

// obstacles returns the errors that the target is the cause of.
func (r *Report) obstacles() (obstacles []Finding) {
	for _, finding := range r.Findings {
		if finding.Severity == Error && slices.Contains(targetCodes, finding.Code) {
			obstacles = append(obstacles, finding)
		}
	}
	return obstacles
}

func describeObstacles(target ops.Release, obstacles []Finding) (headline, detail string) {
	counts, custom := map[Code]int{}, 0
	for _, finding := range obstacles {
		counts[finding.Code]++
		if finding.Code == OpMissingInTarget && ops.Lookup(finding.Subject) == nil {
			custom++
		}
	}
	if !slices.ContainsFunc(obstacles, func(f Finding) bool { return !isOfModule(f) }) {
		return "Will not run in TensorFlow " + target.String(), "It loads, but that release refuses its compiled code at the first call."
	}
	headline = "Will not load in TensorFlow " + target.String()
	if custom == len(obstacles) {
		headline += " without its custom ops"
	} else if target.Nearest() != target {
		headline = "May not load in TensorFlow " + target.String()
	}
	var lacking []string
	if n := counts[OpMissingInTarget]; n > 0 {
		lacking = append(lacking, plain.Count(n, "op"))
	}
	if n := counts[AttrMissingInTarget] + counts[AttrRefusedInTarget]; n > 0 {
		lacking = append(lacking, plain.Count(n, "attribute"))
	}
	if len(lacking) == 0 {
		return headline, "The graph's version numbers rule that release out."
	}
	return headline, "It uses " + series(lacking) + " that " + target.Nearest().String() + " does not accept. " + judgedBy
}

// describeReleases promises no load for a model that is broken in every release.
func (c *Checker) describeReleases(oldest ops.Release, isBroken bool) string {
	if len(c.fits) == 0 {
		return ""
	}
	var sentences []string
	switch oldest {
	case 0:
		sentences = append(sentences, "No known release has all its ops and attributes.")
	case c.fits[0].Release:
		sentences = append(sentences, "Even "+oldest.String()+", the oldest release known, has all its ops and attributes.")
	default:
		sentences = append(sentences, "The oldest known release with all its ops and attributes is "+oldest.String()+".")
		if writer, err := ops.ParseRelease(c.model.Main().TensorFlowVersion); err == nil && writer < oldest && writer.Nearest() != writer {
			sentences = append(sentences, "The ops of "+writer.String()+", which wrote it, are not known.")
		}
	}
	if later := c.compiled.laterOps; len(later) > 0 {
		sentences[0] += " Its StableHLO modules use " + plain.Text(series(later)) + ", which " + probedRelease + " lacks."
	} else if c.compiled.count > 0 && oldest != 0 {
		sentences[0] += " The ops inside an XlaCallModule are known only for " + probedRelease + "."
	}
	loads := func(fit Fit) bool { return fit.Errors == 0 }
	first := slices.IndexFunc(c.fits, loads)
	if first < 0 || isBroken {
		return sentences[0]
	}
	if c.fits[first].Release != oldest {
		sentences = append(sentences, "It should load from "+c.fits[first].Release.String()+" on, with some attributes ignored.")
	}
	if end := slices.IndexFunc(c.fits[first:], func(fit Fit) bool { return !loads(fit) }); end >= 0 {
		sentences = append(sentences, "It no longer loads in "+c.fits[first+end].Release.String()+".")
	}
	return strings.Join(sentences, " ")
}
