package wire

import "google.golang.org/protobuf/encoding/protowire"

// Lookup finds the value of a key in a map from text to messages, faster than a Reader can.
// It is not sure if the message is not in memory or is written in any but the usual way.
func (m Message) Lookup(field Tag, key string) (value Message, found, sure bool) {
	const keyTag, valueTag = 1<<3 | byte(protowire.BytesType), 2<<3 | byte(protowire.BytesType)
	if m.data == nil {
		return Message{}, false, false
	}
	for at := 0; at < len(m.data); {
		tag := m.data[at]
		start, end := payloadAt(m.data, at)
		if at = end; end < 0 {
			return Message{}, false, false
		}
		if int(tag>>3) != field.Number() {
			continue
		}
		entry := m.data[:end]
		keyStart, keyEnd := payloadAt(entry, start)
		valueStart, valueEnd := payloadAt(entry, keyEnd)
		if valueEnd != end || entry[start] != keyTag || entry[keyEnd] != valueTag {
			return Message{}, false, false
		}
		if string(entry[keyStart:keyEnd]) == key {
			value, found = Message{m.file, m.offset + int64(valueStart), int64(end - valueStart), entry[valueStart:end:end]}, true
		}
	}
	return value, found, true
}

// payloadAt finds the contents of a length-delimited field with a tag of one byte and a length of
// at most two. For anything else both are -1.
func payloadAt(data []byte, at int) (start, end int) {
	if at < 0 || at+2 > len(data) || data[at]&0x87 != byte(protowire.BytesType) || data[at] < 8 {
		return -1, -1
	}
	start, size := at+2, int(data[at+1])
	if size >= 0x80 {
		if start == len(data) || data[start] >= 0x80 {
			return -1, -1
		}
		start, size = start+1, size&0x7f|int(data[start])<<7
	}
	if size > len(data)-start {
		return -1, -1
	}
	return start, start + size
}
