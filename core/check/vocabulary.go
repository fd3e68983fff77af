package check

import (
	"context"
	"io"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/runs"
)

// checkVocabularies reads each asset that fills a table on load, once for each way in which it is read.
func (s *survey) checkVocabularies(ctx context.Context, p *program, suspects []suspect) error {
	type reading struct {
		name string
		runs.Vocabulary
	}
	_, isOurs := format.Of(s.model).Native.(*tensorflow.Model)
	seen := map[reading]bool{}
	for _, n := range suspects {
		if !isOurs || !n.onInit || !strings.HasPrefix(n.Node().Op, "InitializeTableFromTextFile") || len(n.paths) != 1 || !n.loadsAsset() {
			continue
		}
		r := reading{n.paths[0].text, runs.VocabularyOf(p.Graph, n.Node())}
		file, isThere := s.model.Asset(r.name)
		if head, _, _ := s.model.AssetText(r.name, len(files.PointerStart)); !isThere || seen[r] || head == files.PointerStart {
			continue // a missing file and a pointer have findings of their own
		}
		seen[r] = true
		var problem, advice string
		err := format.Of(s.model).ReadAsset(r.name, func(text *io.SectionReader) (err error) {
			problem, advice, err = r.Check(ctx, text)
			return err
		})
		switch s.vocabularies++; {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			s.addProblem(fault.From(file.Path, err))
		case problem != "":
			s.add(newFinding(BadVocabulary, path.Base(r.name), problem, advice).at(&tally{1, []Site{siteOf(p.index, n.Body, n.Index)}}))
		}
	}
	return nil
}
