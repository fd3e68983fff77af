package vhlo

import (
	"math"
	"strconv"
	"strings"
)

// An Attr is the value of an attribute. Ops share them, so they must not be changed.
type Attr struct {
	Kind  AttrKind
	Text  string  // of a String, or of a Spelled
	Int   int64   // of an Integer or a Bool
	Type  *Type   // of a Tensor, or what a TypeAttr holds
	Items []Named // of a Dictionary, or without names of an Array

	// Data is a Tensor's elements, little-endian and with a byte for each bool.
	Data    []byte
	Offset  int64 // of Data in the module; 0 if it is not stored as it is here
	IsSplat bool  // Data is one element, which fills the shape
}

// Named is an attribute with its name.
type Named struct {
	Name string
	*Attr
}

// AttrKind says what an Attr holds.
type AttrKind uint8

// The kinds of Attr.
const (
	Absent AttrKind = iota
	Unread          // of a dialect or a kind that the reader does not know
	Array
	Dictionary
	Bool
	Integer
	String
	Spelled // a float, a choice or a small record, as text
	Tensor
	TypeAttr
)

// choices has the values of VHLO's enums, by the codes of their attributes.
var choices = [...]string{
	3: "EQ NE GE GT LE LT", 4: "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED", 5: "0 1 2 3 4", 7: "FFT IFFT RFFT IRFFT", 11: "DEFAULT HIGH HIGHEST",
	12: "DEFAULT THREE_FRY PHILOX", 13: "NONE UNIFORM NORMAL", 16: "INVALID NO_TRANSPOSE TRANSPOSE ADJOINT", 19: "DEFAULT HIGHEST TOLERANCE",
}

func (r *reader) attr(c *cursor) *Attr {
	found := r.use(c, r.attrs, c.uint(), func(e *entry, c *cursor) {
		switch e.attr = (&Attr{Kind: Unread}); e.dialect {
		case "vhlo":
			e.attr = r.vhloAttr(c, c.uint())
		case "builtin":
			// These four are laid out as VHLO's are.
			if code, asVHLO := c.uint(), [...]uint64{0: 1, 1: 6, 2: 14, 8: 9}; code < uint64(len(asVHLO)) {
				e.attr = r.vhloAttr(c, asVHLO[code])
			}
		}
	})
	if found == nil {
		return &Attr{}
	}
	return found.attr
}

func (r *reader) vhloAttr(c *cursor, code uint64) *Attr {
	attr := &Attr{Kind: Unread}
	switch code {
	case 1:
		attr.Kind = Array
		c.list(func() { attr.Items = append(attr.Items, Named{Attr: r.attr(c)}) })
	case 6:
		attr.Kind = Dictionary
		c.list(func() { attr.Items = append(attr.Items, Named{r.attr(c).Text, r.attr(c)}) })
	case 2:
		attr.Kind, attr.Int = Bool, int64(c.uint())
	case 8, 9:
		return number(c, r.typ(c), code == 8)
	case 14:
		attr.Kind, attr.Text = String, r.text(c, c.uint())
	case 15:
		return r.tensor(c)
	case 17:
		attr.Kind, attr.Type = TypeAttr, r.typ(c)
	case 20:
		absolute, relative, ulps := c.int(), c.int(), c.int()
		if attr.Kind, attr.Text = Spelled, r.attr(c).Text; absolute|relative|ulps != 0 {
			attr.Text += " atol " + spellFloat(absolute, 64) + " rtol " + spellFloat(relative, 64) + " ulps " + strconv.FormatInt(ulps, 10)
		}
	default:
		if code < uint64(len(choices)) && choices[code] != "" {
			if names, chosen := strings.Fields(choices[code]), c.uint(); chosen < uint64(len(names)) {
				attr.Kind, attr.Text = Spelled, names[chosen]
			}
		}
	}
	return attr
}

func number(c *cursor, of *Type, isFloat bool) *Attr {
	switch {
	case of.Bits == 0 || of.Bits > 64 || isFloat && of.Bits < 32:
		return &Attr{Kind: Unread}
	case isFloat:
		return &Attr{Kind: Spelled, Text: spellFloat(c.int(), of.Bits)}
	case of.Bits <= 8:
		return &Attr{Kind: Integer, Int: int64(c.byte())}
	}
	return &Attr{Kind: Integer, Int: c.int()}
}

func spellFloat(pattern int64, bits int) string {
	if bits == 32 {
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(pattern))), 'g', -1, 32)
	}
	return strconv.FormatFloat(math.Float64frombits(uint64(pattern)), 'g', -1, 64)
}

func (r *reader) tensor(c *cursor) *Attr {
	attr := &Attr{Kind: Tensor, Type: r.typ(c), Data: c.take(c.uint())}
	count, size, width := attr.Type.Len(), int64(len(attr.Data)), int64(attr.Type.Bits/8)
	switch {
	case attr.Type.Element == "bool" && count >= 0:
		if attr.IsSplat = size == 1 && (attr.Data[0] == 0 || attr.Data[0] == 0xff || attr.Data[0] == 1 && (count == 1 || count > 8)); attr.IsSplat {
			attr.Data = []byte{attr.Data[0] & 1}
		} else if size == (count+7)/8 {
			r.spend(c, count)
			attr.Data = unpack(attr.Data, max(0, min(count, r.room)))
		} else if size != count {
			c.fail(wrongSize)
		}
	case width == 0 || width > 16 || count < 0:
		attr.Kind = Unread
	case size == width || size == count*width:
		attr.IsSplat, attr.Offset = size == width, int64(r.capacity-cap(attr.Data))
	default:
		c.fail(wrongSize)
	}
	return attr
}

const wrongSize = Damage("has a constant whose bytes do not fit its shape")

func unpack(packed []byte, count int64) []byte {
	bools := make([]byte, count)
	for i := range bools {
		bools[i] = packed[i/8] >> (i % 8) & 1
	}
	return bools
}

// Head is the bytes of a Tensor's first so many elements, or of all if it has fewer.
func (a *Attr) Head(count int64) (head []byte) {
	count = min(count, a.Type.Len())
	if !a.IsSplat {
		return a.Data[:count*int64(max(1, a.Type.Bits/8))]
	}
	for range count {
		head = append(head, a.Data...)
	}
	return head
}
