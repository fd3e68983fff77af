package tensorflow

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/sniff"
)

// isState also takes a state file that a crash or an edit has spoiled, so that its fault is told.
func isState(name string, kind *sniff.Kind) bool {
	return kind == stateFile || path.Base(name) == "checkpoint" && (kind == sniff.Empty || kind == sniff.Zeros || kind == sniff.Text)
}

// inState plans to read the checkpoint that a state file calls the latest. If that is gone,
// it takes the highest step that is there.
func (f *finder) inState(name string) (*plan, error) {
	latest, err := f.readLatest(name)
	if err != nil {
		return nil, err
	}
	folder := path.Dir(name)
	if prefix, ok := f.resolvePrefix(folder, latest); ok {
		return f.checkpoint(prefix), nil
	}
	problem := &fault.Error{
		Kind: fault.Missing, File: name,
		Problem: fmt.Sprintf("names the checkpoint %q, which is not in its folder", lastPart(latest)),
		Detail:  "This file only says which checkpoint is the latest.",
		Advice:  "Put that checkpoint's .index and .data files beside it.",
	}
	if latest == "" {
		problem.Problem = "names no latest checkpoint (model_checkpoint_path)"
	}
	steps := f.stepsIn(f.Glance(folder).Files)
	if len(steps) == 0 {
		return nil, problem
	}
	problem.Detail = fmt.Sprintf("%s was opened in its place.", path.Base(steps[len(steps)-1]))
	f.Problems = append(f.Problems, problem)
	return f.inFile(steps[len(steps)-1])
}

func (f *finder) readLatest(name string) (string, error) {
	const enough = 16 << 20 // for some hundred thousand steps
	file, err := f.Open(name)
	if err != nil {
		return "", err
	}
	stored, err := file.Read(0, min(file.Size, enough))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(files.Text(bytes.NewReader(stored)))
	return latestIn(string(text)), err
}

func lastPart(stored string) string { return stored[strings.LastIndexAny(stored, `/\`)+1:] }

// resolvePrefix looks in the state file's own folder first: a stored path is often that of the author's disk.
func (f *finder) resolvePrefix(folder, stored string) (string, bool) {
	prefixes := []string{path.Join(folder, lastPart(stored))}
	if last := lastPart(stored); last == "." || last == "" {
		// Saving to "folder/" writes a file that is called just ".index".
		prefixes[0] = strings.TrimSuffix(path.Join(folder, ".index"), ".index")
	}
	if relative := strings.ReplaceAll(stored, `\`, "/"); !path.IsAbs(relative) && !strings.HasPrefix(path.Clean(relative), "..") {
		prefixes = append(prefixes, path.Join(folder, relative))
	}
	for _, prefix := range prefixes {
		if stored != "" && f.hasCheckpoint(prefix) {
			return prefix, true
		}
	}
	return "", false
}
