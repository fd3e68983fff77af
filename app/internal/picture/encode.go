package picture

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
)

// MarshalText packs the picture for its way from the worker. As plain JSON,
// reading it would take the page longer than all the rest of opening a scope.
func (p *Picture) MarshalText() ([]byte, error) {
	c := &codec{}
	c.picture(p)
	return base64.StdEncoding.AppendEncode(nil, c.data), nil
}

// UnmarshalText reads what MarshalText wrote.
func (p *Picture) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	c := &codec{data: data, reading: true}
	c.picture(p)
	return c.err
}

// A codec writes or reads each value that it is shown, so that one list of fields serves both ways.
type codec struct {
	data    []byte
	reading bool
	err     error
}

func (c *codec) picture(p *Picture) {
	c.ints(&p.Width, &p.Height)
	codeList(c, &p.Boxes, func(b *Box) {
		c.ints(&b.X, &b.Y, &b.Width, &b.Height, &b.ID, &b.Parent)
		codeByte(c, &b.Kind)
		codeByte(c, &b.Category)
		c.texts(&b.Name, &b.Title, &b.Note, &b.Figure)
		codeByte(c, &b.Shade)
		codeByte(c, &b.Change)
		c.flags(&b.Hit, &b.Traced)
		codeList(c, &b.Chips, func(chip *Chip) {
			c.ints(&chip.X, &chip.Y, &chip.Width)
			codeByte(c, &chip.Kind)
			c.texts(&chip.Text)
			c.flags(&chip.Hit)
		})
		codeList(c, &b.Labels, func(label *Label) {
			c.ints(&label.X)
			c.texts(&label.Text)
		})
	})
	codeList(c, &p.Edges, func(e *Edge) {
		c.ints(&e.From, &e.To)
		c.flags(&e.Control, &e.Traced)
		codeList(c, &e.Points, func(n *int) { *n = c.number(*n) })
	})
}

// number writes n and returns it, or returns the number that it reads.
func (c *codec) number(n int) int {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(n))
		return n
	}
	read, size := binary.Varint(c.data)
	if size <= 0 {
		return c.fail()
	}
	c.data = c.data[size:]
	return int(read)
}

// length is number for a count of things that take at least a byte each.
func (c *codec) length(n int) int {
	if n = c.number(n); c.reading && (n < 0 || n > len(c.data)) {
		return c.fail()
	}
	return n
}

func (c *codec) fail() int {
	c.data, c.err = nil, errors.New("the picture is cut short")
	return 0
}

func (c *codec) ints(values ...*int) {
	for _, n := range values {
		*n = c.number(*n)
	}
}

func (c *codec) flags(values ...*bool) {
	for _, flag := range values {
		n := 0
		if *flag {
			n = 1
		}
		*flag = c.number(n) != 0
	}
}

func (c *codec) texts(values ...*string) {
	for _, text := range values {
		if size := c.length(len(*text)); c.reading {
			*text, c.data = string(c.data[:size]), c.data[size:]
		} else {
			c.data = append(c.data, *text...)
		}
	}
}

func codeByte[T ~uint8](c *codec, value *T) { *value = T(c.number(int(*value))) }

func codeList[T any](c *codec, list *[]T, item func(*T)) {
	if count := c.length(len(*list)); c.reading && count > 0 {
		*list = make([]T, count)
	}
	for i := range *list {
		item(&(*list)[i])
	}
}
