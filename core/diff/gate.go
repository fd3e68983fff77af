package diff

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Gate is a kind of difference that can stop a release.
type Gate string

// The gates. Later releases may add more.
const (
	SignatureGate Gate = "signatures" // a call that works with A may fail with B
	BehaviourGate Gate = "behaviour"  // B computes something else
	WeightGate    Gate = "weights"    // a weight differs by more than the tolerance
	RestoreGate   Gate = "restore"    // some weight gets no value from a restore, or from load_weights
)

// Fails reports, once Run has finished, whether the models differ in that way. The error says why that cannot be told.
func (d *Diff) Fails(gate Gate) (bool, error) {
	if d.behaviour == nil && (gate == SignatureGate || gate == BehaviourGate) {
		return false, errors.New("a side has no graph")
	}
	switch gate {
	case SignatureGate:
		return slices.ContainsFunc(d.signatures, func(s Signature) bool { return s.breaksCallers() }), nil
	case BehaviourGate:
		o := d.judgeBehaviour()
		if !o.differs() && o.reason() != "" {
			return false, errors.New(strings.TrimSuffix(o.reason(), "."))
		}
		return o.differs(), nil
	case WeightGate:
		return d.weightsDiffer()
	case RestoreGate:
		return d.restoreFails()
	}
	return false, fmt.Errorf("there is no gate %q", gate)
}

func (d *Diff) weightsDiffer() (bool, error) {
	if d.isAcrossConversion {
		return d.conversion.exceeds(d.tolerance), nil
	}
	if d.a.table != nil && len(d.a.specs) > 0 || d.b.table != nil && len(d.b.specs) > 0 {
		return false, errors.New("a side has variables, but no checkpoint")
	}
	var unread error
	for i := range d.paired {
		if _, differs := d.paired[i].weightChange(); differs {
			return true, nil
		}
		if values, _ := d.paired[i].Values(); values.Problem != nil {
			unread = values.Problem
		}
	}
	return false, unread
}

func (d *Diff) restoreFails() (bool, error) {
	switch outcome := d.outcome(); {
	case d.loading != nil && !d.loading.IsKnown:
		return false, errors.New("the model A has layers whose weights only their own code knows")
	case d.loading != nil:
		return len(d.loading.Problems) > 0, nil
	case outcome == NotApplicable:
		return false, errors.New("neither a restore nor load_weights applies to these two")
	default:
		return outcome == Fails || outcome == Partial, nil
	}
}
