package diff

// Advice says what a restore does with a tensor, in a phrase, and what to do about it, in
// sentences. Either may be empty.
func (d *Diff) Advice(t *Tensor) (consequence, remedy string) {
	if t.B == nil && t.Partner != nil {
		t = t.Partner
	}
	leaveOut := "Leave it out of the objects that you restore, then train it again."
	if d.restore.isStrict {
		leaveOut = "Leave it out of the Saver's var_list, initialize it, then train it again."
	}
	switch {
	case t.IsConstant || t.IsPaired || d.restore.matching == "":
		return "", ""
	case t.B == nil && t.isRead:
		return "A restore reads it into another key", ""
	case t.B == nil:
		return "A restore does not read it", "Nothing in B takes this value. If that is not what you meant, look for a renamed or removed layer."
	case t.B.need == notNeeded:
		return "A restore does not need it", ""
	case t.effect() == restored:
		return "A restore fills it from A", ""
	case t.effect() == damaged:
		return "A restore stops here, at data that is missing or damaged", "Copy or download the files of A again."
	case t.effect() == mismatched && t.source.A.DType != t.B.DType:
		return "A restore stops here with a dtype mismatch",
			"TensorFlow does not convert on restore. Read the value with tf.train.load_variable, cast it and assign it."
	case t.effect() == mismatched:
		return "A restore stops here with a shape mismatch", d.classHint(t) + leaveOut
	}
	consequence = "A restore leaves its initial value, and raises no error"
	if d.restore.isStrict {
		consequence = "A restore stops here with NotFoundError"
	}
	switch {
	case t.Partner != nil && d.restore.isStrict:
		return consequence, "Give the Saver a var_list that maps each key in A to its variable in B, or use tf.compat.v1.train.init_from_checkpoint."
	case t.Partner != nil && d.restore.matching == byObjects:
		return consequence, "TensorFlow matches objects by the attribute names that lead to them. Restore through a tf.train.Checkpoint that holds B's objects under the names that they have in A."
	case t.Partner != nil:
		return consequence, "TensorFlow matches a Saver's keys with the names of variables. Name the variable as its key in A, or assign it from tf.train.load_variable."
	case t.isOptimizer() && d.restore.isStrict:
		return consequence, "Restore only the weights, and initialize the optimizer."
	case t.isOptimizer():
		return consequence, "The optimizer starts afresh, which matters only if you resume training."
	case d.restore.isStrict:
		return consequence, leaveOut
	}
	return consequence, "Train it, or assign it yourself. To be told of such gaps, call assert_existing_objects_matched on the result of restore."
}

// classHint notices a last axis that changed along with that of an output.
func (d *Diff) classHint(t *Tensor) string {
	a, b := t.source.A.Shape, t.B.Shape
	axis := changedAxis(a, b)
	if axis < 0 || axis != len(a)-1 {
		return ""
	}
	for i := range d.signatures {
		for _, port := range d.signatures[i].ports {
			if !port.IsOutput || !port.inBoth() {
				continue
			}
			if at := changedAxis(port.A.Shape, port.B.Shape); at >= 0 && port.A.Shape[at] == a[axis] && port.B.Shape[at] == b[axis] {
				return "Only the last axis differs, and the output " + port.Key + " changed with it, so the number of classes probably changed. "
			}
		}
	}
	return ""
}

// Advice is like the Diff's, for the callers of a port.
func (p *Port) Advice() (consequence, remedy string) {
	switch {
	case p.breaksCallers() && p.IsOutput:
		return "Callers that read it must change", "Update them, or export B with a second signature that gives the old outputs."
	case p.breaksCallers():
		return "Calls that work with A can fail with B", "Update them, or export B with a second signature that takes the old inputs."
	case p.isMoved():
		return "Callers that use its key are not affected",
			"Code that names the tensor itself, as with the C API or Session.run, gets another tensor or an error. Look the name up in the signature instead."
	}
	return "Callers are not affected", ""
}
