package query

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
)

const surveyName = "survey"

// SurveyParams names the files to look at.
type SurveyParams struct {
	Paths []string
	Total int // of all the files that were dropped
}

// SurveyOf picks a few of the dropped files: the one at fault, and then those nearest to it.
func SurveyOf(paths []string, failure *fault.Error) SurveyParams {
	const maxListed = 12
	var groups [3][]string
	for _, file := range paths {
		group := &groups[2]
		if file == failure.File {
			group = &groups[0]
		} else if strings.HasPrefix(file, path.Dir(failure.File)+"/") {
			group = &groups[1]
		}
		if len(*group) < maxListed {
			*group = append(*group, file)
		}
	}
	slices.Sort(groups[1])
	slices.Sort(groups[2])
	chosen := slices.Concat(groups[:]...)
	return SurveyParams{chosen[:min(len(chosen), maxListed)], len(paths)}
}

// Dropped says what the files of a drop are.
type Dropped struct {
	Files []DroppedFile
	Total int
}

// A DroppedFile is one of them.
type DroppedFile struct {
	Path string
	core.Description
}

// Survey describes files that did not open. It needs no model.
var Survey = Define(surveyName, func(ctx context.Context, s *Scope, params SurveyParams) (Dropped, error) {
	files, opener := s.Files("")
	dropped := Dropped{Total: params.Total}
	for _, name := range params.Paths {
		dropped.Files = append(dropped.Files, DroppedFile{name, opener.Describe(ctx, files, name)})
	}
	return dropped, nil
})

// IsCompletedBy reports whether the files are parts that the model lacks, and not a model of their own.
func (m *Summary) IsCompletedBy(paths []string) bool {
	var prefix string // of the checkpoint that it lacks
	if !m.HasKeys && m.Format == core.SavedModel {
		prefix = "variables"
	} else if !m.HasKeys && m.Format == core.MetaGraph {
		prefix = strings.TrimSuffix(path.Base(m.Path), ".meta")
	}
	var wanted bool
	for _, file := range paths {
		folder, base := path.Split(file)
		isPart := func(shard string) bool {
			own, _, _ := strings.Cut(shard, ".data-")
			return strings.HasPrefix(base, own+".data-")
		}
		switch {
		case folder != "" && folder != "variables/":
			return false
		case slices.Contains(m.MissingShards, base) || prefix != "" && base == prefix+".index":
			wanted = true
		case base != ".DS_Store" && !slices.ContainsFunc(m.MissingShards, isPart) && (prefix == "" || !isPart(prefix)):
			return false
		}
	}
	return wanted
}
