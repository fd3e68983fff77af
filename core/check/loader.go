package check

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/ops"
)

var (
	firstWithObjects, _ = ops.ParseRelease("2.0")
	firstWithKeras3, _  = ops.ParseRelease("2.16")
)

// loaderCodes are the findings for which tf.saved_model.load fails, though a session loads the model.
var loaderCodes = []Code{KerasMissingInTarget, SlotsNotLoadable, UnregisteredType}

// loaderFindings are those that concern the target's Python, not its ops.
func (c *Checker) loaderFindings(target ops.Release) (findings []Finding) {
	main := c.model.Main()
	if target < firstWithObjects || main == nil || main.Objects == nil {
		return nil
	}
	hasSlots := func(class string) bool {
		return slices.ContainsFunc(main.Objects.Objects, func(object objects.Object) bool { return object.Class == class && len(object.Slots) > 0 })
	}
	fails := ", on which tf.saved_model.load in TensorFlow " + target.String() + " fails with "
	if target >= firstWithKeras3 && hasSlots("optimizer") {
		findings = append(findings, newFinding(KerasMissingInTarget, "", "The model holds a Keras 2 optimizer"+fails+`"no attribute 'add_slot'".`,
			"Load with 2.15 or older, or export again with include_optimizer=False."))
	}
	if hasSlots("_generic_user_object") {
		findings = append(findings, newFinding(SlotsNotLoadable, "", "The model holds a TF1 optimizer with slots"+fails+`"no attribute 'add_slot'".`,
			"Load it in a session, with tf.compat.v1.saved_model.load, or delete the optimizer from the object and export again."))
	}
	for _, name := range c.unregisteredTypes() {
		findings = append(findings, newFinding(UnregisteredType, name, "A function takes or returns this type"+fails+`"has not been registered".`,
			"Import the module that defines it before loading the model."))
	}
	return findings
}

// builtInTypes are the type specs that TensorFlow registers, besides those of its linear operators.
var builtInTypes = strings.Fields(`tf.AnonymousExtensionType.Spec tf.BoundedTensorSpec tf.DynamicRaggedShape.Spec tf.EagerWeakTensor.Spec
	tf.GraphWeakTensor.Spec tf.NoneTensorSpec tf.RaggedTensorSpec tf.RowPartitionSpec tf.SparseTensorSpec tf.StructuredTensor.Spec
	tf.StructuredTensorSpec tf.TensorArraySpec tf.TensorSpec tf.WeakTensor.Spec`)

func findUnregisteredTypes(all *objects.Graph) (names []string) {
	seen := map[string]bool{}
	var visit func(objects.Value) // no deeper than a protobuf nests
	visit = func(value objects.Value) {
		isBuiltIn := slices.Contains(builtInTypes, value.Name) || strings.HasPrefix(value.Name, "tf.linalg.LinearOperator")
		if value.Class == "REGISTERED_TYPE_SPEC" && !isBuiltIn && !seen[value.Name] {
			seen[value.Name], names = true, append(names, value.Name)
		}
		for _, item := range value.Items {
			visit(item)
		}
	}
	for _, trace := range all.Traces {
		for _, structure := range []objects.Structure{trace.Arguments, trace.Result} {
			value, _ := structure.Decode() // damage is a finding of its own
			visit(value)
		}
	}
	return names
}
