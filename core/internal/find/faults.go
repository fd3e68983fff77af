package find

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/plain"
)

// explain words the fault that ended an opening for the user.
func explain(source *format.Source, err error) error {
	problem, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	for _, earlier := range source.Problems {
		// An archive that ends early is the cause of whatever is short or missing in it.
		if inside := strings.HasPrefix(problem.File+"/", earlier.File+"/"); inside && earlier.Kind != fault.Misnamed && earlier.Kind != fault.Missing {
			return earlier
		}
	}
	if problem.File == "." {
		named := *problem
		if named.File = "This folder"; source.Loose {
			named.File = "This selection"
		}
		return &named
	}
	return err
}

func ambiguous(folder string, found candidates) *fault.Error {
	problem := "holds several archives"
	if slices.ContainsFunc(found.defaults, func(name string) bool { return !isArchiveName(name) }) {
		problem = "holds several models"
	}
	return &fault.Error{
		Kind: fault.Ambiguous, File: folder, Problem: problem,
		Advice: "Open one of them: " + listPaths(slices.Concat(found.defaults, found.others)) + ".", Choices: format.SortedPaths(found.all),
	}
}

// withChoices adds the other models to the fault of the default one.
func withChoices(err error, others []string) error {
	problem, ok := errors.AsType[*fault.Error](err)
	if !ok || problem.Choices != nil || len(others) == 0 {
		return err
	}
	amended := *problem
	amended.Choices = others
	amended.Detail = strings.TrimSpace(amended.Detail + " Other models beside it: " + listPaths(others) + ".")
	return &amended
}

// listPaths names the first few paths for a message.
func listPaths(paths []string) string {
	const longest = 12
	if paths = format.SortedPaths(paths); len(paths) <= longest {
		return strings.Join(paths, ", ")
	}
	return strings.Join(paths[:longest], ", ") + " and " + strconv.Itoa(len(paths)-longest) + " more"
}

// explainNone blames the file that the user most likely took for the model.
func (s *search) explainNone() error {
	suspects := slices.Clone(s.suspects)
	for _, name := range s.unnamed {
		suspects = append(suspects, format.Suspect{Path: name})
	}
	culprit, weight := s.unreadable, 0
	for i, suspect := range suspects[:min(len(suspects), maxPeeks)] {
		if err := s.meter.Add(1); err != nil {
			return err
		}
		if w, problem := s.blame(suspect, i < len(s.suspects)); w > weight {
			culprit, weight = problem, w
		}
	}
	if culprit != nil {
		return culprit
	}
	none := &fault.Error{
		Kind: fault.Missing, File: s.root, Problem: "holds no TensorFlow model",
		Detail: fmt.Sprintf("There is no saved_model.pb, graph, checkpoint or other model among its %s.", plain.Count(len(suspects), "file")),
		Advice: format.WhatOpens(),
	}
	if len(suspects) == 0 {
		none.Detail = "It is empty."
	}
	if s.seen > 0 && len(suspects) == 0 {
		none.Detail = "It has only folders that are empty or hidden."
	}
	return none
}

// blame returns how likely a file's fault is to be the one that matters, and that fault.
func (s *search) blame(suspect format.Suspect, namedAsModel bool) (weight int, problem error) {
	if suspect.Problem != nil {
		return 3, suspect.Problem
	}
	name := suspect.Path
	kind, err := s.Peek(name)
	if kind == sniff.Zip {
		kind, err = s.Identify(name)
	}
	switch {
	case err != nil && (namedAsModel || fault.From(name, err).Kind == fault.LFSPointer):
		return 4, fault.From(name, err)
	case kind.Use == sniff.Pointer:
		if _, err := s.at(name); err != nil {
			return 2, err
		}
	case kind.Use == sniff.Model || kind.Use == sniff.OtherArchive:
		return 5, format.Refuse(name, kind)
	case namedAsModel && kind.Use == sniff.FailedDownload:
		return 4, format.Refuse(name, kind)
	case kind.Use == sniff.Part || namedAsModel && kind == sniff.Unknown:
		return 1, format.Refuse(name, kind)
	}
	return 0, nil
}
