package plain

import (
	"cmp"
	"strings"
)

// CompareNaturally orders names as people count: "dense_2" comes before "dense_10".
func CompareNaturally(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	start := same
	for start > 0 && isDigit(a[start-1]) {
		start--
	}
	if numberA, numberB := leadingNumber(a[start:]), leadingNumber(b[start:]); numberA != "" && numberB != "" && numberA != numberB {
		valueA, valueB := strings.TrimLeft(numberA, "0"), strings.TrimLeft(numberB, "0")
		if len(valueA) != len(valueB) {
			return cmp.Compare(len(valueA), len(valueB))
		}
		return cmp.Or(strings.Compare(valueA, valueB), cmp.Compare(len(numberA), len(numberB)))
	}
	return strings.Compare(a[same:], b[same:])
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func leadingNumber(text string) string {
	count := 0
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	return text[:count]
}
