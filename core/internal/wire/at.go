package wire

// These read one field of the small message in the current field, which saves a loop.

// at returns a reader whose current field is the last one with the tag, if there is one.
func (r *Reader) at(tag Tag) (found Reader, ok bool) {
	for inner := r.Nested(); inner.Next(); {
		if inner.Tag == tag {
			found, ok = inner, true
		}
	}
	return found, ok
}

// TextAt is the string field of that number inside the current field.
func (r *Reader) TextAt(number Tag) string {
	if field, ok := r.at(Bytes | number); ok {
		return field.Text()
	}
	return ""
}

// Int32At is the int32, enum or bool field of that number inside the current field.
func (r *Reader) Int32At(number Tag) int {
	field, _ := r.at(Varint | number)
	return field.Int32()
}

// MessageAt is the length-delimited field of that number inside the current field.
func (r *Reader) MessageAt(number Tag) Message {
	field, _ := r.at(Bytes | number)
	return field.Message()
}

// NestedAt reads the message of that number inside the current field.
func (r *Reader) NestedAt(number Tag) Reader {
	if field, ok := r.at(Bytes | number); ok {
		return field.Nested()
	}
	return Reader{file: r.file, err: r.err}
}
