package plain

import (
	"cmp"
	"strings"
)

// CompareNaturally orders names as people count: "dense_2" comes before "dense_10", and so does "dense_009".
func CompareNaturally(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	digitsA, digitsB := leadingDigits(a[same:]), leadingDigits(b[same:])
	inNumber := digitsA > 0 && digitsB > 0 || same > 0 && isDigit(a[same-1])
	if !inNumber || digitsA == digitsB {
		return strings.Compare(a[same:], b[same:])
	}
	start := same
	for start > 0 && isDigit(a[start-1]) {
		start--
	}
	if a[start] != '0' && b[start] != '0' {
		return cmp.Compare(digitsA, digitsB)
	}
	valueA, valueB := strings.TrimLeft(a[start:same+digitsA], "0"), strings.TrimLeft(b[start:same+digitsB], "0")
	return cmp.Or(len(valueA)-len(valueB), strings.Compare(valueA, valueB), digitsA-digitsB)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func leadingDigits(text string) int {
	count := 0
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	return count
}
