package keras

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/plain"
)

func (m *model) check(ctx context.Context) (format.Outcome, error) {
	f := &findings{model: m}
	var checks []format.Check
	if m.root != nil {
		for _, o := range m.objects() {
			f.checkCode(o)
			f.checkCustom(o)
		}
		f.checkCompileNames()
		checks = append(checks, format.Check{Name: "Python code and custom objects", Extent: m.extent(), Codes: []string{lambdaLayer, unsafeLayer, customObject}})
	}
	if m.hasGraph() {
		connections := kerasgraph.CheckConnections(m.root, m.nodes)
		f.list, checks = append(f.list, connections.Findings...), append(checks, connections.Checks...)
	}
	if m.hasGraph() && m.store != nil {
		checks = append(checks, f.checkWeights())
	}
	if m.store != nil {
		for _, o := range m.store.links {
			problem := fmt.Sprintf("Is an HDF5 %s, which tfloupe did not follow.", o.Link.Kind)
			found := f.add(externalData, o.Path, nil, problem, "Do not load the file unless you trust its author.")
			if o.Link.Target != "" {
				found.Evidence = []string{o.Link.Target}
			}
		}
		checks = append(checks, format.Check{Name: "Links to other files", Extent: plain.Count(m.store.objects, "HDF5 object"), Codes: []string{externalData}})
	}
	for _, v := range m.vocabularies {
		if m.ID == legacyID {
			f.add(assetMissing, v.layer.Path, v.layer, "Keras 3 leaves an adapted vocabulary out of an .h5 file, so the model loads but cannot be called.",
				"Save it as .keras from the program that adapted the layer, or call the layer's set_vocabulary after loading.")
		} else if v.isMissing {
			found := f.add(assetMissing, path.Base(v.name), v.layer, "A layer's vocabulary is not in the assets folder, so the model cannot be called.",
				"Copy or download the model again, with its assets.")
			found.Evidence = append(found.Evidence, assetsFolder+"/"+v.name)
		}
	}
	if len(m.vocabularies) > 0 {
		checks = append(checks, format.Check{Name: "Vocabularies", Extent: plain.Count(len(m.vocabularies), "lookup layer"), Codes: []string{assetMissing}})
	}
	var releases string
	if m.root != nil && m.store != nil {
		newest := m.try(keras3)
		if releases = describeRefusals(newest, m.try(keras2)); m.major() == 3 {
			checks = append(checks, f.checkOwnRelease(newest))
		}
	}
	return format.Outcome{Findings: f.list, Checks: checks, Detail: releases}, ctx.Err()
}

func describeRefusals(trials ...*trial) (sentences string) {
	for _, t := range trials {
		if !t.buildsModel() {
			sentences += "It will not load in " + t.title() + ". "
		} else if len(t.list) > 0 {
			sentences += "It needs compile=False in " + t.title() + ". "
		}
	}
	if sentences != "" {
		sentences += "Choose a target for the causes."
	}
	return sentences
}

// checkOwnRelease leaves out the refusals that have a finding of their own: a wrong name, and what safe mode stops.
func (f *findings) checkOwnRelease(t *trial) format.Check {
	for _, cause := range t.list {
		if cause.Code != compileRejected && cause.Advice != withoutSafeMode && (cause.Code != formatRejected || cause.Problem == hasBfloat16) {
			found := f.add(notLoadable, "", nil, "Keras 3 wrote this file, but "+t.title()+" stops at "+cause.Subject+": "+cause.Problem, cause.Advice)
			found.Nodes = cause.Nodes
			break
		}
	}
	return format.Check{Name: "What Keras 3 saves but cannot load", Extent: f.extent(), Codes: []string{notLoadable}}
}

func (m *model) extent() string {
	if !m.hasGraph() {
		return "the model's config"
	}
	return plain.Count(kerasgraph.LayerCount(m.root), "layer")
}

const onlyIfTrusted = "Load the model only if you trust its author."

