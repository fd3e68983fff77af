package find

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// maxPeeks is how many files of a folder are read to see what they are.
const maxPeeks = 500

// A search looks for models below a folder: first by name, and only then by content.
type search struct {
	*Finder
	root  string
	meter *progress.Meter

	seen, peeks int
	doubtful    []string // named like a part of a model, but not one that opens
	archives    []string
	others      []string
	strays      []string // indexes of SavedModels that lie elsewhere
}

// candidates are paths that Find takes.
type candidates struct {
	defaults []string // one for each model; of its steps or versions, the latest
	all      []string
}

func (c *candidates) add(names ...string) {
	c.defaults, c.all = append(c.defaults, names...), append(c.all, names...)
}

// run returns at least one default.
func (s *search) run() (found candidates, err error) {
	s.meter = progress.Start(s.ctx, "Looking for models", 0)
	if found, err = s.below(s.root, archive.MaxFiles, true); err != nil {
		return found, err
	}
	if s.options.Loose { // an archive that was picked by hand is surely meant
		found.add(slices.DeleteFunc(slices.Clone(s.archives), func(name string) bool { return path.Dir(name) != "." })...)
	}
	for _, fallback := range []func() []string{
		func() []string { return s.strays },
		func() []string { return s.archives },
		s.unnamedModels,
	} {
		if len(found.defaults) == 0 {
			found.add(fallback()...)
		}
	}
	if len(found.defaults) == 0 {
		return found, s.explainNone()
	}
	return found, s.ctx.Err()
}

// below stops once limit entries were seen, which is an error only if the result is needed.
func (s *search) below(folder string, limit int, needed bool) (found candidates, err error) {
	if s.savedModelIn(folder) != "" {
		found.add(folder)
		return found, nil
	}
	// It does not open, but its variables must not pass for the model.
	if chunked := path.Join(folder, "saved_model.cpb"); s.Files.IsFile(chunked) {
		found.add(chunked)
		return found, nil
	}
	here, err := s.list(folder, limit-s.seen)
	if err != nil && folder == s.root {
		return found, err
	}
	s.seen += here.count
	if err := s.meter.Add(int64(here.count)); err != nil {
		return found, err
	}
	steps, versions := s.stepsIn(here.files), s.versionsIn(here.folders)
	chosen := s.chooseIn(folder, steps, versions)
	if chosen != "" && needed && folder == s.root {
		limit, needed = min(limit, s.seen+glanceSize), false
	}
	if s.seen > limit && needed {
		return found, archive.TooManyFiles(s.root)
	}
	if len(steps) == 1 && chosen == "" {
		s.strays, steps = append(s.strays, steps[0]), nil
	}
	found.add(steps...)
	s.addGraphs(&found, here.files, steps)
	for _, inner := range here.folders {
		if s.seen > limit {
			break
		}
		deeper, err := s.below(inner, limit, needed)
		if err != nil {
			return found, err
		}
		found.defaults, found.all = append(found.defaults, deeper.defaults...), append(found.all, deeper.all...)
	}
	if chosen != "" {
		found.defaults = []string{chosen}
	}
	return found, nil
}

// chooseIn applies the rules by which a folder stands for one model, whatever else is in it.
func (s *search) chooseIn(folder string, steps, versions []string) string {
	if state := path.Join(folder, "checkpoint"); s.Files.IsFile(state) {
		if kind, _, _ := s.peek(state); kind == sniff.Table || isState(state, kind) && (len(steps) > 0 || s.leadsAnywhere(state)) {
			return state
		}
	}
	isSeries := !slices.ContainsFunc(steps, func(step string) bool { return withoutDigits(step) != withoutDigits(steps[0]) })
	switch {
	case len(steps) == 1 && path.Base(steps[0]) == "variables.index" && (folder != s.root || s.options.Loose):
	case len(steps) > 0 && isSeries:
		return steps[len(steps)-1]
	case len(versions) > 0:
		return versions[len(versions)-1]
	}
	return ""
}

func (s *search) leadsAnywhere(name string) bool {
	latest, _ := s.readLatest(name) // one that cannot be read names nothing
	_, ok := s.resolvePrefix(path.Dir(name), latest)
	return ok
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r >= '0' && r <= '9' }), "0")
}

