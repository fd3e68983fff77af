package keras

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A trial asks whether one release's load_model takes the file, with its defaults.
type trial struct {
	findings
	release
}

func (r release) title() string {
	if r == keras2 {
		return "tf.keras 2.15"
	}
	return "Keras 3.15"
}

func (m *model) targets() []format.Target {
	of := func(r release) func(context.Context) (format.Outcome, error) {
		return func(ctx context.Context) (format.Outcome, error) { return m.try(r).outcome(), ctx.Err() }
	}
	return []format.Target{{ID: "keras3", Title: keras3.title(), Check: of(keras3)}, {ID: "keras2", Title: keras2.title(), Check: of(keras2)}}
}

func (m *model) try(r release) *trial {
	t := &trial{findings{model: m}, r}
	if !t.tryFormat() {
		return t
	}
	for _, o := range m.objects() {
		if t.tryCode(o); !o.isNotation() && o.isStock() && t.tryClass(o) {
			t.tryArguments(o)
		}
		if o.isListed() {
			t.tryLayer(o.layer)
		}
	}
	t.tryCompileNames()
	return t
}

// buildsModel reports whether the target loads the file, be it only with compile=False.
func (t *trial) buildsModel() bool {
	return !slices.ContainsFunc(t.list, func(f format.Finding) bool { return f.Code != compileRejected })
}

func (t *trial) outcome() format.Outcome {
	outcome := format.Outcome{Findings: t.list, Checks: []format.Check{{
		Name: "Loading in " + t.title(), Extent: t.extent(),
		Codes: []string{formatRejected, classMissing, argumentRejected, nameRejected, graphRejected, compileRejected},
	}}}
	if t.root == nil {
		outcome.Checks[0].Extent = "the kind of file"
	}
	switch custom := t.customNames(); {
	case !t.buildsModel():
		outcome.Headline = "Will not load in " + t.title()
		outcome.Detail = "load_model stops at the first of " + plain.Count(len(t.list), "cause") + "."
		if len(t.list) == 1 {
			outcome.Detail = "There is one cause: " + t.list[0].Subject + "."
		}
		if slices.ContainsFunc(t.list, func(f format.Finding) bool { return strings.Contains(f.Advice, "the config") }) {
			outcome.Detail += " To leave the file as it is, " + strings.ToLower(t.wayOut()[:1]) + t.wayOut()[1:]
		}
	case len(t.list) > 0 && len(custom) > 0:
		outcome.Headline, outcome.Detail = "Needs its author's code and compile=False to load in "+t.title(), "Whether that code runs there cannot be told from the file."
	case len(t.list) > 0:
		outcome.Headline, outcome.Detail = "Loads in "+t.title()+" only with compile=False", "Only the training config is refused."
	case len(custom) > 0:
		outcome.Headline, outcome.Detail = "Needs its author's code to load in "+t.title(), "Nothing else was found that it refuses. Whether that code runs there cannot be told from the file."
	case t.needsCodeToCompile():
		outcome.Headline, outcome.Detail = "Loads in "+t.title()+" only with compile=False, or with its author's code", "Only the training config needs that code."
	default:
		outcome.Headline, outcome.Detail = "Nothing found that "+t.title()+" refuses", "Its classes, arguments, names and connections were compared with what load_model takes. The model was not loaded."
	}
	return outcome
}

// customNames lists the classes and functions that the model itself needs from its author.
func (m *model) customNames() (names []string) {
	f := findings{model: m}
	for _, o := range m.objects() {
		if o.layer != nil {
			f.checkCustom(o)
		}
		for _, found := range f.list[len(names):] {
			names = append(names, o.lookupName(found.Subject))
		}
	}
	return names
}

// needsCodeToCompile reports whether the training config names a custom loss, metric, optimizer or schedule.
func (m *model) needsCodeToCompile() bool {
	f := findings{model: m}
	for _, o := range m.objects() {
		if o.layer == nil {
			f.checkCustom(o)
		}
	}
	f.checkCompileNames()
	return len(f.list) > 0
}

// wayOut is the advice where the file cannot simply be corrected.
func (t *trial) wayOut() string {
	switch {
	case t.release == keras2:
		return "Load it with Keras 3 (TensorFlow 2.16 or later). To move to Keras 2, build the model there and copy the weights with get_weights and set_weights."
	case t.major() == 3:
		return "Build the model from its code, call load_weights with this file, and save it as .keras."
	}
	return "Load it with Keras 2: pip install tf_keras, and import tf_keras as keras. To move to Keras 3, build the model there and copy the weights with get_weights and set_weights."
}

