package tensor_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func meter() *progress.Meter { return progress.Start(context.Background(), "", 0) }

func vector[T any](dtype tensor.DType, values ...T) tensor.Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return tensor.Tensor{DType: dtype, Shape: tensor.Shape{int64(len(data) / dtype.Size())}, Data: bytes.NewReader(data)}
}

func describe(t *testing.T, values tensor.Tensor) string {
	t.Helper()
	stats, err := values.Stats(meter())
	if err != nil {
		t.Fatal(err)
	}
	spread, err := values.Spread(meter(), stats, 4)
	if err != nil {
		t.Fatal(err)
	}
	counts := fmt.Sprintf("%d NaN, %d inf from %d, %d zeros, %v", stats.NaN, stats.Inf, stats.FirstNonFinite, stats.Zeros, spread.Counts)
	if stats.Mean == nil {
		return counts
	}
	return fmt.Sprintf("%s to %s, mean %.4g, std %.4g, %s", stats.Min, stats.Max, *stats.Mean, spread.StdDev, counts)
}

func TestStats(t *testing.T) {
	nan, inf, top := math.NaN(), math.Inf(1), math.MaxFloat64
	for want, values := range map[string]tensor.Tensor{
		"-1 to 3, mean 0.75, std 1.479, 1 NaN, 1 inf from 2, 1 zeros, [1 1 1 1]":                                                        vector(tensor.Float64, 3, -1, -inf, nan, math.Copysign(0, -1), 1),
		"-1.7976931348623157e+308 to 1.7976931348623157e+308, mean 8.988e+307, std 1.557e+308, 0 NaN, 0 inf from 0, 0 zeros, [1 0 0 3]": vector(tensor.Float64, top, top, top, -top),
		"1e-300 to 3e-300, mean 2e-300, std 1e-300, 0 NaN, 0 inf from 0, 0 zeros, [1 0 0 1]":                                            vector(tensor.Float64, 1e-300, 3e-300),
		"-9223372036854775807 to 9223372036854775806, mean 0, std 9.223e+18, 0 NaN, 0 inf from 0, 0 zeros, [1 0 0 1]":                   vector[int64](tensor.Int64, math.MaxInt64-1, math.MinInt64+1),
		"18446744073709551614 to 18446744073709551615, mean 1.845e+19, std 0, 0 NaN, 0 inf from 0, 0 zeros, [2]":                        vector[uint64](tensor.Uint64, math.MaxUint64, math.MaxUint64-1),
		"-2 to 0, mean -1.333, std 0.9428, 0 NaN, 0 inf from 0, 1 zeros, [2 0 1]":                                                       vector[byte](tensor.Int4, 0x0e, 0xfe, 0x10),
		"1 NaN, 1 inf from 0, 0 zeros, []": vector[uint16](tensor.Float16, 0x7c00, 0x7e00),
		"0 NaN, 0 inf from 0, 0 zeros, []": vector[float32](tensor.Float32),
	} {
		if got := describe(t, values); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAPaddedConstantIsNotExpanded(t *testing.T) {
	floats, _ := binary.Append(nil, binary.LittleEndian, []float32{float32(math.NaN()), -4, 2})
	message := protowire.AppendBytes(protowire.AppendTag(nil, 5, protowire.BytesType), floats)
	values, err := tensor.DecodeAs(wire.FromBytes("graph.pb", message), tensor.Float32, tensor.Shape{1 << 25, 1 << 25})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := describe(t, values), "-4 to 2, mean 2, std 1.788e-07, 1 NaN, 0 inf from 0, 0 zeros, [1 0 0 1125899906842622]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, got := take(t, values, "::-33554431, :3"); got != "2 2 2 NaN -4 2" {
		t.Error(got)
	}
}

func TestStatsStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	endless := tensor.Tensor{DType: tensor.Float32, Shape: tensor.Shape{1 << 50}, Data: &zeros{}}
	if _, err := endless.Stats(progress.Start(ctx, "", 0)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// The bulk loops must agree with decoding one value at a time, for any bits of any type.
func TestBulkLoopsAgreeWithSingleValues(t *testing.T) {
	for dtype := tensor.Float32; dtype <= tensor.Uint2; dtype++ {
		if dtype.Size() == 0 || dtype == tensor.Bool {
			continue
		}
		t.Run(dtype.String(), rapid.MakeCheck(func(t *rapid.T) {
			data := bytes.Repeat([]byte{0x11}, dtype.Size()*rapid.IntRange(1, 2500).Draw(t, "count"))
			for range rapid.IntRange(0, 4).Draw(t, "oddities") {
				odd := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0x7c, 0x7f, 0x80, 0xf0, 0xff}), 1, 16).Draw(t, "bytes")
				copy(data[rapid.IntRange(0, len(data)-1).Draw(t, "at"):], odd)
			}
			checkBulk(t, vector(dtype, data...), data)
		}))
	}
}

func checkBulk(t *rapid.T, whole tensor.Tensor, data []byte) {
	values, _ := whole.Values(0, int(whole.Len()), 0)
	plain, _ := whole.Plain().Values(0, int(whole.Len()), 0)
	var want tensor.NonFinite
	var finite []float64
	for i, value := range values {
		switch number := value.Complex(); {
		case math.IsNaN(real(number)) || math.IsNaN(imag(number)):
			want.Add(tensor.NonFinite{NaN: 1}, int64(i))
		case cmplx.IsInf(number):
			want.Add(tensor.NonFinite{Inf: 1}, int64(i))
		default:
			finite = append(finite, real(number))
		}
		if a, b := plain[i].Float(), value.Float(); a != b && math.IsNaN(a) != math.IsNaN(b) || a < b || a > b {
			t.Fatalf("value %d is %s, but %s when widened", i, value, plain[i])
		}
	}
	if got := whole.DType.CountNonFinite(data); got != want {
		t.Fatalf("counted %+v, want %+v", got, want)
	}
	if !whole.DType.IsReal() || len(finite) == 0 {
		return
	}
	stats, err := whole.Stats(meter())
	if err != nil || (tensor.NonFinite{NaN: stats.NaN, Inf: stats.Inf, First: stats.FirstNonFinite}) != want ||
		stats.Min.Float() != slices.Min(finite) || stats.Max.Float() != slices.Max(finite) {
		t.Fatalf("got %+v and %v", stats, err)
	}
	spread, err := whole.Spread(meter(), stats, 7)
	uncounted := int64(len(finite))
	for _, count := range spread.Counts {
		uncounted -= count
	}
	if err != nil || uncounted != 0 {
		t.Fatalf("the bins %v miss %d values; %v", spread.Counts, uncounted, err)
	}
}

func BenchmarkStats(b *testing.B) {
	for _, dtype := range []tensor.DType{tensor.Float32, tensor.Bfloat16, tensor.Int64} {
		values := vector(dtype, bytes.Repeat([]byte{1, 2, 3, 4, 5, 6, 7}, 1<<20)...)
		stats, _ := values.Stats(meter())
		b.Run(dtype.String(), func(b *testing.B) {
			b.SetBytes(7 << 20)
			for b.Loop() {
				_, _ = values.Stats(meter())
			}
		})
		b.Run(dtype.String()+" spread", func(b *testing.B) {
			b.SetBytes(7 << 20)
			for b.Loop() {
				_, _ = values.Spread(meter(), stats, 32)
			}
		})
	}
}