func (f *findings) checkCode(o object) {
	for _, code := range o.bytecodes() {
		found := f.add(lambdaLayer, o.place(), o.layer, "Holds Python bytecode, which runs if Keras loads the model.",
			onlyIfTrusted+" Keras 3 then needs safe_mode=False, and the version of Python that saved it.")
		found.Evidence = python.AppendStrings(found.Evidence, code)
	}
	switch o.class() {
	case "TFSMLayer":
		found := f.add(unsafeLayer, o.place(), o.layer, "Loads the SavedModel at a path of the machine that loads this file.", "Check that SavedModel too. "+onlyIfTrusted)
		found.Evidence = []string{o.config().Get("filepath").Text()}
	case "TorchModuleWrapper":
		f.add(unsafeLayer, o.place(), o.layer, "Holds a pickled PyTorch module, whose code runs if Keras loads the model.", onlyIfTrusted)
	}
}

func (f *findings) checkCustom(o object) {
	o.eachCustom(func(name, kind, module string) { f.addCustom(name, kind, module, o) })
}

func isStockName(name string) bool {
	return isStockFunction(name) || keras2.has(name) || keras3.has(name)
}

func (f *findings) checkCompileNames() {
	for _, key := range [...]string{"loss", "metrics", "weighted_metrics"} {
		for _, name := range namesIn(f.compile.Get(key)) {
			if !isStockName(name) && !isStockName(strings.ToUpper(name)) && !isSnakeCaseOfClass(name) {
				f.addCustom(name, "function", "", object{})
			}
		}
	}
}

// isSnakeCaseOfClass allows for the names by which Keras 3 knows its metrics, such as "f1_score".
func isSnakeCaseOfClass(name string) bool {
	for row := range classRows() {
		if kerasconfig.SnakeCase(row[strings.IndexByte(row, ':')+1:]) == name {
			return true
		}
	}
	return false
}

func (f *findings) addCustom(name, kind, module string, o object) {
	problem := "This " + kind + " is not part of Keras."
	if module != "" && module != "builtins" {
		problem = fmt.Sprintf("This %s is from the module %s, which is not part of Keras.", kind, module)
	}
	if kerasconfig.IsNamesake(o.entry) {
		problem = "This class has the name of one in Keras, but other arguments, so it is its author's own."
	}
	advice := fmt.Sprintf("Get its code from the model's author, and pass it to load_model in custom_objects={%s: …}.", python.Quote(o.lookupName(name)))
	switch library, _, _ := strings.Cut(module, "."); {
	case o.layer == nil:
		problem, advice = problem+" Only the training config uses it.", "To run the model without it, load with compile=False."
	case library == "keras_hub" || library == "keras_cv" || library == "keras_nlp":
		advice = "Install " + library + " and import it before you load the model."
	case module == "" && applicationOf[name] != "":
		advice += " If the model came from keras.applications, the class is in keras.src.applications." + applicationOf[name] + "."
	}
	f.add(customObject, name, o.layer, problem, advice)
}

// applicationOf has the layers that Keras defines for its own models, but does not find by name.
var applicationOf = map[string]string{"LayerScale": "convnext", "StochasticDepth": "convnext", "CustomScaleLayer": "inception_resnet_v2"}

func (f *findings) checkWeights() format.Check {
	for _, found := range f.mismatches {
		f.add(weightsMismatch, object{layer: found.layer}.place(), found.layer, "This layer "+found.problem+".",
			"The config and the weights are probably from two versions of the model. Save it again from the code that built it.")
	}
	check := format.Check{Name: "Weights compared with the config", Extent: f.extent(), Codes: []string{weightsMismatch}}
	switch {
	case f.store.isPartial:
		check.Extent, check.IsPartial = "the tensors that were found", true
	case f.hasUnverified:
		check.Extent, check.IsPartial = "the layers that tfloupe knows", true
	}
	return check
}
