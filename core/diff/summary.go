package diff

import "github.com/tfloupe/tfloupe/core/tensor"

// A Summary is what "tfloupe diff --json" prints. Every list is sorted, and none is nil.
type Summary struct {
	Behaviour *BehaviourSummary `json:"behaviour,omitempty"` // nil unless both have a graph
	Weights   []WeightChange    `json:"weights"`             // paired by place, or else by name
	Copies    []Copies          `json:"copies"`

	Restore    RestoreSummary    `json:"restore"`
	Signatures SignatureSummary  `json:"signatures"`
	Tensors    TensorSummary     `json:"tensors"`
	Constants  TensorSummary     `json:"constants"`
	Ops        map[string][2]int `json:"ops"` // the counts in A and B, where they differ

	LoadWeights *LoadSummary `json:"load_weights,omitempty"` // nil unless A is a Keras model, and B has Keras's weights
}

// A RestoreSummary says what restoring A's checkpoint into B does. Its lists hold keys of B.
type RestoreSummary struct {
	Outcome   Outcome  `json:"outcome"`
	MatchedBy string   `json:"matched_by"` // "objects", "key", "name", or "" if not applicable
	Weights   []string `json:"weights"`    // that get no value
	Optimizer []string `json:"optimizer"`  // likewise, of the optimizer's state
}

// A SignatureSummary lists signature keys.
type SignatureSummary struct {
	Removed  []string `json:"removed"`
	Added    []string `json:"added"`
	Changed  []string `json:"changed"`  // in a port's key, dtype or shape
	Breaking []string `json:"breaking"` // a call that works with A may not work with B
	Moved    []Move   `json:"moved"`
}

// A Move is a port whose tensor has another name. Those of components are joined by commas.
type Move struct {
	Signature string `json:"signature"`
	Direction string `json:"direction"` // "input" or "output"
	Port      string `json:"port"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// A TensorSummary lists checkpoint keys, or the names of Const nodes.
type TensorSummary struct {
	Removed        []string     `json:"removed"`
	Added          []string     `json:"added"`
	Reshaped       []string     `json:"reshaped"`
	Retyped        []string     `json:"retyped"`
	Changed        []Change     `json:"changed"`
	Renamed        []Rename     `json:"renamed"`         // suggestions; Removed and Added still list them
	RenamedChanged []Change     `json:"renamed_changed"` // those with other values, by their key in B
	Unreadable     []Unreadable `json:"unreadable"`

	Counterparts []Counterpart `json:"counterparts,omitzero"` // nil unless a side is a converted model
}

// A Change is a tensor that has other values.
type Change struct {
	Key       string   `json:"key"`
	Name      string   `json:"name"` // that people know it by
	Count     int64    `json:"count"`
	MaxAbs    *float64 `json:"max_abs"`    // nil unless the values are numbers
	NonFinite int64    `json:"non_finite"` // how many of Count differ by no finite amount
}

// A Rename pairs a key of A with what it is probably called in B.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// An Unreadable is a tensor whose values could not be compared.
type Unreadable struct {
	Key     string `json:"key"`
	Problem string `json:"problem"`
}

// Summary lists the differences. Those in values are complete once Run has finished.
func (d *Diff) Summary() *Summary {
	s := &Summary{
		Restore:     RestoreSummary{d.outcome(), string(d.restore.matching), []string{}, []string{}},
		Signatures:  summarizeSignatures(d.signatures),
		Tensors:     summarizeTensors(d.tensors),
		Constants:   summarizeTensors(d.constants),
		Ops:         map[string][2]int{},
		LoadWeights: d.loadSummary(),
		Behaviour:   d.behaviourSummary(),
		Weights:     d.weightChanges(),
		Copies:      append([]Copies{}, d.copies...),
	}
	s.Tensors.Counterparts = d.conversion.summary()
	for i := range d.tensors {
		t := &d.tensors[i]
		addIf(&s.Restore.Weights, t.effect() > restored && t.B.need == needed, t.Key)
		addIf(&s.Restore.Optimizer, t.effect() > restored && t.B.need == neededToTrain, t.Key)
	}
	for _, op := range d.ops {
		if op.A != op.B {
			s.Ops[op.Name] = [2]int{op.A, op.B}
		}
	}
	return s
}

func addIf(keys *[]string, condition bool, key string) {
	if condition {
		*keys = append(*keys, key)
	}
}

func summarizeSignatures(signatures []Signature) SignatureSummary {
	s := SignatureSummary{[]string{}, []string{}, []string{}, []string{}, []Move{}}
	for i := range signatures {
		each := &signatures[i]
		addIf(&s.Removed, each.B == nil, each.Key)
		addIf(&s.Added, each.A == nil, each.Key)
		addIf(&s.Changed, each.isChanged(), each.Key)
		addIf(&s.Breaking, each.breaksCallers(), each.Key)
		for _, port := range each.ports {
			if port.isMoved() {
				s.Moved = append(s.Moved, Move{each.Key, port.direction(), port.Key, tensorNames(port.A), tensorNames(port.B)})
			}
		}
	}
	return s
}

func summarizeTensors(tensors []Tensor) TensorSummary {
	s := TensorSummary{[]string{}, []string{}, []string{}, []string{}, []Change{}, []Rename{}, []Change{}, []Unreadable{}, nil}
	for i := range tensors {
		t := &tensors[i]
		addIf(&s.Removed, t.B == nil, t.Key)
		addIf(&s.Added, t.A == nil, t.Key)
		addIf(&s.Reshaped, t.isReshaped(), t.Key)
		addIf(&s.Retyped, t.isRetyped(), t.Key)
		values, _ := t.Values()
		switch {
		case t.B == nil && t.Partner != nil:
			s.Renamed = append(s.Renamed, Rename{t.Key, t.Partner.Key})
		case values.Problem != nil:
			s.Unreadable = append(s.Unreadable, Unreadable{t.Key, values.Problem.Error()})
		case values.Count > 0 && t.Partner != nil:
			s.RenamedChanged = append(s.RenamedChanged, t.change(values.Difference))
		case values.Count > 0:
			s.Changed = append(s.Changed, t.change(values.Difference))
		}
	}
	return s
}

func (t *Tensor) change(found tensor.Difference) Change {
	change := Change{Key: t.Key, Name: t.name, Count: found.Count, NonFinite: found.NonFinite}
	if t.B.DType.Size() > 0 {
		change.MaxAbs = &found.MaxAbs
	}
	return change
}

// Differs reports whether any difference was found. Unreadable tensors are none.
func (s *Summary) Differs() bool {
	sig := &s.Signatures
	return len(sig.Removed)+len(sig.Added)+len(sig.Changed)+len(sig.Breaking)+len(sig.Moved)+len(s.Ops) > 0 ||
		s.Tensors.differs() || s.Constants.differs() || s.Behaviour != nil && s.Behaviour.Same != nil && !*s.Behaviour.Same
}

func (s *TensorSummary) differs() bool {
	return len(s.Removed)+len(s.Added)+len(s.Reshaped)+len(s.Retyped)+len(s.Changed) > 0
}
