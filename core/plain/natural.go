package plain

import "cmp"

// CompareNaturally orders names as people count: "dense_2" comes before "dense_10".
func CompareNaturally(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	digitsA, digitsB := leadingDigits(a[same:]), leadingDigits(b[same:])
	inNumber := digitsA > 0 && digitsB > 0 || same > 0 && isDigit(a[same-1])
	if inNumber && digitsA != digitsB {
		return cmp.Compare(digitsA, digitsB)
	}
	return cmp.Compare(a[same:], b[same:])
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func leadingDigits(text string) int {
	count := 0
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	return count
}
