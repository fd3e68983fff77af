package hdf5

// The types of message that matter here.
const (
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	fillValueMessage     = 0x05
	linkMessage          = 0x06
	externalFilesMessage = 0x07
	layoutMessage        = 0x08
	filtersMessage       = 0x0b
	attributeMessage     = 0x0c
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	attributeInfoMessage = 0x15
)

type message struct {
	kind     int
	isShared bool // the body only says where the real one is
	body     block
}

// A header is the messages that describe one object.
type header []message

func (h header) find(kind int) block {
	for _, m := range h {
		if m.kind == kind {
			return m.body
		}
	}
	return nil
}

// A headerStyle says how the messages of a header are framed.
type headerStyle struct {
	kindWidth, bodyAt int
	isSigned          bool // each continuation has a signature and a checksum
}

// header returns the messages that it could read, even with an error.
func (r *reader) header(address uint64) (header, error) {
	style, data, err := r.firstMessages(address)
	var messages header
	seen := map[uint64]bool{}
	for next := 0; err == nil; next++ {
		for len(data) >= style.bodyAt {
			size := data.u16(style.kindWidth)
			if style.bodyAt+size > len(data) {
				return messages, r.damaged(address, "a message is longer than its object header")
			}
			if kind := int(data.uint(0, style.kindWidth)); kind != 0 {
				messages = append(messages, message{kind, data.u8(style.kindWidth+2)&2 != 0, data.part(style.bodyAt, size)})
			}
			data = data[style.bodyAt+size:]
		}
		for next < len(messages) && messages[next].kind != continuationMessage {
			next++
		}
		if next >= len(messages) {
			break
		}
		at, size := messages[next].body.u64(0), messages[next].body.u64(8)
		if seen[at] {
			return messages, r.damaged(address, "an object header continues into itself")
		}
		if seen[at] = true; style.isSigned {
			data, err = r.signed(at, size, "OCHK", "continuation of an object header")
			data = data.part(4, max(0, len(data)-8))
		} else {
			data, err = r.read(at, size)
		}
	}
	return messages, err
}

func (r *reader) firstMessages(address uint64) (style headerStyle, data block, err error) {
	start, err := r.read(address, 16)
	switch {
	case err != nil:
		return style, nil, err
	case start[0] == 1:
		data, err = r.read(address+16, start.u32(8))
		return headerStyle{kindWidth: 2, bodyAt: 8}, data, err
	case string(start[:4]) != "OHDR":
		return style, nil, r.damaged(address, "there is no object header where one should be")
	}
	const hasOrder, hasPhases, hasTimes = 0x04, 0x10, 0x20
	flags := start.u8(5)
	sizeAt, sizeWidth := address+uint64(6+ifSet(flags, hasTimes, 16)+ifSet(flags, hasPhases, 4)), 1<<(flags&3)
	if start, err = r.read(sizeAt, uint64(sizeWidth)); err == nil {
		data, err = r.read(sizeAt+uint64(sizeWidth), start.uint(0, sizeWidth))
	}
	return headerStyle{kindWidth: 1, bodyAt: 4 + ifSet(flags, hasOrder, 2), isSigned: true}, data, err
}

// ifSet is the size of a field that a flag turns on.
func ifSet(flags, flag, size int) int {
	if flags&flag == 0 {
		return 0
	}
	return size
}
