package vhlo

import (
	"math"
	"strconv"
)

// A Type is that of a value, of an element or of a function.
type Type struct {
	Kind    TypeKind
	Element string  // such as "float32"; "" if it has no name, as a quantized one has none
	Bits    int     // of an element; 0 if not known
	Shape   []int64 // of a tensor, with -1 for a size that is not known; nil if its rank is not

	Arguments, Results []*Type // of a function
}

// TypeKind says what a Type describes.
type TypeKind uint8

// The kinds of Type.
const (
	OtherType TypeKind = iota
	ElementType
	TensorType
	TokenType
	NoneType // stands for an attribute that is not set
)

// elements has VHLO's element types by their codes.
var elements = [...]struct {
	name string
	bits int
}{
	0: {"bool", 1}, 2: {"bfloat16", 16}, 3: {"float16", 16}, 4: {"float32", 32}, 5: {"float64", 64},
	31: {"int2", 2}, 10: {"int4", 4}, 11: {"int8", 8}, 12: {"int16", 16}, 13: {"int32", 32}, 14: {"int64", 64},
	32: {"uint2", 2}, 15: {"uint4", 4}, 16: {"uint8", 8}, 17: {"uint16", 16}, 18: {"uint32", 32}, 19: {"uint64", 64},
	6: {"float8_e4m3fn", 8}, 7: {"float8_e5m2", 8}, 27: {"float8_e4m3fnuz", 8}, 28: {"float8_e5m2fnuz", 8}, 29: {"float8_e4m3b11fnuz", 8},
	35: {"float8_e4m3", 8}, 36: {"float8_e3m4", 8}, 40: {"float8_e8m0fnu", 8},
	37: {"float4_e2m1fn", 4}, 38: {"float6_e2m3fn", 6}, 39: {"float6_e3m2fn", 6},
	9: {"", 64}, // an index
}

func element(code uint64) *Type {
	if code >= uint64(len(elements)) || elements[code].bits == 0 {
		return &Type{}
	}
	return &Type{Kind: ElementType, Element: elements[code].name, Bits: elements[code].bits}
}

// entrySize is about what one decoded thing takes in memory.
const entrySize = 32

// An entry is an attribute or a type, decoded when it is first used.
type entry struct {
	dialect string // "" if it is stored as text
	data    []byte
	attr    *Attr
	typ     *Type
	size    int64 // that a use spends
	isOpen  bool
}

// use decodes an entry once, and spends its size each time. It gives nil after an error.
func (r *reader) use(c *cursor, table []entry, index uint64, decode func(*entry, *cursor)) *entry {
	if !c.has(index, len(table)) {
		return nil
	}
	switch e := &table[index]; {
	case e.isOpen:
		c.fail(Damage("has an attribute or a type that contains itself"))
	case e.size > 0:
		r.spend(c, e.size)
	case r.entryDepth >= MaxDepth:
		c.fail(ErrTooLarge)
	default:
		room := r.room
		r.spend(c, entrySize+int64(len(e.data)))
		e.isOpen, r.entryDepth = true, r.entryDepth+1
		decode(e, &cursor{e.data, c.err})
		e.isOpen, r.entryDepth, e.size = false, r.entryDepth-1, room-r.room
	}
	if r.err != nil {
		return nil
	}
	return &table[index]
}

func (r *reader) typ(c *cursor) *Type { return r.typeAt(c, c.uint()) }

func (r *reader) typeList(c *cursor) (types []*Type) {
	c.list(func() { types = append(types, r.typ(c)) })
	return types
}

func (r *reader) typeAt(c *cursor, index uint64) *Type {
	found := r.use(c, r.types, index, func(e *entry, c *cursor) {
		switch e.typ = new(Type); e.dialect {
		case "vhlo":
			e.typ = r.vhloType(c)
		case "builtin":
			e.typ = r.builtinType(c)
		}
	})
	if found == nil {
		return &Type{}
	}
	return found.typ
}

func (r *reader) vhloType(c *cursor) *Type {
	switch code := c.uint(); code {
	case 1:
		if part := r.typ(c); part.Element == "float32" || part.Element == "float64" {
			return &Type{Kind: ElementType, Element: "complex" + strconv.Itoa(2*part.Bits), Bits: 2 * part.Bits}
		}
		return &Type{}
	case 8:
		return &Type{Arguments: r.typeList(c), Results: r.typeList(c)}
	case 20, 21:
		if code == 21 {
			c.uint() // the bounds of its open sizes
		}
		return r.tensorType(c)
	case 22:
		return &Type{Kind: TokenType}
	case 25:
		of := r.typ(c)
		return &Type{Kind: TensorType, Element: of.Element, Bits: of.Bits}
	case 33:
		return &Type{Kind: NoneType}
	default:
		return element(code)
	}
}

func (r *reader) builtinType(c *cursor) *Type {
	switch code := c.uint(); code {
	case 0:
		stored := c.uint()
		integer := &Type{Kind: ElementType, Bits: int(min(stored>>2, 1<<16))}
		if integer.Element = "int" + strconv.Itoa(integer.Bits); integer.Bits == 1 {
			integer.Element = "bool"
		} else if stored&3 == 2 {
			integer.Element = "u" + integer.Element
		}
		return integer
	case 3, 4, 5, 6: // the four floats, in VHLO's order
		return element(code - 1)
	case 13:
		return r.tensorType(c)
	}
	return &Type{}
}

func (r *reader) tensorType(c *cursor) *Type {
	shape := []int64{}
	c.list(func() {
		size := c.int()
		if size < 0 && size != math.MinInt64 {
			c.fail(Damage("has a tensor with a negative size"))
		}
		shape = append(shape, max(size, -1))
	})
	of := r.typ(c)
	return &Type{Kind: TensorType, Element: of.Element, Bits: of.Bits, Shape: shape}
}

// Len is the number of a tensor's elements, or -1 if that is not known or is too large.
func (t *Type) Len() int64 {
	if t.Shape == nil {
		return -1
	}
	count := int64(1)
	for _, size := range t.Shape {
		if size < 0 || size > 0 && count > 1<<56/size {
			return -1
		}
		count *= size
	}
	return count
}
