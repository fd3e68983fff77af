package find

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/progress"
)

// maxPeeks is how many files of a folder are read to see what they are.
const maxPeeks = 500

// A search looks for models below a folder: first by name, and only then by content.
type search struct {
	finder
	root  string
	meter *progress.Meter

	seen, peeks int
	suspects    []format.Suspect
	archives    []string
	unnamed     []string // whose names say nothing
	fallbacks   []string
	unreadable  error // of a folder below the root
}

// candidates are paths that open.
type candidates struct {
	defaults []string // one for each model of a preferred format; of its steps or versions, the latest
	others   []string // likewise, of the other formats
	all      []string
}

func (c *candidates) add(of *format.Format, names ...string) {
	if c.all = append(c.all, names...); of == nil || of.IsPreferred {
		c.defaults = append(c.defaults, names...)
	} else {
		c.others = append(c.others, names...)
	}
}

// run returns at least one default.
func (s *search) run() (found candidates, err error) {
	s.meter = progress.Start(s.ctx, "Looking for models", 0)
	if found, err = s.below(s.root, archive.MaxFiles, true); err != nil {
		return found, err
	}
	if s.Loose { // an archive that was picked by hand is surely meant
		found.add(nil, slices.DeleteFunc(slices.Clone(s.archives), func(name string) bool { return path.Dir(name) != "." })...)
	}
	if len(found.defaults) == 0 {
		found.add(nil, s.fallbacks...)
	}
	if len(found.defaults) == 0 && (len(s.archives) == 1 || len(found.others) == 0) {
		found.add(nil, s.archives...)
	}
	if len(found.defaults) == 0 {
		s.addUnnamed(&found)
	}
	if len(found.defaults) == 0 {
		found.defaults, found.others = found.others, nil
	}
	if len(found.defaults) == 0 {
		return found, s.explainNone()
	}
	return found, s.ctx.Err()
}

// below stops once limit entries were seen, which is an error only if the result is needed.
func (s *search) below(folder string, limit int, needed bool) (found candidates, err error) {
	if claimant := s.Claimant(folder); claimant != nil {
		found.add(claimant, folder)
		return found, nil
	}
	here, err := s.List(folder, limit-s.seen)
	if err != nil && folder == s.root {
		return found, err
	}
	s.seen, s.unreadable = s.seen+here.Count, cmp.Or(s.unreadable, err)
	if err := s.meter.Add(int64(here.Count)); err != nil {
		return found, err
	}
	here.IsRoot, here.KindOf = folder == s.root, s.kindOf
	chosen := s.collectOffers(&found, here)
	if chosen != "" && needed && here.IsRoot {
		limit, needed = min(limit, s.seen+format.GlanceSize), false
	}
	if s.seen > limit && needed {
		return found, archive.TooManyFiles(s.root)
	}
	for _, inner := range here.Folders {
		if s.seen > limit {
			break
		}
		deeper, err := s.below(inner, limit, needed)
		if err != nil {
			return found, err
		}
		found = candidates{append(found.defaults, deeper.defaults...), append(found.others, deeper.others...), append(found.all, deeper.all...)}
	}
	if chosen != "" {
		found.defaults = []string{chosen}
	}
	return found, nil
}

// collectOffers asks each format what a folder holds, and keeps the other files in case nothing is found.
func (s *search) collectOffers(found *candidates, here format.Listing) (chosen string) {
	isTaken := map[string]bool{}
	for _, f := range slices.Backward(format.All()) { // the preferred format is last, and has first call on the peeks
		var offer format.Offer
		if f.Search != nil {
			offer = f.Search(s.Source, here)
		} else {
			offer = here.Offer(s.Source, f.Endings)
		}
		found.add(f, offer.Models...)
		found.all, chosen = append(found.all, offer.Variants...), cmp.Or(chosen, offer.Chosen)
		s.suspects, s.fallbacks = append(s.suspects, offer.Suspects...), append(s.fallbacks, offer.Fallbacks...)
		for _, name := range slices.Concat(offer.Models, offer.Variants, offer.Parts) {
			isTaken[name] = true
		}
		for _, suspect := range offer.Suspects {
			isTaken[suspect.Path] = true
		}
	}
	for _, name := range here.Files {
		switch {
		case isTaken[name]:
		case isArchiveName(name):
			s.archives = append(s.archives, name)
		default:
			s.unnamed = append(s.unnamed, name)
		}
	}
	return chosen
}

func (s *search) kindOf(name string) *sniff.Kind {
	if s.peeks++; s.peeks > maxPeeks || s.meter.Add(1) != nil {
		return sniff.Unknown
	}
	kind, _ := s.Peek(name) // explainNone reports a file that cannot be read
	return kind
}

// addUnnamed looks into files whose names say nothing, or say something else, the shallowest first.
func (s *search) addUnnamed(found *candidates) {
	var names []string
	for _, suspect := range s.suspects {
		names = append(names, suspect.Path)
	}
	slices.SortStableFunc(s.unnamed, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	if names = append(names, s.unnamed...); len(names) == 1 && len(found.others) == 0 {
		found.add(nil, names[0])
		return
	}
	s.peeks = 0
	hasNamed := len(found.others) > 0
	for _, name := range names {
		switch kind := s.kindOf(name); {
		case isLaterShard(name):
		case kind.Use == sniff.Model && s.Owner(kind) != nil && (!hasNamed || s.Owner(kind).IsPreferred):
			found.add(s.Owner(kind), name)
		case kind.Use == sniff.Archive && format.ByEnding(name) != nil:
			found.add(nil, name)
		}
	}
}

// isLaterShard reports whether a name ends like "-00003-of-00008", so that the first shard stands for it.
func isLaterShard(name string) bool {
	stem, count, found := strings.Cut(name[max(0, len(name)-len("-00000-of-00000")):], "-of-")
	return found && len(stem) == len("-00000") && stem != "-00000" && count != "00001" && strings.Trim(stem[1:]+count, "0123456789") == ""
}
