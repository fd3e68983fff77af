package diff

import (
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A placed tensor is one whose values the behaviour depends on.
type placed struct {
	*Tensor
	isWeight bool
}

// pairWeights pairs by place what the signatures read, and the other weights by name.
func (d *Diff) pairWeights(ctx context.Context) error {
	isTaken, keys := map[*weights.Weight]bool{}, inline.Names{}
	pairOf := func(a, b *Spec) Tensor {
		t := Tensor{A: a, B: b, IsPaired: true}
		for _, spec := range []*Spec{a, b} {
			if spec != nil {
				isTaken[spec.weight] = true
			}
		}
		if t.Key = t.either().key; b == nil {
			t.Key = "-" + t.Key
		}
		t.Key = keys.Take(t.Key)
		t.namePair()
		return t
	}
	var inOrder []string
	for i := 0; d.behaviour != nil && i < len(d.behaviour.Pairs); i++ {
		pair := &d.behaviour.Pairs[i]
		t := pairOf(specOfStored(pair.A, pair.Layer), specOfStored(pair.B, pair.Layer))
		if t.site = &pair.Site; pair.IsWeight {
			d.paired, inOrder = append(d.paired, t), append(inOrder, t.Key)
		} else {
			d.placed = append(d.placed, placed{&t, false})
		}
	}
	if !d.isAcrossConversion {
		pairs, err := pairByName(ctx, d.a.weightsBut(isTaken, d.isBehaviourCompared()), d.b.weightsBut(isTaken, d.isBehaviourCompared()))
		if err != nil {
			return err
		}
		for _, pair := range pairs {
			d.paired = append(d.paired, pairOf(pair[0], pair[1]))
		}
	}
	sort.Slice(d.paired, func(i, j int) bool { return d.paired[i].Key < d.paired[j].Key })
	d.sites = map[*weights.Weight]*behaviour.Site{}
	for _, key := range inOrder {
		t := d.Paired(key)
		if d.placed = append(d.placed, placed{t, true}); t.B != nil && t.B.HasValues() {
			d.sites[t.B.weight] = t.site
		}
	}
	d.isRekeyed = !d.isAcrossConversion && d.keysMislead()
	return nil
}

// keysMislead is false where a weight keeps its key, or gets one that the other side lacks in a model of the same kind.
func (d *Diff) keysMislead() bool {
	isCopy := func(w weights.Weight) bool { return w.Role == weights.SecondCopy }
	hasMoved := func(t Tensor) bool {
		if t.A != nil && !t.A.HasValues() || t.B != nil && !t.B.HasValues() {
			return false // and so no key
		}
		if !t.inBoth() {
			key := d.Tensor(t.either().key)
			return key == nil || key.inBoth()
		}
		a, b := d.Tensor(t.A.key), d.Tensor(t.B.key)
		return a == nil || b == nil || t.A.name != t.B.name && t.B.isNumbered() || a != b && (a.inBoth() || b.inBoth() || t.A.isNumbered() || t.B.isNumbered() || !d.isTensorFlow())
	}
	return slices.ContainsFunc(d.paired, hasMoved) || slices.ContainsFunc(d.a.list.Keyed(), isCopy) || slices.ContainsFunc(d.b.list.Keyed(), isCopy)
}

func specOfStored(s *behaviour.Stored, layer string) *Spec {
	if s == nil {
		return nil
	}
	spec := Spec{DType: s.DType, Shape: s.Shape, key: s.Name}
	if w := s.Weight(); w != nil {
		spec = specOf(w)
	}
	if spec.name, spec.need = s.Name, needed; spec.weight != nil && spec.weight.IsConstant && !strings.Contains(s.Name, "/") && layer != "" {
		spec.name = layer + "/" + s.Name // freezing calls it "unknown_3"
	}
	return &spec
}

// namePair leads with the variable's name, which a frozen graph has lost. The key comes second.
func (t *Tensor) namePair() {
	isFrozen := func(s *Spec) bool { return s.weight != nil && s.weight.IsConstant }
	named := t.either()
	if t.inBoth() && isFrozen(t.B) && !isFrozen(t.A) {
		named = t.A
	}
	if t.name = named.name; !isFrozen(named) {
		t.short = checkpoint.ShortKey(named.key)
	}
	if t.inBoth() && !isFrozen(t.A) && !isFrozen(t.B) && !strings.HasSuffix("/"+t.B.name, "/"+t.A.name) && !strings.HasSuffix(t.A.name, "/"+t.B.name) {
		t.name, t.short = t.A.name+" → "+t.B.name, ""
	}
}

func (s *side) weightsBut(isTaken map[*weights.Weight]bool, onlyKeyed bool) (specs []*Spec) {
	// Only the object graph tells a Keras 3 export's second copies, and that is lost with its data file.
	takenSums := map[string]uint32{}
	for _, spec := range s.specs {
		if w := spec.weight; w != nil && isTaken[w] && w.HasChecksum() && w.Problem() != nil {
			takenSums[w.Variable] = w.Parts[0].CRC
		}
	}
	isCopy := func(w *weights.Weight) bool {
		sum, found := takenSums[w.Variable]
		return found && w.Variable != "" && w.HasChecksum() && sum == w.Parts[0].CRC
	}
	for i := range s.specs {
		if w := s.specs[i].weight; w != nil && w.Role == weights.Weights && !isTaken[w] && !isCopy(w) {
			spec := s.specs[i]
			spec.name = behaviour.NameOf(w)
			specs = append(specs, &spec)
		}
	}
	for i := len(s.list.Keyed()); i < len(s.list.All) && !onlyKeyed && s.list.Store == nil; i++ {
		if w := &s.list.All[i]; w.Role == weights.Weights && !isTaken[w] {
			specs = append(specs, new(specOf(w)))
		}
	}
	return specs
}

// pairByName takes the surest evidence first. Only what is unique on both sides pairs. The rest follows with one side.
func pairByName(ctx context.Context, a, b []*Spec) (pairs [][2]*Spec, err error) {
	ending := func(parts int) func(*Spec) string {
		return func(s *Spec) string {
			name, _ := lastNames(asInKerasFile(s.name), parts)
			return name
		}
	}
	traits := []func(*Spec) string{
		func(s *Spec) string { return s.name + "\n" + s.key },
		func(s *Spec) string { return asInKerasFile(s.name) },
		ending(4), ending(3), (*Spec).firstBytes, ending(2),
		func(s *Spec) string { return s.key },
	}
	meter := progress.Start(ctx, "Pairing the weights", 0)
	for _, traitOf := range traits {
		if len(a) == 0 || len(b) == 0 {
			break
		}
		found, ofA := map[string][2]int{}, make([]string, len(a)) // 1 + the position, or -1 for several
		for side, specs := range [2][]*Spec{a, b} {
			for i, spec := range specs {
				trait := traitOf(spec)
				at := found[trait]
				if at[side] = i + 1; found[trait][side] != 0 || trait == "" {
					at[side] = -1
				}
				if found[trait] = at; side == 0 {
					ofA[i] = trait
				}
				if err := meter.Tick(); err != nil {
					return nil, err
				}
			}
		}
		for i, trait := range ofA {
			if at := found[trait]; at[0] > 0 && at[1] > 0 {
				pairs, a[i], b[at[1]-1] = append(pairs, [2]*Spec{a[i], b[at[1]-1]}), nil, nil
			}
		}
		isGone := func(s *Spec) bool { return s == nil }
		a, b = slices.DeleteFunc(a, isGone), slices.DeleteFunc(b, isGone)
	}
	for _, spec := range a {
		pairs = append(pairs, [2]*Spec{spec, nil})
	}
	for _, spec := range b {
		pairs = append(pairs, [2]*Spec{nil, spec})
	}
	return pairs, nil
}

// asInKerasFile spells "bi/forward_lstm/lstm_cell/kernel" as a Keras file does, "bi/forward/kernel".
func asInKerasFile(name string) string {
	name = strings.Replace(strings.TrimSuffix(name, ":0"), "/attention_output/", "/output/", 1)
	if !strings.Contains(name, "_cell") {
		return name
	}
	var parts []string
	for part := range strings.SplitSeq(name, "/") {
		switch direction, _, _ := strings.Cut(part, "_"); {
		case len(parts) > 0 && (direction == "forward" || direction == "backward"):
			parts = append(parts, direction)
		case !strings.HasSuffix(strings.TrimRight(part, "_0123456789"), "_cell"):
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/")
}

// firstBytes is evidence only where the key is none, and only for values that are not all alike.
func (s *Spec) firstBytes() string {
	const sampleSize = 256
	size, isKnown := s.Shape.Bytes(s.DType)
	if !isKnown || !s.isNumbered() && !s.weight.IsConstant && s.weight.HasChecksum() {
		return ""
	}
	values, err := s.Values()
	data, width := make([]byte, min(size, sampleSize)), s.DType.Size()
	if err != nil || len(data) <= width || tensor.ReadFull(values.Data, data, 0) != nil || string(data[width:]) == string(data[:len(data)-width]) {
		return ""
	}
	return s.String() + string(data)
}

// A WeightChange is a weight that differs, by its variable's name. That is nil on a side that lacks it.
type WeightChange struct {
	A      *string  `json:"a"`
	B      *string  `json:"b"`
	Kind   string   `json:"kind"` // "values", "reshaped", "retyped", "added" or "removed"
	Count  int64    `json:"count,omitempty"`
	MaxAbs *float64 `json:"max_abs,omitempty"`
}

// weightChange is not ok if none is known.
func (t *Tensor) weightChange() (c WeightChange, ok bool) {
	if t.A != nil {
		c.A = &t.A.name
	}
	if t.B != nil {
		c.B = &t.B.name
	}
	switch values, _ := t.Values(); {
	case t.A == nil:
		c.Kind = "added"
	case t.B == nil:
		c.Kind = "removed"
	case t.isReshaped():
		c.Kind = "reshaped"
	case t.isRetyped() || t.isRescaled():
		c.Kind = "retyped"
	case values.Count > 0:
		c.Kind, c.Count, c.MaxAbs = "values", values.Count, &values.MaxAbs
	}
	return c, c.Kind != ""
}

func (d *Diff) weightChanges() []WeightChange {
	changes := []WeightChange{}
	for i := range d.paired {
		if change, ok := d.paired[i].weightChange(); ok {
			changes = append(changes, change)
		}
	}
	return changes
}
