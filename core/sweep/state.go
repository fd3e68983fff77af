package sweep

import (
	"fmt"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// findings are what reading one piece showed.
type findings struct {
	crc       uint32 // its share of the part's CRC
	garbled   bool   // a checksum or a length within the data is wrong
	failure   error
	nonFinite tensor.NonFinite
	content   content
}

// A state gathers the findings of a weight, whose pieces arrive in any order.
type state struct {
	Result
	tasksLeft int
	mayRepeat bool // nothing in the index tells it from every other weight
	content   content
}

func (t *task) hasCRC() bool { return t.layout == numbers && t.weight.HasChecksum() }

func (s *state) add(p *piece) {
	t := p.task
	if found := p.nonFinite; found.Any() {
		if t.layout != encoded {
			found.First = t.weight.InWhole(t.part, found.First)
		}
		s.NonFinite.Add(found, 0)
	}
	s.content.add(p.content)
	if p.failure != nil && s.Verdict != Unreadable {
		s.Verdict, s.Problem = Unreadable, fault.From(t.part.Shard.Name, p.failure)
	}
	t.crc ^= p.crc
	if t.bytesLeft -= p.size; t.bytesLeft > 0 {
		return
	}
	s.tasksLeft--
	if s.Verdict == Intact && (p.garbled || t.hasCRC() && table.Mask(t.crc) != t.part.CRC) {
		s.Verdict, s.Problem = BadChecksum, &fault.Error{
			Kind: fault.Damaged, File: t.part.Shard.Name, Offset: t.part.Offset,
			Problem: fmt.Sprintf("is damaged: the checksum of tensor %q is wrong", t.weight.Name),
			Detail:  "Its bytes changed after it was saved, or the index is from another save.",
			Advice:  "Copy or download the model again.",
		}
	}
}