const (
	hasBfloat16     = "Has bfloat16 weights, which Keras writes to an .h5 file but cannot read from one."
	withoutSafeMode = "If you trust the author, load it with safe_mode=False."
)

// tryFormat reports whether the config is worth a look.
func (t *trial) tryFormat() bool {
	reject := func(problem, advice string) { t.add(formatRejected, t.fileName(), nil, problem, advice) }
	isFolder := t.ID == archiveID && !t.isZip
	switch {
	case t.ID == weightsID:
		reject("Holds only weights, and load_model needs a config too.", "Build the model in code, and call its load_weights. tfloupe diff MODEL WEIGHTS says whether they fit.")
		return false
	case t.major() == 1:
		reject("Was written by Keras 1, whose layers have other arguments and other weights.", "Load it in Keras 2.2, which converts them, and save it again.")
		return false
	case t.ID == configID:
		reject("Holds only a config, and load_model needs weights too.", "Read it with keras.models.model_from_json. Any other finding here applies to that as well.")
	case isFolder && t.enclosingZip() != "":
		t.add(formatRejected, path.Base(t.enclosingZip()), nil, "Has a folder around the model's files, where Keras does not look.", "Zip the files themselves, without the folder.")
	case isFolder && t.release == keras2:
		reject("Is an unzipped model, which only Keras 3 loads.", "Zip the files in it, without a folder around them, under a name that ends in .keras.")
	case t.isZip && !t.isNamed(".keras"):
		reject("Is a .keras file under another name, and Keras goes by the name.", "Give it the ending .keras.")
	case t.ID == legacyID && t.release == keras3 && !t.isNamed(".h5", ".hdf5"):
		reject("Is an HDF5 file, which Keras 3 loads only under a name that ends in .h5 or .hdf5.", "Give it the ending .h5.")
	case t.ID == legacyID && t.major() == 3 && t.store != nil && slices.ContainsFunc(t.store.all, func(w *weights.Weight) bool { return w.DType == tensor.Bfloat16 }):
		reject(hasBfloat16, "Save the model again as .keras, from the program that built it.")
	case t.store.isByPath() && t.store.hasOldPaths:
		reject("Has its weights under the paths of Keras 2.13 and 2.14, where no later release looks.", "Load it in the release that wrote it, and save it as .h5.")
	case t.store.isByPath() && t.store.hasBackslashes:
		reject("Was saved by Keras 2 on Windows, with backslashes in the paths of its weights. Only Keras 2 on Windows finds them.", "Load it in Keras 2 on Windows, and save it as .h5.")
	}
	return t.root != nil
}

// enclosingZip is the .keras file that the model's folder lies in, or "".
func (m *model) enclosingZip() string {
	if outer := path.Dir(m.Path); strings.HasSuffix(outer, ".keras") && m.source.IsArchive(outer) {
		return outer
	}
	return ""
}

func (t *trial) tryCode(o object) {
	hasSafeMode := t.release == keras3 || t.ID == archiveID
	switch {
	case hasSafeMode && len(o.bytecodes()) > 0:
		t.add(argumentRejected, "Lambda.function", o.layer, "Is Python bytecode, which "+t.title()+" refuses in safe mode.", withoutSafeMode)
	case t.release == keras3 && o.class() == "TFSMLayer":
		t.add(argumentRejected, "TFSMLayer.filepath", o.layer, "Names a SavedModel to load, which "+t.title()+" refuses in safe mode.", withoutSafeMode)
	case t.release == keras3 && o.class() == "TorchModuleWrapper":
		t.add(argumentRejected, "TorchModuleWrapper.module", o.layer, "Is a pickle, which "+t.title()+" refuses in safe mode.", withoutSafeMode)
	}
}

// isReadAsLegacy reports whether Keras 3 builds an object with its loader for old configs, which adjusts a few arguments.
func isReadAsLegacy(o object) bool { return o.isListed() && !o.entry.Get("module").Exists() }

