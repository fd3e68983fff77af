package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A hazard is the nodes of one op that reach outside the graph.
type hazard struct {
	tally
	paths      []filePath
	runs       map[string]bool
	fromPython bool // a function that the loaded object offers reaches it
	noEntry    bool // its graph has no signature, so what runs is up to the caller
}

// A suspect is a node with an effect, which may yet prove to be the ordinary kind.
type suspect struct {
	graph.NodeAt
	paths  []filePath
	hazard *hazard // nil if it is ordinary

	onInit, onRestore, onSave, onSignature, fromPython, fillsTable bool
}

var (
	savers    = []string{"Save", "SaveV2", "SaveSlices", "MergeV2Checkpoints"}
	restorers = []string{"Restore", "RestoreV2", "RestoreSlice", "DTensorRestoreV2"}
)

// audit judges the nodes that have effects by what reaches them, and by where their paths come from.
func (s *survey) audit(ctx context.Context, p *program) error {
	t := newTracer(p)
	var suspects []suspect
	for _, ref := range p.suspects {
		if paths, acts := t.pathsOf(ref); acts {
			suspects = append(suspects, suspect{NodeAt: ref, paths: paths})
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	var err error
	mark := func(run graph.Run, note func(*suspect)) {
		var reach *graph.Reach
		if err == nil {
			reach, err = p.Graph.Reach(ctx, run)
		}
		for i := range suspects {
			if err == nil && reach.Of(suspects[i].NodeAt) >= graph.MayRun {
				note(&suspects[i])
			}
		}
	}
	save, restore := saving(p.MetaGraph)
	mark(save, func(n *suspect) { n.onSave = true })
	mark(restore, func(n *suspect) { n.onRestore = true })
	mark(initializing(p.MetaGraph), func(n *suspect) { n.onInit = true })
	mark(graph.Run{Nodes: p.tableFillers}, func(n *suspect) { n.fillsTable = true })
	if p.Objects != nil {
		mark(graph.Run{Functions: slices.Collect(maps.Keys(p.Objects.Traces))}, func(n *suspect) { n.fromPython = true })
	}
	signatures := slices.DeleteFunc(slices.Clone(p.Signatures), func(s *savedmodel.Signature) bool { return s.Key == savedmodel.InitSignatureKey })
	var anySignature graph.Run
	for _, signature := range signatures {
		anySignature.Fetches = append(anySignature.Fetches, signature.Run().Fetches...)
	}
	mark(anySignature, func(n *suspect) { n.onSignature = true })
	if err == nil {
		err = s.checkVocabularies(ctx, p, suspects)
	}

	for i := range suspects {
		if n := &suspects[i]; !n.isStockSaver(p) && !n.loadsAsset() {
			s.addHazard(p, n)
		}
	}
	suspects = slices.DeleteFunc(suspects, func(n suspect) bool { return n.hazard == nil || !n.onSignature })
	if len(suspects) > 0 {
		for _, signature := range signatures {
			run := "signature:" + signature.Key
			mark(signature.Run(), func(n *suspect) { n.hazard.runs[run] = true })
		}
	}
	return err
}

// isStockSaver reports whether the node only saves or restores the checkpoint that it is told to.
func (n *suspect) isStockSaver(p *program) bool {
	op := n.Node().Op
	writes := slices.Contains(savers, op)
	if !writes && !slices.Contains(restorers, op) || n.onInit || n.onSignature || writes && n.onRestore {
		return false
	}
	if n.onSave || n.onRestore {
		return allFrom(n.paths, saverFile)
	}
	// Each Saver that was ever made stays in a TF1 graph, with "model" in place of the prefix that it is fed.
	return !slices.ContainsFunc(n.paths, func(found filePath) bool {
		stem, _, _ := strings.Cut(strings.TrimSuffix(found.text, shardSuffix), "_temp")
		isDefault := found.origin == constant && !climbs(found.text) && (stem == "model" || stem == "model.part")
		return !isDefault && found.origin != saverFile && (found.origin != fed || p.Saver != nil)
	})
}

func (n *suspect) isTableFile() bool {
	return strings.HasPrefix(n.Node().Op, "InitializeTableFromTextFile") || n.fillsTable && effects[n.Node().Op].verb == "Reads"
}

func (n *suspect) loadsAsset() bool { return n.isTableFile() && allFrom(n.paths, asset) }

func (s *survey) addHazard(p *program, n *suspect) {
	site, h := siteOf(p.index, n.Body, n.Index), entry(s.hazards, n.Node().Op)
	n.hazard = h
	h.add(site)
	h.paths = union(h.paths, n.paths)
	h.fromPython = h.fromPython || n.fromPython
	h.noEntry = h.noEntry || len(p.Signatures) == 0 && p.Objects == nil
	if h.runs == nil {
		h.runs = map[string]bool{}
	}
	if n.onInit || n.onRestore {
		h.runs["load"] = true
	}
	if n.onSave {
		h.runs["save"] = true
	}
	for _, found := range n.paths {
		if n.isTableFile() && found.origin == constant && isOutside(found.text) {
			entry(s.outside, found.text).add(site)
		}
	}
}

func (s *survey) reportHazards() {
	for op, h := range s.hazards {
		runs := append([]string{}, slices.Sorted(maps.Keys(h.runs))...)
		when, advice := h.describeRuns(effects[op].verb, runs)
		finding := newFinding(UnsafeOp, op, h.describe(effects[op])+"; "+when+".", advice).at(&h.tally)
		finding.Runs = runs
		for _, found := range h.paths {
			if text := found.spelled(); text != gap && found.origin != saverFile {
				finding.Evidence = append(finding.Evidence, text)
			}
		}
		s.add(finding)
	}
	for name, nodes := range s.outside {
		s.add(newFinding(AssetOutside, name, "A table is filled from this file, which is not part of the model.",
			"Export again with the file as an asset.").at(nodes))
	}
}

func (h *hazard) describe(e effect) string {
	var objects []string
	for _, found := range h.paths {
		if text := found.String(); !slices.Contains(objects, text) {
			objects = append(objects, text)
		}
	}
	if len(objects) == 0 || slices.Equal(h.paths, unknown) && e.unnamed != "files" {
		return e.verb + " " + e.unnamed
	}
	return e.verb + " " + series(objects)
}

func (h *hazard) describeRuns(verb string, runs []string) (when, advice string) {
	var times []string
	for _, run := range runs {
		if key, found := strings.CutPrefix(run, "signature:"); found {
			run = "signature " + quote(key)
		}
		times = append(times, "on "+run)
	}
	switch {
	case len(runs) > 0 && verb == "Reads" && allFrom(h.paths, asset):
		return "runs " + series(times), "That file is part of the model; see that it holds what you expect."
	case h.runs["load"]:
		return "runs " + series(times), "Load the model only if you trust its author."
	case len(runs) > 0:
		return "runs " + series(times), "Do that only if you trust the model's author."
	case h.fromPython:
		return "runs only if Python calls the loaded object's functions", "Call them only if you trust the model's author."
	case h.noEntry:
		return "runs only if you fetch a node that needs it", "Check what your outputs depend on, or cut it from the graph."
	}
	return "no loader, saver or signature reaches it", "Fetch only the signatures' outputs, or export again without it."
}
