package behaviour

import (
	"bytes"
	"hash/maphash"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// compareLeaves compares what two ops take in one place, and reports whether that may change a shape.
func (j *judge) compareLeaves(a, b *Stored, user int32) (mayResize bool) {
	t := &j.b.terms[user]
	isAlike := a.DType == b.DType && a.Shape.Equal(b.Shape)
	if (a.isVariable || a.fill != nil) && (b.isVariable || b.fill != nil) {
		j.stateUses = append(j.stateUses, stateUse{j.site(t), [2]*Stored{a, b}})
	}
	switch {
	case a.fill != nil && b.fill != nil:
		j.compareTables(a, b, t)
		return false
	case a.file != "" && b.file != "":
		j.compareFiles(a, b, t)
		return false
	case !a.isTensor() || !b.isTensor():
		j.add(&j.Changes, Change{Site: j.site(t), Kind: Inputs, Subject: t.shownOp(), A: a.Name, B: b.Name, Detail: t.shownOp() + " took " + a.Name + ", and now takes " + b.Name})
		return true
	case !isSameSlice(a.slice, b.slice):
		j.isPaired[a], j.isPaired[b] = true, true
		j.doubt("The variable " + b.Name + " is split into other partitions.")
		return false
	case a.isWeight() || b.isWeight() || a.weight != nil && a.weight.Quantization != nil || b.weight != nil && b.weight.Quantization != nil:
		j.addPair(a, b, t, true)
		return !isAlike
	case isAlike && a.isWhole && b.isWhole && bytes.Equal(a.sample, b.sample):
		return false
	}
	const maxSpelled = 4096
	from, to := a.values(maxSpelled), b.values(maxSpelled)
	if from == nil || to == nil {
		j.addPair(a, b, t, false)
		return !isAlike
	}
	c, differs := changeOfValues(a, b, from, to)
	if c.resized = changedSizes(t, from, to, b.DType); !differs || j.isResized[user] && followsFromInput(t, c.resized) {
		return false
	}
	c.Site = j.site(t)
	if c.name(j.constantName(b, user)); isAlike && isInModule(t.body) && t.op == "concatenate" && b.DType == tensor.Int32 { // a part of a symbolic shape
		j.spelledSizes = append(j.spelledSizes, c)
		return false
	}
	j.add(&j.Changes, c)
	return !isAlike || b.DType.Class() != tensor.ClassFloat
}

func isSameSlice(a, b *link.Slice) bool {
	return a == b || a != nil && b != nil && slices.Equal(a.Start, b.Start) && a.Shape.Equal(b.Shape)
}

func (j *judge) addPair(a, b *Stored, user *term, isWeight bool) {
	j.isPaired[a], j.isPaired[b] = true, true
	key := [2]any{a, b}
	if a.slice != nil {
		key = [2]any{a.weight, b.weight}
	}
	if j.isNew(key) {
		j.Pairs = append(j.Pairs, Pair{j.site(user), a, b, isWeight})
	}
}

func (j *judge) constantName(s *Stored, user int32) string {
	for onlySpreads(&j.b.terms[user]) && len(j.b.usesOf(user)) == 1 {
		user = j.b.usesOf(user)[0].term
	}
	t := &j.b.terms[user]
	isUnderRoot := slices.ContainsFunc(j.b.usesOf(user), func(u use) bool { return strings.HasSuffix(strings.ToLower(j.b.terms[u.term].op), "sqrt") })
	switch {
	case s.isVariable:
		return s.Name
	case t.isInput:
		return "the default"
	case (t.op == "AddV2" || t.op == "add") && len(s.Shape) == 0 && isUnderRoot:
		return "epsilon"
	case t.stored != nil:
		return "the constant"
	}
	slots := t.body.Graph().InputSlots(t.node)
	at := slices.IndexFunc(t.operands, func(r ref) bool { return j.b.at(r).stored == s })
	if at > 0 && at < len(slots) && len(slots[at].Name) > 1 && !slots[at].IsList && !t.hasFunctions { // "axis" says more than "y"
		return "the " + t.shownOp() + " " + slots[at].Name
	}
	return "the " + t.shownOp() + " constant"
}

// changeOfValues leaves the change to be named.
func changeOfValues(a, b *Stored, from, to []tensor.Value) (c Change, differs bool) {
	const few = 8
	c = Change{Kind: Constant, A: spellValues(from, a.Shape), B: spellValues(to, b.Shape)}
	if a.DType != b.DType || !a.Shape.Equal(b.Shape) {
		if c.A == c.B || a.DType != b.DType {
			c.A, c.B = a.DType.String()+" "+a.Shape.String()+" "+c.A, b.DType.String()+" "+b.Shape.String()+" "+c.B
		}
		c.Transition = "from " + c.A + " to " + c.B
		return c, true
	}
	var words []string
	for i := range from {
		isNumber := a.DType.Class() == tensor.ClassFloat || a.DType.Class() == tensor.ClassComplex
		if from[i].String() == to[i].String() || isNumber && from[i].Complex() == to[i].Complex() {
			continue
		}
		if words = append(words, ""); len(c.Rows) < maxRows {
			row := Row{Label: append(tensor.Shape{}, tensor.Whole(a.Shape).Index(int64(i))...).String()}
			row.A, row.B = whereTheyDiffer(from[i].String(), to[i].String())
			c.Rows, words[len(words)-1] = append(c.Rows, row), "from "+row.A+" to "+row.B+" at "+row.Label
		}
	}
	c.More, c.Transition = len(words)-len(c.Rows), prose.Series(words, few)
	if len(a.Shape) == 0 && len(c.Rows) > 0 {
		c.A, c.B = c.Rows[0].A, c.Rows[0].B
	}
	if len(from) == 1 || len(from) <= few && a.DType.Class() == tensor.ClassSigned {
		c.Transition, c.Rows = "from "+c.A+" to "+c.B, nil
	}
	return c, len(words) > 0
}

func spellValues(values []tensor.Value, shape tensor.Shape) string {
	const few = 8
	text := join(values[:min(len(values), few)], func(v tensor.Value) string { return clip(v.String()) })
	switch {
	case len(shape) == 0:
		return text
	case len(values) > few:
		text += ", …"
	}
	return "[" + text + "]"
}

func (j *judge) compareTables(a, b *Stored, user *term) {
	if !j.isNew([2]*Stored{a, b}) {
		return
	}
	var tables [2]*entries
	for side, s := range []*Stored{a, b} {
		var doubt string
		if tables[side], doubt = s.fill(); doubt != "" {
			j.cannotCompare(side, doubt)
			return
		}
	}
	if c, differs := changeOfEntries(tables[0], tables[1]); differs {
		c.Site = j.site(user)
		j.add(&j.Changes, c)
		j.addAssets(tables[0].file, tables[1].file)
	}
}

func (j *judge) addAssets(a, b string) {
	if names := [2]string{path.Base(a), path.Base(b)}; a != "" && b != "" && j.isNew(names) {
		j.Assets = append(j.Assets, names)
	}
}

func (j *judge) compareFiles(a, b *Stored, user *term) {
	if !j.isNew([2]*Stored{a, b}) {
		return
	}
	var sums [2]uint64
	for side, s := range []*Stored{a, b} {
		var hash maphash.Hash
		hash.SetSeed(seed)
		err := format.Of(s.owner.opened).ReadAsset(s.file, func(file *io.SectionReader) error {
			_, err := io.Copy(&hash, file)
			return err
		})
		if sums[side] = hash.Sum64(); err != nil {
			j.cannotCompare(side, "the asset "+s.file+", which cannot be read")
			return
		}
	}
	if sums[0] != sums[1] {
		j.add(&j.Changes, Change{Site: j.site(user), Kind: Constant, Subject: "the file", A: a.file, B: b.file, Detail: "the file " + b.file + " has other contents"})
		j.addAssets(a.file, b.file)
	}
}
