package tensor

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func compareOneByOne(dtype DType, a, b []byte) (want Difference) {
	width := dtype.Size()
	for i := range len(a) / width {
		x, y := decodeValue(dtype, a[i*width:]), decodeValue(dtype, b[i*width:])
		distance := cmplx.Abs(x.Complex() - y.Complex())
		same := sameNumber(x.Float(), y.Float()) && sameNumber(x.imaginary, y.imaginary)
		if dtype == Int64 || dtype == Uint64 {
			p, _ := new(big.Int).SetString(x.String(), 10)
			q, _ := new(big.Int).SetString(y.String(), 10)
			distance, _ = p.Abs(p.Sub(p, q)).Float64()
			same = distance == 0
		}
		switch {
		case same:
			continue
		case math.IsNaN(distance) || math.IsInf(distance, 0):
			want.NonFinite++
		case distance > want.MaxAbs:
			want.MaxAbs, want.MaxAt = distance, int64(i)
		}
		want.Count++
	}
	return want
}

func TestCompareAgreesWithSingleValues(t *testing.T) {
	for dtype := range DType(len(dtypes)) {
		if dtype.Size() == 0 {
			continue
		}
		rapid.Check(t, func(t *rapid.T) {
			a := make([]byte, dtype.Size()*rapid.IntRange(1, 1500).Draw(t, "elements"))
			_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(a)
			b := slices.Clone(a)
			for range rapid.IntRange(0, 20).Draw(t, "edits") {
				b[rapid.IntRange(0, len(b)-1).Draw(t, "at")] = rapid.SampledFrom([]byte{0, 1, 0x7f, 0x80, 0xff}).Draw(t, "byte")
			}
			if got, want := dtype.Compare(a, b), compareOneByOne(dtype, a, b); got != want {
				t.Fatalf("%s: got %+v, want %+v", dtype, got, want)
			}
		})
	}
}

func TestCompareSpecialValues(t *testing.T) {
	tests := []struct {
		name  string
		dtype DType
		a, b  []uint64
		want  Difference
	}{
		{"NaNs with other bits", Float32, []uint64{0x7fc00000}, []uint64{0xffc00001}, Difference{}},
		{"signed zeros beside equal infinities", Float32, []uint64{0x7f800000_80000000}, []uint64{0x7f800000_00000000}, Difference{}},
		{"a number that became NaN", Float32, []uint64{0x3f800000_3f800000}, []uint64{0x40400000_7fc00000}, Difference{2, 1, 2, 1}},
		{"large neighbours", Int64, []uint64{5, 1<<62 + 1}, []uint64{5, 1 << 62}, Difference{1, 0, 1, 1}},
		{"the whole range", Int64, []uint64{1 << 63}, []uint64{1<<63 - 1}, Difference{1, 0, 1 << 64, 0}},
		{"the unused half of a byte", Int4, []uint64{0x0e}, []uint64{0xfe}, Difference{}},
	}
	for _, test := range tests {
		a, _ := binary.Append(nil, binary.LittleEndian, test.a)
		b, _ := binary.Append(nil, binary.LittleEndian, test.b)
		if got := test.dtype.Compare(a, b); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	first, second := make([]byte, 1<<20), make([]byte, 1<<20)
	for i := range first {
		first[i], second[i] = byte(rand.IntN(64)), byte(rand.IntN(64))
	}
	run := func(name string, dtype DType, other []byte) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(first)))
			for b.Loop() {
				dtype.Compare(first, other)
			}
		})
	}
	run("equal", Float32, slices.Clone(first))
	for _, dtype := range []DType{Float32, Bfloat16, Int8, Float64, Int64} {
		run(dtype.String(), dtype, second)
	}
}
