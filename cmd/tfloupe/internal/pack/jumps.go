package pack

import (
	"encoding/binary"
	"slices"
)

// Straighten makes a program's forward jumps direct.
//
// WebAssembly has no goto, so Go nests a block for each piece of a function inside one loop, and
// jumps by noting the target, going to the top of the loop and taking a table of all pieces.
// A browser counts each such jump as a turn of a loop, so it soon optimizes nearly every function,
// and slowly, since any piece seems to follow any other. A forward jump need only leave a block.
func Straighten(module []byte) []byte {
	start, end := findSection(module, codeSection)
	r := &reader{module, start}
	r.uint() // the section's size
	functions := r.uint()
	section := binary.AppendUvarint(nil, uint64(functions))
	for range functions {
		body := straightenBody(r.take(r.uint()))
		section = append(binary.AppendUvarint(section, uint64(len(body))), body...)
	}
	return slices.Concat(module[:start], binary.AppendUvarint(nil, uint64(len(section))), section, module[end:])
}

// resumeLocal holds the position that the table leads to.
const resumeLocal = 0

func straightenBody(body []byte) []byte {
	r := &reader{body, 0}
	result := slices.Clone(r.locals())
	var code []instruction
	for r.at < len(body) {
		code = append(code, r.instruction())
	}
	table, pieces := findTable(code)
	if pieces == 0 {
		return body
	}
	s := straightener{code: slices.Clone(code[:table+1]), pieceAt: code[table].targets(), pieces: pieces, open: pieces}
	for _, next := range code[table+1:] {
		s.add(next)
	}
	for _, kept := range s.code {
		result = append(result, kept...)
	}
	return result
}

// findTable finds the table in the loop, and counts the blocks around it. A function without jumps has none.
func findTable(code []instruction) (table, pieces int) {
	table = slices.IndexFunc(code, func(i instruction) bool { return i.op() == opBranchTable })
	if table < 1 || !code[table-1].is(opLocalGet, resumeLocal) {
		return 0, 0
	}
	for _, before := range slices.Backward(code[:table-1]) {
		if before.op() == opLoop {
			return table, pieces
		}
		if pieces++; before.op() != opBlock {
			break
		}
	}
	return 0, 0
}

// A straightener copies the code that follows a function's table. Each piece begins where a block ends.
type straightener struct {
	code    []instruction
	pieceAt []int // for each position
	pieces  int
	open    int // blocks of later pieces; -1 past the loop
	nested  int // blocks within this piece
}

func (s *straightener) add(next instruction) {
	kept := len(s.code)
	earlier, last := s.code[kept-2], s.code[kept-1]
	switch op := next.op(); {
	case op >= opBlock && op <= opIf:
		s.nested++
	case op == opEnd && s.nested > 0:
		if s.nested--; earlier.op() == opIf && last.op() == opBranch && last.operand() > 0 {
			kept, next = kept-2, branch(opBranchIf, last.operand()-1)
		}
	case op == opEnd:
		if s.open--; s.open >= 0 && last.is(opBranch, 0) {
			kept-- // a jump to the very next piece
		}
	case s.open > 0 && next.is(opBranch, s.nested+s.open) && last.is(opLocalSet, resumeLocal) && earlier.op() == opConst32:
		if skipped := s.pieceAt[earlier.operand()] - (s.pieces - s.open); skipped >= 0 {
			kept, next = kept-2, branch(opBranch, s.nested+skipped)
		}
	}
	s.code = append(s.code[:kept], next)
}
