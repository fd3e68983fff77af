package pack

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJumpsGoStraightOnlyForward(t *testing.T) {
	const void, drop = 0x40, 0x1a
	// Positions 0 and 1 are in the first of three pieces.
	head := []byte{0, opLoop, void, opBlock, void, opBlock, void, opBlock, void, opLocalGet, 0, opBranchTable, 3, 0, 0, 1, 2, opEnd}
	jump := func(position, depth byte) []byte { return []byte{opConst32, position, opLocalSet, 0, opBranch, depth} }
	when := func(code []byte) []byte { return slices.Concat([]byte{opLocalGet, 1, opIf, void}, code, []byte{opEnd}) }
	work := []byte{opConst64, opEnd, drop} // its operand looks like an instruction
	body := func(pieces [3][]byte) []byte {
		return slices.Concat(head, pieces[0], []byte{opEnd}, pieces[1], []byte{opEnd}, pieces[2], []byte{opEnd, opEnd})
	}
	for name, test := range map[string]struct{ before, after [3][]byte }{
		"over a piece":       {[3][]byte{jump(3, 2), work}, [3][]byte{{opBranch, 1}, work}},
		"to the next piece":  {[3][]byte{work, jump(3, 1)}, [3][]byte{work}},
		"on a condition":     {[3][]byte{when(jump(3, 3))}, [3][]byte{{opLocalGet, 1, opBranchIf, 1}}},
		"after other work":   {[3][]byte{when(append(work, jump(2, 3)...))}, [3][]byte{when(append(work, opBranch, 1))}},
		"back":               {[3][]byte{nil, jump(1, 1), jump(2, 0)}, [3][]byte{nil, jump(1, 1), jump(2, 0)}},
		"to its own piece":   {[3][]byte{nil, when(jump(2, 2))}, [3][]byte{nil, when(jump(2, 2))}},
		"out of a condition": {[3][]byte{when([]byte{opBranch, 0})}, [3][]byte{when([]byte{opBranch, 0})}},
	} {
		if diff := cmp.Diff(body(test.after), straightenBody(body(test.before))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAFunctionWithoutJumpsStays(t *testing.T) {
	body := []byte{1, 2, 0x7e, opBlock, 0x40, opLocalGet, 0, opBranchTable, 0, 0, opBranch, 0, opEnd, opEnd}
	if diff := cmp.Diff(body, straightenBody(body)); diff != "" {
		t.Error(diff)
	}
}
