package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/keras"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// KindFinding is a finding of the Health tab. Name is its subject, and In its code, which for a
// finding about a target is followed by a space and the target.
const KindFinding Kind = "finding"

func findingRef(f *check.Finding, report *check.Report) Ref {
	ref := Ref{KindFinding, f.Subject, string(f.Code)}
	if f.IsOfTarget {
		ref.In += " " + string(report.OtherTarget)
	} else if strings.HasSuffix(ref.In, "-in-target") && report.Target != 0 {
		ref.In += " " + report.Target.String()
	}
	return ref
}

// IsAboutTarget reports whether the Ref names a finding that holds for one target only.
func (r Ref) IsAboutTarget() bool { return r.Kind == KindFinding && strings.Contains(r.In, " ") }

func indexOfFinding(report *check.Report, ref Ref) int {
	for i := 0; ref.Kind == KindFinding && i < len(report.Findings); i++ {
		if f := &report.Findings[i]; f.Subject == ref.Name && findingRef(f, report) == ref {
			return i
		}
	}
	return -1
}

// A Place is something that a finding leads to.
type Place struct {
	Ref  Ref
	Meta int // the meta graph that it is in; -1 for any
}

// A FindingRow is a finding in a list.
type FindingRow struct {
	Ref      Ref
	Name     string // that people know its subject by
	Code     check.Code
	Severity check.Severity
	Message  string
	Count    int          // of its places
	First    Place        // zero if it leads nowhere
	Position tensor.Shape // of a tensor's first value that is not finite
	Op       string       // if its places are the nodes of one op
}

func (s *Scope) findingRow(report *check.Report, index int) FindingRow {
	f := &report.Findings[index]
	row := FindingRow{Ref: findingRef(f, report), Name: f.Title(), Code: f.Code, Severity: f.Severity, Message: f.Message, Count: f.Count, Position: f.Position}
	if places := s.placesOf(f); len(places) > 0 {
		row.First = places[0]
	}
	switch f.Code {
	case check.UnknownOp, check.PythonCallback, check.OpMissingInTarget:
		row.Op = f.Subject
	}
	return row
}

func (s *Scope) placesOf(f *check.Finding) (places []Place) {
	switch f.Code {
	case check.DuplicateTensors:
		for _, key := range f.Places {
			places = append(places, Place{KeyRef(key), -1})
		}
	case check.VariableMismatch, check.Truncated, check.SliceGap, check.Checksum, check.NonFinite, check.Damaged:
		if s.Weights().Key(f.Subject) != nil {
			places = append(places, Place{KeyRef(f.Subject), -1})
		}
	case check.OutputOrder:
		for index, meta := range s.Model.MetaGraphs {
			if meta.Signature(f.Subject) != nil {
				places = append(places, Place{SignatureRef(f.Subject), index})
			}
		}
	case check.LambdaLayer:
		layers, _ := s.Model.KerasLayers() // damage is a finding of its own
		if i := slices.IndexFunc(layers, func(layer keras.Layer) bool { return layer.Name == f.Subject }); i >= 0 {
			places = append(places, Place{ObjectRef(layers[i].Object), -1})
		}
	}
	for _, site := range f.Sites {
		places = append(places, Place{NodeRef(site.Function, site.Node), site.MetaGraph})
	}
	return places
}

// A FindingDetails is all that is known of a finding.
type FindingDetails struct {
	FindingRow
	Found          bool // the rest is zero if the report has no such finding, or not yet
	Advice         string
	Runs, Evidence []string
	Places         []Place
	Releases       []ReleaseSpan // newest first, for an op or attribute that the target lacks
}

// A ReleaseSpan is a run of known releases that all have an op or attribute, or all lack it.
type ReleaseSpan struct {
	First, Last ops.Release
	Has         bool
}

// FindingParams chooses a finding.
type FindingParams struct {
	HealthParams
	Ref Ref
}

