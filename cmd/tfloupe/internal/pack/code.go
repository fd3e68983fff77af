package pack

import "fmt"

// Opcodes, from the WebAssembly specification.
const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBranch       = 0x0c
	opBranchIf     = 0x0d
	opBranchTable  = 0x0e
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opConst32      = 0x41
	opConst64      = 0x42
	opConstFloat   = 0x43
	opConstDouble  = 0x44
	opLastPlain    = 0xc4
	opExtended     = 0xfc
	opMemoryCopy   = 10 // after opExtended
	opMemoryFill   = 11
)

// Kinds of operand.
const (
	ordinary = iota
	functionHead
	tableEntry
	address
)

// function packs one function's body.
func (p *packer) function() {
	start := p.at
	end := p.uint()
	end += p.at
	p.put(nil, number, functionHead, p.data[start:p.at])
	p.put(nil, literal, functionHead, p.locals())
	for depth := 0; p.at < end; {
		depth += p.instruction(depth)
	}
}

// instruction packs one instruction inside depth blocks, and returns how it changes that.
func (p *packer) instruction(depth int) int {
	const outerBlocks = 2 // hold the code that unwinds the stack and that resumes a function
	const goRegisters = 2 // the first locals, which nearly every instruction involves
	switch op, next := p.data[p.at], p.data[p.at+1]; {
	case op >= opBlock && op <= opIf:
		p.fixed(2)
		return 1
	case op == opEnd:
		p.fixed(1)
		return -1
	case op == opBranch || op == opBranchIf:
		if ahead := (reader{p.data, p.at + 1}); depth-ahead.uint() <= outerBlocks {
			p.withOperand(1, nearby, ordinary)
		} else {
			p.withOperand(1, number, ordinary)
		}
	case op == opBranchTable:
		ahead := reader{p.data, p.at + 1}
		p.withOperand(1, number, ordinary)
		for range ahead.uint() + 1 {
			p.withOperand(0, nearby, tableEntry)
		}
	case op == opCall || op == opConst32:
		p.withOperand(1, number, ordinary)
	case op == opCallIndirect:
		p.fixed(3)
	case op >= opLocalGet && op <= opLocalTee && next >= goRegisters:
		p.withOperand(1, number, ordinary)
	case op >= opLocalGet && op <= opGlobalSet || op == opMemorySize || op == opMemoryGrow:
		p.fixed(2)
	case op >= opFirstLoad && op <= opLastStore:
		p.withOperand(2, number, ordinary) // the alignment is part of the code
	case op == opConst64:
		p.constant()
	case op == opConstFloat:
		p.put(p.take(1), literal, ordinary, p.take(4))
	case op == opConstDouble:
		p.put(p.take(1), literal, ordinary, p.take(8))
	case op == opExtended && next == opMemoryCopy:
		p.fixed(4)
	case op == opExtended && next == opMemoryFill:
		p.fixed(3)
	case op == opExtended && next < opMemoryCopy:
		p.fixed(2)
	case op <= opLastPlain:
		p.fixed(1)
	default:
		panic(fmt.Sprintf("unknown opcode %#x at byte %d", op, p.at))
	}
	return 0
}

// constant parts return addresses, which count up, from addresses of data and from small numbers.
func (p *packer) constant() {
	const returnAddressBytes, dataAddressBytes = 5, 3
	switch ahead := (reader{p.data, p.at + 1}); len(ahead.number()) {
	case returnAddressBytes:
		p.withOperand(1, nearby, address)
	case dataAddressBytes, dataAddressBytes + 1:
		p.withOperand(1, number, address)
	default:
		p.withOperand(1, number, ordinary)
	}
}

func (p *packer) fixed(length int) { p.put(p.take(length), none, ordinary, nil) }

func (p *packer) withOperand(prefixLength int, form operand, kind byte) {
	p.put(p.take(prefixLength), form, kind, p.number())
}
