package sweep

import (
	"bytes"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestFoldedCRCIsTheStandardOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := noise(rapid.IntRange(minFolded, 3*minFolded).Draw(t, "size"), rapid.Byte().Draw(t, "seed"))
		if want, got := crc32.Checksum(data, table.Castagnoli), foldCRC(data); got != want {
			t.Fatalf("got %08x, want %08x", got, want)
		}
	})
}

func TestSharesOfPiecesMakeTheWholeCRC(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := noise(rapid.IntRange(0, 9000).Draw(t, "size"), 1)
		cut := rapid.IntRange(0, len(data)).Draw(t, "cut")
		first, _ := consumeCRC(bytes.Clone(data[:cut]))
		second, _ := consumeCRC(bytes.Clone(data[cut:]))
		got := shiftCRC(first, int64(len(data)-cut)) ^ second
		if want := crc32.Checksum(data, table.Castagnoli); got != want {
			t.Fatalf("got %08x, want %08x", got, want)
		}
	})
}

func TestDigestSeesAnyTwoChangesOfSign(t *testing.T) {
	data := noise(300, 2)
	seen := map[uint64]bool{digest(data, 0): true, digest(data, pieceSize): true}
	for i := 3; i < len(data); i += 4 {
		for j := i + 4; j < len(data); j += 4 {
			changed := bytes.Clone(data)
			changed[i] ^= 0x80
			changed[j] ^= 0x80
			sum := digest(changed, 0)
			if seen[sum] {
				t.Fatalf("bytes %d and %d give a digest that was seen before", i, j)
			}
			seen[sum] = true
		}
	}
}

func BenchmarkPiece(b *testing.B) {
	for _, step := range []struct {
		name string
		run  func([]byte)
	}{
		{"table", func(data []byte) { crc32.Checksum(data, table.Castagnoli) }},
		{"fold", func(data []byte) { foldCRC(data) }},
		{"digest", func(data []byte) { digest(data, 0) }},
		{"non-finite", func(data []byte) { tensor.Float32.CountNonFinite(data) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			data := bytes.Repeat([]byte{1, 2, 3, 4, 5}, pieceSize/5)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				step.run(data)
			}
		})
	}
}