// Finding describes the selected finding.
var Finding = Define("finding", func(ctx context.Context, s *Scope, params FindingParams) (FindingDetails, error) {
	report, index, err := s.findFinding(ctx, params.Ref, params.HealthParams)
	if err != nil || index < 0 {
		return FindingDetails{}, err
	}
	f := &report.Findings[index]
	details := FindingDetails{s.findingRow(report, index), true, f.Advice, f.Runs, f.Evidence, s.placesOf(f), nil}
	switch f.Code {
	case check.OpMissingInTarget:
		details.Releases = releaseSpans(f.Subject, "")
	case check.AttrMissingInTarget:
		op, attr, _ := strings.Cut(f.Subject, ".")
		details.Releases = releaseSpans(op, attr)
	}
	return details, nil
})

// findFinding looks in the report for the target that the Ref names, or else for the given one.
func (s *Scope) findFinding(ctx context.Context, ref Ref, params HealthParams) (report *check.Report, index int, err error) {
	if _, named, found := strings.Cut(ref.In, " "); found {
		params.Target = check.Target(named)
	}
	if report, err = s.health(ctx, params); err != nil {
		return nil, -1, err
	}
	return report, indexOfFinding(report, ref), nil
}

func releaseSpans(op, attr string) (spans []ReleaseSpan) {
	for _, release := range slices.Backward(ops.Releases()) {
		def := release.Lookup(op)
		has := def != nil && (attr == "" || def.Attr(attr) != nil)
		if last := len(spans) - 1; last >= 0 && spans[last].Has == has {
			spans[last].First = release
		} else {
			spans = append(spans, ReleaseSpan{release, release, has})
		}
	}
	return spans
}

// findingOf is nil if the model has no such finding.
func (s *Scope) findingOf(ctx context.Context, ref Ref) *check.Finding {
	report, index := s.lastReport().Load(), -1
	if report != nil {
		index = indexOfFinding(report, ref)
	}
	if index < 0 {
		done, _, _ := s.Sweep().Progress()
		if report, index, _ = s.findFinding(ctx, ref, HealthParams{Sweep: done}); index < 0 {
			return nil
		}
	}
	return &report.Findings[index]
}

// hasKnownPlaces reports whether firstPlace has looked at all places of a finding.
func (s *Scope) hasKnownPlaces(ctx context.Context, ref Ref) bool {
	f := s.findingOf(ctx, ref)
	return f != nil && (f.Count <= 1 && len(s.placesOf(f)) == 1 || f.Count == len(f.Sites) && len(s.Model.MetaGraphs) == 1)
}

// firstPlace is what a finding is linked through: of its places in the chosen meta graph, the first
// that a signature runs, or else the first. It may be nothing.
func (s *Scope) firstPlace(ctx context.Context, finding Ref) (first Ref) {
	f := s.findingOf(ctx, finding)
	if f == nil {
		return first
	}
	for _, place := range s.placesOf(f) {
		if place.Meta >= 0 && s.Model.MetaGraphs[place.Meta] != s.Meta {
			continue
		}
		isRun := func(signature *savedmodel.Signature) bool { return s.runs(ctx, signature, place.Ref) }
		if place.Ref.Kind == KindNode && slices.ContainsFunc(s.Meta.PublicSignatures(), isRun) {
			return place.Ref
		}
		first = cmp.Or(first, place.Ref)
	}
	return first
}

// obstacles groups the findings that may stop a program from loading or calling the model.
func (s *Scope) obstacles(report *check.Report) (groups []FindingGroup) {
	const maxGroups = 3
	for i := range report.Findings {
		f, last := &report.Findings[i], len(groups)-1
		switch {
		case f.Code == check.UnsafeOp || f.Severity != check.Error && f.Code != check.UnknownOp && f.Code != check.NeedsGPU:
		case last >= 0 && groups[last].First.Code == f.Code:
			groups[last].Count++
		case len(groups) < maxGroups:
			groups = append(groups, FindingGroup{s.findingRow(report, i), 1})
		}
	}
	return groups
}