// tryClass reports whether the table has the class's arguments.
func (t *trial) tryClass(o object) bool {
	class, module := o.class(), o.entry.Get("module").Text()
	problem, advice := t.title()+" has no such class.", t.wayOut()
	var isMissing bool
	switch {
	case kerasconfig.IsModelClass(class):
		isMissing = t.release == keras3 && strings.Contains(module, ".engine.") || t.release == keras2 && strings.Contains(module, ".models.")
		problem = "Is stored under the module " + module + ", which " + t.title() + " does not have."
	case o.isOperator() && t.major() == 3:
		isMissing = t.release == keras2 || module == "" && !slices.Contains([]string{"Concatenate", "Softmax", "Identity"}, class)
		if t.release == keras3 {
			problem = "Is an operator, and the HDF5 format does not store where to find one."
		}
	case o.isPolicy():
		isMissing = t.release == keras2 && class != "Policy" || t.release == keras3 && class == "Policy" && t.ID == legacyID
		advice = `Replace each such dtype in the config with the policy's name, such as "float32".`
	case t.release == keras2:
		isMissing = t.major() == 3 && !t.has(class)
		if class == "SpectralNormalization" {
			isMissing, problem = true, t.title()+" saves this class, but cannot build it from a file."
		}
	default:
		isLegacyClass := slices.Contains([]string{"RandomHeight", "RandomWidth", "ThresholdedReLU"}, class)
		// A class that is not public, such as ConvNeXt's LayerScale, is imported from the module that defines it.
		isImported := t.major() == 3 && (!o.isListed() || strings.HasPrefix(module, "keras.src."))
		isMissing = !t.has(class) && !isImported || isLegacyClass && isReadAsLegacy(o)
	}
	if isMissing {
		t.reject(o, classMissing, class, class, problem, advice)
	}
	return !isMissing && !o.isOperator() && t.has(class) && (t.release == keras3 || t.major() == 3)
}

// reject files a refusal under the code of the training config if that is where the object is.
func (t *trial) reject(o object, code, subject, compileSubject, problem, advice string) {
	if o.layer == nil {
		t.add(compileRejected, compileSubject, nil, problem, "Load it with compile=False, and call compile yourself if you need to train it.")
	} else {
		t.add(code, subject, o.layer, problem, advice)
	}
}

// renamed has the arguments that only need another name in Keras 2, and in Keras 3.
var renamed = map[release]map[string]string{
	keras2: {"batch_shape": "batch_input_shape", "negative_slope": "alpha"},
	keras3: {"lr": "learning_rate"},
}

func (t *trial) tryArguments(o object) {
	class := o.class()
	for argument, value := range o.config().Members() {
		var problem, fix string
		switch isKeras3 := t.release == keras3; {
		case isKeras3 && argument == "batch_input_shape" && isReadAsLegacy(o):
		case isKeras3 && o.layer == nil && slices.Contains([]string{"jit_compile", "is_legacy_optimizer"}, argument) && class != o.entry.Class():
		case !t.takes(class, argument):
			problem, fix = fmt.Sprintf("%s does not take the argument %s in %s.", class, argument, t.title()), t.fixFor(argument, value)
		case strings.HasSuffix(argument, "activation") && isStockFunction(value.Text()) && !t.takes(activationsRow, value.Text()):
			problem = fmt.Sprintf("%s has no activation %s.", t.title(), value.JSON())
		case isKeras3:
			problem, fix = refusedValue(o, argument, value)
		}
		if problem == "" {
			continue
		}
		t.reject(o, argumentRejected, class+"."+argument, argument, problem, cmp.Or(fix, t.wayOut()))
	}
}

// fixFor offers to remove an argument only where that leaves the layer as it was.
func (t *trial) fixFor(argument string, value kerasconfig.Value) string {
	isHarmless := !value.IsSet() || value.JSON() == "false" || argument == "groups" && value.Int(0) == 1 ||
		slices.Contains([]string{"dtype", "trainable", "seed", "batch_input_shape", "query_shape", "key_shape", "value_shape", "kernel_initializer"}, argument)
	switch other := renamed[t.release][argument]; {
	case other != "":
		return "Rename it to " + other + " in the config."
	case isHarmless:
		return "Remove it from the config, which does not change what the layer computes."
	}
	return ""
}

