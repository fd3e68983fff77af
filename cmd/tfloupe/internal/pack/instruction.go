package pack

import "encoding/binary"

// An instruction is an opcode with its operands.
type instruction []byte

func branch(op byte, depth int) instruction { return binary.AppendUvarint([]byte{op}, uint64(depth)) }

func (i instruction) op() byte { return i[0] }

func (i instruction) operand() int { return (&reader{i, 1}).uint() }

func (i instruction) is(op byte, operand int) bool { return i.op() == op && i.operand() == operand }

// targets lists the depths that a branch table leads to.
func (i instruction) targets() []int {
	r := &reader{i, 1}
	depths := make([]int, r.uint()+1)
	for n := range depths {
		depths[n] = r.uint()
	}
	return depths
}

// locals takes the counts and types with which a function's body begins.
func (r *reader) locals() []byte {
	start := r.at
	for range r.uint() {
		r.uint()
		r.take(1)
	}
	return r.data[start:r.at]
}

func (r *reader) instruction() instruction {
	start := r.at
	switch op := r.take(1)[0]; {
	case op >= opBlock && op <= opIf, op == opBranch, op == opBranchIf, op == opCall,
		op >= opLocalGet && op <= opGlobalSet, op >= opMemorySize && op <= opConst64:
		r.number()
	case op == opBranchTable:
		for range r.uint() + 1 {
			r.number()
		}
	case op == opCallIndirect, op >= opFirstLoad && op <= opLastStore:
		r.number()
		r.number()
	case op == opConstFloat:
		r.take(4)
	case op == opConstDouble:
		r.take(8)
	case op == opExtended:
		switch r.uint() {
		case opMemoryCopy:
			r.take(2)
		case opMemoryFill:
			r.take(1)
		}
	}
	return r.data[start:r.at]
}
