package tensorflow

import (
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
)

// search lists the checkpoints and graphs of one folder.
func search(source *format.Source, here format.Listing) (offer format.Offer) {
	f := newFinder(source)
	steps := f.stepsIn(here.Files)
	offer.Chosen = f.chooseIn(here, steps)
	if len(steps) == 1 && offer.Chosen == "" { // the variables of a SavedModel that lies elsewhere
		offer.Fallbacks = steps
	} else {
		offer.Models = slices.Clone(steps)
		for _, step := range steps {
			if meta := strings.TrimSuffix(format.PlainName(step), ".index") + ".meta"; meta != step {
				offer.Parts = append(offer.Parts, meta, meta+".gz")
			}
		}
	}
	f.addGraphs(&offer, here)
	return offer
}

// chooseIn applies the rules by which a folder stands for one model, whatever else is in it.
func (f *finder) chooseIn(here format.Listing, steps []string) string {
	if state := path.Join(here.Path, "checkpoint"); f.IsFile(state) {
		if kind, _ := f.Peek(state); kind == checkpointTable || isState(state, kind) && (len(steps) > 0 || f.leadsAnywhere(state)) {
			return state
		}
	}
	isSeries := !slices.ContainsFunc(steps, func(step string) bool { return withoutDigits(step) != withoutDigits(steps[0]) })
	switch {
	case len(steps) == 1 && path.Base(steps[0]) == "variables.index" && (!here.IsRoot || f.Loose):
		return ""
	case len(steps) > 0 && isSeries:
		return steps[len(steps)-1]
	}
	if versions := f.versionsIn(here.Folders); len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return ""
}

func (f *finder) leadsAnywhere(name string) bool {
	latest, _ := f.readLatest(name) // one that cannot be read names nothing
	_, ok := f.resolvePrefix(path.Dir(name), latest)
	return ok
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r >= '0' && r <= '9' }), "0")
}

// addGraphs adds the files that hold a graph, and those that are only named like a part of a model.
func (f *finder) addGraphs(offer *format.Offer, here format.Listing) {
	isSaved := map[string]bool{}
	for _, part := range offer.Parts {
		isSaved[part] = true
	}
	var graphs []string
	for _, name := range here.Files {
		switch prefix, isShard := shardPrefix(format.PlainName(name)); {
		case isSaved[name]:
		case isGraph(kindOfName(name)) && isGraph(here.KindOf(name)):
			graphs = append(graphs, name)
		case isGraph(kindOfName(name)):
			offer.Suspects = append(offer.Suspects, format.Suspect{Path: name})
		case isShard:
			offer.Suspects = append(offer.Suspects, format.Suspect{Path: name, Problem: loneShard(name, prefix)})
		case path.Base(name) == "checkpoint":
			offer.Suspects = append(offer.Suspects, format.Suspect{Path: name})
		}
	}
	for _, name := range graphs {
		binary, isText := strings.CutSuffix(name, "txt")
		if _, isTwin := slices.BinarySearch(graphs, binary); isText && isTwin {
			offer.Variants = append(offer.Variants, name)
		} else {
			offer.Models = append(offer.Models, name)
		}
	}
}

// versionsIn picks the SavedModels with a number for a name, the highest last.
func (f *finder) versionsIn(folders []string) []string {
	return format.SortedPaths(slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !isVersion(path.Base(folder)) || f.savedModelIn(folder) == ""
	}))
}

func (f *finder) versionsBeside(own string) []string {
	if !isVersion(path.Base(own)) {
		return nil
	}
	if versions := f.versionsIn(f.Glance(path.Dir(own)).Folders); len(versions) > 1 {
		return versions
	}
	return nil
}