// refusedValue knows where Keras 3 takes an argument, but not as it is stored.
func refusedValue(o object, argument string, value kerasconfig.Value) (problem, fix string) {
	isAxisList := argument == "axis" && value.IsList() && strings.HasSuffix(o.class(), "Normalization")
	switch {
	case isAxisList && isReadAsLegacy(o) && len(value.Shape()) != 1 && strings.HasPrefix(value.JSON(), "["):
		return "Keras 3's loader for HDF5 drops an axis that is not one number, and the weights then do not fit.", ""
	case isAxisList && !isReadAsLegacy(o) && o.class() == "BatchNormalization":
		return "Is a list, and Keras 3 takes only one number.", "Replace the list in the config with the number in it."
	case argument == "score_mode" && value.Text() == "dot" && isReadAsLegacy(o):
		return `Keras 3's loader for HDF5 takes "dot" for a function.`, "Remove it from the config, since it is the default."
	case argument == "reduction" && value.Text() == "auto":
		return `Keras 3 has no reduction "auto".`, ""
	}
	return "", ""
}

func (t *trial) tryLayer(l *kerasconfig.Layer) {
	place := object{layer: l}.place()
	if t.release == keras3 && strings.Contains(l.Name, "/") {
		t.add(nameRejected, l.Name, l, "Has a slash, which Keras 3 allows in no name.", "Replace the slash wherever the config has this name.")
	}
	if t.release == keras3 && t.major() == 3 && t.ID == archiveID && t.isSharedInVain(l) {
		t.add(graphRejected, place, l, "Is also a layer of another model in this file, which Keras 3 saves but cannot put together again.",
			"Build the model from its code, and call load_weights with this file.")
	}
	switch {
	case l.Graph == nil:
	case t.release == keras2 && t.major() == 3 && !l.Graph.IsSequential:
		t.add(graphRejected, place, l, "Lists the calls of its layers in Keras 3's way, which Keras 2 cannot read.", t.wayOut())
	case t.release == keras2 || t.major() == 3:
	case l.Config.IsList():
		t.add(graphRejected, place, l, "Has a bare list of layers for its config, as Keras wrote before 2.2.3.", t.wayOut())
	case l.Parent == nil:
	case l.Parent.Graph.IsSequential && !l.Graph.IsSequential && l != l.Parent.Graph.Layers[len(l.Parent.Graph.Layers)-1]:
		t.add(graphRejected, place, l, "Gives a list of one tensor in Keras 3, where the next layer of the Sequential model needs a tensor.", t.wayOut())
	case !l.Parent.Graph.IsSequential && l.IsCountedFromOne && (l.Graph.IsSequential || feedsALayer(l)):
		t.add(graphRejected, place, l, "Keras 2 counts the calls of this nested model from 1, and Keras 3 from 0, so Keras 3 does not find its call.", t.wayOut())
	}
}

// isSharedInVain knows two faults of Keras 3. If the first entry of a shared layer has no id, it builds a second layer, which
// finds no weights. If it has one, a Functional model takes the other model's call of the layer for its own.
func (t *trial) isSharedInVain(l *kerasconfig.Layer) bool {
	if t.binder == nil {
		return false
	}
	first := t.original(l)
	if first == l || l.Kind == kerasconfig.Input {
		return t.isUnlinked[l]
	}
	// Where both models start from one input, the two calls can be the same one.
	a, b := first.Parent.Graph, l.Parent.Graph
	hasSharedInput := t.original(a.Layers[0]) == t.original(b.Layers[0])
	return !hasSharedInput && (!a.IsSequential || !b.IsSequential)
}

func feedsALayer(l *kerasconfig.Layer) bool {
	return slices.ContainsFunc(l.Calls, func(call *kerasconfig.Call) bool { return call.IsConsumed })
}

// tryCompileNames is for the loader of HDF5 files, which does not know every short name.
func (t *trial) tryCompileNames() {
	if t.ID != legacyID || t.release == keras2 && t.major() != 3 {
		return
	}
	for _, use := range [...]struct{ key, row string }{{"loss", lossesRow}, {"metrics", metricsRow}, {"weighted_metrics", metricsRow}} {
		for _, name := range namesIn(t.compile.Get(use.key)) {
			if isStockFunction(name) && !t.takes(use.row, name) {
				t.reject(object{}, "", "", name, fmt.Sprintf("%s does not find this name when it reads the %s of an HDF5 file.", t.title(), use.key), "")
			}
		}
	}
}
