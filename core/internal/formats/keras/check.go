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
		if v.isMissing {
			found := f.add(assetMissing, path.Base(v.name), v.layer, "A layer's vocabulary is not in the assets folder, so the model cannot be called.",
				"Copy or download the model again, with its assets.")
			found.Evidence = append(found.Evidence, assetsFolder+"/"+v.name)
		}
	}
	if len(m.vocabularies) > 0 {
		checks = append(checks, format.Check{Name: "Vocabularies", Extent: plain.Count(len(m.vocabularies), "lookup layer"), Codes: []string{assetMissing}})
	}
	return format.Outcome{Findings: f.list, Checks: checks}, ctx.Err()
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
	advice := fmt.Sprintf("Get its code from the model's author, and pass it to load_model in custom_objects={%s: …}.", python.Quote(name))
	switch library, _, _ := strings.Cut(module, "."); {
	case o.layer == nil:
		problem, advice = problem+" Only the training config uses it.", "To run the model without it, load with compile=False."
	case library == "keras_hub" || library == "keras_cv" || library == "keras_nlp":
		advice = "Install " + library + " and import it before you load the model."
	}
	f.add(customObject, name, o.layer, problem, advice)
}

func (f *findings) checkWeights() format.Check {
	for _, found := range f.mismatches {
		f.add(weightsMismatch, object{layer: found.layer}.place(), found.layer, "This layer "+found.problem+".",
			"The config and the weights are probably from two versions of the model. Save it again from the code that built it.")
	}
	check := format.Check{Name: "Weights compared with the config", Extent: f.extent(), Codes: []string{weightsMismatch}}
	switch {
	case f.store.isPartial:
		check.Extent, check.IsPartial = "only the tensors that could be found", true
	case f.unverified > 0:
		check.Extent, check.IsPartial = check.Extent+", except "+plain.Number(f.unverified)+" whose weights tfloupe cannot work out", true
	}
	return check
}
