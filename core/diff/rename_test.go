package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func modelOf(tensors ...bundletest.Tensor) *core.Model {
	c, _ := bundletest.New(tensors...)
	return &core.Model{Format: core.Checkpoint, Checkpoint: c}
}

// modelOfKeys takes "key:length", with "=fill" for bytes that are not zero.
func modelOfKeys(keys ...string) *core.Model {
	var tensors []bundletest.Tensor
	for _, text := range keys {
		key, rest, _ := strings.Cut(text, ":")
		var length, fill int
		_, _ = fmt.Sscanf(rest, "%d=%d", &length, &fill)
		data := slices.Repeat([]byte{byte(fill), byte(fill >> 8), byte(fill >> 16), 0}, length)
		tensors = append(tensors, bundletest.Tensor{Key: key, DType: tensor.Float32, Shape: tensor.Shape{int64(length)}, Data: data})
	}
	return modelOf(tensors...)
}

func TestRenames(t *testing.T) {
	tests := []struct{ name, a, b, want string }{
		{"a scope with a reshaped member", "old/w:2=1 old/head:3", "new/w:2=2 new/head:5", "old/head>new/head old/w>new/w"},
		{"a scope that was added", "w:2=1 b:2=2", "model/w:2=3 model/b:2=4", "b>model/b w>model/w"},
		{"layers numbered anew", "dense/k:2=1 dense_1/k:2=2", "dense_9/k:2=3 dense_10/k:2=4", "dense/k>dense_9/k dense_1/k>dense_10/k"},
		{"bytes outweigh order", "a/k:2=1 b/k:2=2", "c/k:2=2 d/k:2=1", "a/k>d/k b/k>c/k"},
		{"a known scope settles a tie", "a/k:2 a/b:3=1", "c/k:2 d/k:2 d/b:3=2", "a/b>d/b a/k>d/k"},
		{"the last name", "a/weights:2=1 b/weights:2=2", "a/kernel:2=3 b/kernel:2=4", "a/weights>a/kernel b/weights>b/kernel"},
		{"a longer name", "scale:2=1", "output_scale:2=2", "scale>output_scale"},
		{"strangers", "foo:2=1", "bar:2=2", ""},
		{"another optimizer", "w:2 w/Momentum:2", "w:2 w/Adagrad:2", ""},
	}
	for _, test := range tests {
		var got []string
		for _, rename := range compare(t, modelOfKeys(strings.Fields(test.a)...), modelOfKeys(strings.Fields(test.b)...)).Summary().Tensors.Renamed {
			got = append(got, rename.From+">"+rename.To)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func manyKeys(count int, format string, firstFill int) *core.Model {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = fmt.Sprintf(format+":4=%d", i/250, i%250, firstFill+i)
	}
	return modelOfKeys(keys...)
}

func TestARenamedScopeIsOneLine(t *testing.T) {
	d := compare(t, manyKeys(2000, "model/layer_%d/expert_%d/w", 0), manyKeys(2000, "model/block_%d/expert_%d/w", 5000))
	var got []Line
	for _, entry := range d.Sections(true)[0].Entries {
		got = append(got, entry.Line())
	}
	want := []Line{{Error, "model/layer_* → model/block_*", "Renamed", "2,000 tensors", "2,000 tensors", "A guess from names and shapes; 2,000 with other values"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestChecksumsThatAgreeByChanceDoNotPair(t *testing.T) {
	a, b := manyKeys(20_000, "old/%d/%d", 0), manyKeys(20_000, "new/%d/%d", 50_000)
	b.Checkpoint.Entry("new/7/7").Parts[0].CRC = a.Checkpoint.Entry("old/3/3").Parts[0].CRC
	if partner := compare(t, a, b).Tensor("old/3/3").Partner; partner.Key != "new/3/3" {
		t.Errorf("old/3/3 became %s", partner.Key)
	}
}

func BenchmarkRenamedAndTrained(b *testing.B) {
	before, after := manyKeys(100_000, "model/layer_%d/expert_%d/w", 0), manyKeys(100_000, "net/layer_%d/expert_%d/w", 200_000)
	for b.Loop() {
		d := compare(b, before, after)
		d.Sections(false)
		d.Verdict()
	}
}

func TestKeysOfBothAgesNeverReadAlike(t *testing.T) {
	const suffix = checkpoint.ValueSuffix
	for _, test := range []struct {
		a, b string
		want []string
	}{
		{"w:2=1", "w" + suffix + ":3=1 v" + suffix + ":4=2", []string{"Only in A w", "Only in B v", "Only in B w" + suffix}},
		{"w" + suffix + ":2=1", "w:2=1", []string{"Only in A w" + suffix, "Only in B w"}},
		{"v:2=1 w:3=2", "v" + suffix + ":2=1 w" + suffix + ":3=2", []string{"Renamed * → *" + suffix}},
	} {
		var got []string
		for _, entry := range compare(t, modelOfKeys(strings.Fields(test.a)...), modelOfKeys(strings.Fields(test.b)...)).Sections(false)[0].Entries {
			got = append(got, entry.Line().Change+" "+entry.Line().Name)
		}
		if slices.Sort(got); !slices.Equal(got, test.want) {
			t.Errorf("%s against %s: got %q, want %q", test.a, test.b, got, test.want)
		}
	}
}
