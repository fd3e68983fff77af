package tensorflow

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
)

// checkLayout finds the files and folders that tfloupe copes with, but that TensorFlow or Serving would not find.
func (f *finder) checkLayout(p *plan) func(context.Context) (format.Outcome, error) {
	return func(context.Context) (outcome format.Outcome, _ error) {
		add := func(code, subject, problem, advice string) {
			outcome.Findings = append(outcome.Findings, format.Finding{Code: code, Subject: subject, Problem: problem, Advice: advice})
		}
		if p.IsCheckpoint {
			if f.lacksGraph(p.Prefix) {
				add("graph-missing", "saved_model.pb", "The folder has the variables of a SavedModel, but no saved_model.pb.",
					"Copy the whole model folder. To check the weights alone, open its variables folder.")
			}
			return outcome, nil
		}
		folder := path.Dir(p.Graph)
		if messageOf[p.Kind] != "SavedModel" {
			return outcome, nil
		}
		if f.hasFlatVariables(folder, p.Prefix) {
			add("variables-missing", "", "There is no variables/variables.index: the index lies beside saved_model.pb, where no loader looks.",
				"In the model's folder, run: mkdir variables && mv variables.* variables/")
		}
		if name := path.Base(folder); looksLikeVersion(name) {
			add("version-name", name, "The model lies in a folder whose name looks like a version, but is no integer.", "To serve it, rename that folder to a number such as 1.")
		}
		if newest := f.newestVersionBeside(folder); newest != "" && f.savedModelIn(newest) == "" {
			add("version-empty", path.Base(newest), "This is the highest version, but it has no saved_model.pb. Version "+path.Base(folder)+" was checked instead.",
				"Finish copying the model into it, or remove the folder.")
		}
		return outcome, nil
	}
}

// lacksGraph is false if it was the checkpoint that was asked for, and not the folder around it.
func (f *finder) lacksGraph(prefix string) bool {
	variables := path.Dir(prefix)
	return path.Base(prefix) == "variables" && path.Base(variables) == "variables" && f.wasAskedAbove(variables) && f.savedModelIn(path.Dir(variables)) == ""
}

// wasAskedAbove reports whether the model was found by searching a folder that holds this one.
// What the user drops on the page lies in a folder that is not the user's.
func (f *finder) wasAskedAbove(folder string) bool {
	if f.Asked == "." {
		return folder != "." && (!f.Loose || path.Dir(folder) != ".")
	}
	return strings.HasPrefix(folder, f.Asked+"/")
}

// looksLikeVersion takes names such as "v2", "version_3" and "0.1".
func looksLikeVersion(name string) bool {
	digits := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "version"), "v"), "-_.")
	return !isVersion(name) && isVersion(strings.ReplaceAll(digits, ".", ""))
}

// newestVersionBeside is the folder that Serving would take, or "" unless a folder of versions was asked for.
func (f *finder) newestVersionBeside(own string) string {
	if !isVersion(path.Base(own)) || !f.wasAskedAbove(own) {
		return ""
	}
	versions := slices.DeleteFunc(f.Glance(path.Dir(own)).Folders, func(folder string) bool { return !isVersion(path.Base(folder)) })
	if len(versions) == 0 {
		return ""
	}
	return format.SortedPaths(versions)[len(versions)-1]
}
