package hdf5

import (
	"bytes"
	"cmp"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// readAttributes keeps those that it could read, even with an error.
func (r *reader) readAttributes(o *Object, h header) (firstErr error) {
	if info := h.find(attributeInfoMessage); info != nil && info.u64(2+ifSet(info.u8(1), 1, 2)) != nowhere {
		firstErr = r.unsupported("dense attributes")
	}
	for _, m := range h {
		if m.kind != attributeMessage {
			continue
		}
		if version := m.body.u8(0); m.isShared || version > 1 && m.body.u8(1) != 0 {
			firstErr = cmp.Or(firstErr, r.unsupported("shared messages"))
			continue
		}
		if o.Attributes == nil {
			o.Attributes = map[string][]string{}
		}
		name, values, err := r.attribute(m.body)
		o.Attributes[name], firstErr = values, cmp.Or(firstErr, err)
	}
	return firstErr
}

func (r *reader) attribute(body block) (name string, values []string, err error) {
	version, rest := body.u8(0), body.from(8)
	if version >= 3 {
		rest = rest.from(1)
	}
	var parts [3]block // the name, the datatype and the dataspace
	for i := range parts {
		size := body.u16(2 + 2*i)
		if parts[i] = rest.part(0, size); version == 1 {
			size = padded(size)
		}
		rest = rest.from(size)
	}
	name, t := parts[0].text(), decodeDatatype(parts[1])
	if t.dtype != tensor.String || t.size == 0 {
		return name, nil, nil
	}
	count, ok := decodeDataspace(parts[2]).Elements()
	if !ok || count > int64(len(rest))/t.size {
		return name, nil, r.damaged(0, "the attribute "+name+" has fewer values than it says")
	}
	values = make([]string, count)
	for i := range values {
		if values[i], err = r.text(t, rest.part(i*int(t.size), int(t.size))); err != nil {
			return name, nil, err
		}
	}
	return name, values, nil
}

// text reads one stored string.
func (r *reader) text(t datatype, stored block) (string, error) {
	if t.class == stringClass {
		return string(bytes.TrimRight(stored, "\x00")), nil
	}
	size, address := int(stored.u32(0)), stored.u64(4)
	if size == 0 {
		return "", nil
	}
	objects, err := r.collection(address)
	if err != nil {
		return "", err
	}
	text := objects[int(stored.u32(12))]
	if len(text) < size {
		return "", r.damaged(address, "a string is not in its heap")
	}
	return string(text[:size]), r.spend(int64(size))
}

func (r *reader) collection(address uint64) (map[int]block, error) {
	if objects, isRead := r.collections[address]; isRead {
		return objects, nil
	}
	data, err := r.signed(address, 16, "GCOL", "heap of strings")
	if err == nil {
		data, err = r.read(address, data.u64(8))
	}
	if err != nil {
		return nil, err
	}
	objects := map[int]block{}
	for data = bytes.Clone(data.from(16)); data.u16(0) != 0; { // the clone lets the page go
		object := data.part(16, int(data.u64(8)))
		objects[data.u16(0)], data = object, data.from(16+padded(len(object)))
	}
	r.collections[address] = objects
	return objects, nil
}