// addGraphs adds the files that hold a graph, and keeps the others in case nothing is found.
func (s *search) addGraphs(found *candidates, names, steps []string) {
	saved := map[string]bool{}
	for _, step := range steps {
		saved[strings.TrimSuffix(plainName(step), ".index")+".meta"] = true
	}
	var graphs []string
	for _, name := range names {
		_, isShard := shardPrefix(plainName(name))
		switch {
		case saved[plainName(name)]:
		case isArchiveName(name):
			s.archives = append(s.archives, name)
		case kindOfName(plainName(name)).IsGraph() && s.isKind(name, sniff.Kind.IsGraph):
			graphs = append(graphs, name)
		case kindOfName(plainName(name)).IsGraph() || isShard || path.Base(name) == "checkpoint":
			s.doubtful = append(s.doubtful, name)
		default:
			s.others = append(s.others, name)
		}
	}
	for _, name := range graphs {
		binary, isText := strings.CutSuffix(name, "txt")
		if _, isTwin := slices.BinarySearch(graphs, binary); isText && isTwin {
			found.all = append(found.all, name)
		} else {
			found.add(name)
		}
	}
}

func (s *search) isKind(name string, test func(sniff.Kind) bool) bool {
	if s.peeks++; s.peeks > maxPeeks || s.meter.Add(1) != nil {
		return false
	}
	kind, _, _ := s.peek(name) // explainNone reports a file that cannot be read
	return test(kind)
}

// unnamedModels looks into files whose names say nothing, the shallowest first.
func (s *search) unnamedModels() (models []string) {
	if all := slices.Concat(s.doubtful, s.others); len(all) == 1 {
		return all
	}
	slices.SortStableFunc(s.others, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	s.peeks = 0
	for _, name := range slices.Concat(s.doubtful, s.others) {
		if firstFile(v1Prefix(name)) == name && s.isKind(name, func(kind sniff.Kind) bool {
			return kind.IsGraph() || kind == sniff.Table || kind.IsArchive() && kindOfName(name) != ""
		}) {
			models = append(models, name)
		}
	}
	return models
}

// explainNone blames the file that the user most likely took for the model.
func (s *search) explainNone() error {
	suspects := slices.Concat(s.doubtful, s.others)
	var culprit error
	var weight int
	for i, name := range suspects[:min(len(suspects), maxPeeks)] {
		if err := s.meter.Add(1); err != nil {
			return err
		}
		if problem, w := s.suspect(name, i < len(s.doubtful)); w > weight {
			culprit, weight = problem, w
		}
	}
	if culprit != nil {
		return culprit
	}
	none := &fault.Error{
		Kind: fault.Missing, File: s.root, Problem: "holds no TensorFlow model",
		Detail: fmt.Sprintf("There is no saved_model.pb, graph or checkpoint among its %s.", plain.Count(len(suspects), "file")),
		Advice: "Open a SavedModel folder, a frozen graph (.pb or .pbtxt), a .meta file or a checkpoint.",
	}
	if len(suspects) == 0 {
		none.Detail = "It is empty."
	}
	if s.seen > 0 && len(suspects) == 0 {
		none.Detail = "It has only folders that are empty or hidden."
	}
	return none
}

// suspect returns a file's fault, and how likely it is to be the one that matters.
func (s *search) suspect(name string, namedAsModel bool) (problem *fault.Error, weight int) {
	if prefix, isShard := shardPrefix(plainName(name)); isShard {
		return loneShard(name, prefix), 3
	}
	kind, _, err := s.peek(name)
	if kind == sniff.Zip {
		kind, err = s.identify(name)
	}
	switch {
	case err != nil && (namedAsModel || fault.From(name, err).Kind == fault.LFSPointer):
		return fault.From(name, err), 4
	case kind == sniff.State:
		if _, err := s.inState(name); err != nil {
			return fault.From(name, err), 2
		}
	case kind.IsModel():
		return kind.Fault(name), 5
	case namedAsModel && kind.IsFailedDownload():
		return kind.Fault(name), 4
	case kind.IsPartOfModel() || namedAsModel && path.Ext(name) == ".pb":
		return kind.Fault(name), 1
	}
	return nil, 0
}
