package tfjs

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"path"
	"strconv"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

const maxShards = 20_000

func (m *model) damaged(text string, args ...any) error {
	return &fault.Error{Kind: fault.Damaged, File: m.Path, Problem: "has a weightsManifest that " + fmt.Sprintf(text, args...), Advice: "Convert or save the model again."}
}

func (m *model) readManifest(ctx context.Context) error {
	manifest := m.json.Get("weightsManifest")
	if !manifest.IsSet() {
		return nil
	}
	m.Store = &weights.Store{}
	meter, isListed := progress.Start(ctx, "Listing the weights", 0), map[string]bool{}
	for entry := range manifest.Items() {
		g := &group{}
		for listed := range entry.Get("paths").Items() {
			name := path.Clean(listed.Text())
			if isListed[name] {
				return m.damaged("names the shard %q twice", name)
			}
			if isListed[name] = true; len(isListed) > maxShards {
				return &fault.Error{Kind: fault.TooLarge, File: m.Path, Problem: "names more than 20,000 shards"}
			}
			shard := m.source.OpenShardBeside(m.Path, listed.Text())
			if shard.Problem != nil && shard.Problem.Kind == fault.Missing {
				shard.Problem.Advice = "It holds weights. Put it beside " + path.Base(m.Path) + ", or on the page drop it in, to see their values."
			}
			m.AddShard(shard)
			g.add(shard)
		}
		for spec := range entry.Get("weights").Items() {
			if len(g.shards) == 0 {
				return m.damaged("has weights without a shard")
			}
			if err := m.addWeight(g, spec); err != nil {
				return err
			}
			if err := meter.Tick(); err != nil {
				return err
			}
		}
		if short := g.shortShard(); short != nil {
			m.Note("", &fault.Error{
				Kind: fault.Damaged, File: short.Name, Problem: "is shorter than the other shards of its group, so the weights after it are read from the wrong bytes",
				Advice: "Copy or download it again.",
			})
		}
	}
	return ctx.Err()
}

var dtypes = map[string]tensor.DType{
	"float32": tensor.Float32, "int32": tensor.Int32, "bool": tensor.Bool, "string": tensor.String, "complex64": tensor.Complex64,
	"float16": tensor.Float16, "uint8": tensor.Uint8, "uint16": tensor.Uint16,
}

func number(v value) (float64, bool) {
	parsed, err := strconv.ParseFloat(v.JSON(), 64)
	return parsed, err == nil && !math.IsNaN(parsed) && !math.IsInf(parsed, 0)
}

func (m *model) addWeight(g *group, spec value) error {
	name, shape, quantization := spec.Get("name").Text(), spec.Get("shape").Shape(), spec.Get("quantization")
	declared := dtypes[spec.Get("dtype").Text()]
	w, dtype := &weights.Weight{Object: -1}, declared
	if quantization.IsSet() {
		dtype = dtypes[quantization.Get("dtype").Text()]
	}
	if quantization.IsSet() && dtype != tensor.Float16 {
		scale, hasScale := number(quantization.Get("scale"))
		offset, hasOffset := number(quantization.Get("min"))
		if w.Quantization = (&tensor.Quantization{Scales: []float64{scale}, Offset: offset}); !hasScale || !hasOffset || dtype.Class() != tensor.ClassUnsigned {
			return m.damaged("quantizes %q without a scale, a min or a known dtype", name)
		}
	}
	count, hasCount := shape.Elements()
	switch {
	case declared == tensor.Invalid || dtype == tensor.Invalid || !hasCount || count > 1<<40:
		return m.damaged("gives %q no dtype that TensorFlow.js has, or an impossible shape", name)
	case m.byName[name] != nil:
		return m.damaged("lists %q twice", name)
	case dtype == tensor.String:
		w.Role = weights.Tables
		g.placeStrings(w, name, shape)
	default:
		g.place(w, name, dtype, shape, count*int64(dtype.Size()))
	}
	if declared != tensor.String && !weights.IsWeightType(declared) {
		w.Role = weights.Graph // sizes and axes
	}
	m.tensors, m.byName[name] = append(m.tensors, w), w
	return nil
}

// placeStrings must read them, since each has its length before it, and the next weight follows the last.
func (g *group) placeStrings(w *weights.Weight, name string, shape tensor.Shape) {
	count, _ := shape.Elements()
	left := max(0, g.size-g.next)
	stored := bufio.NewReader(io.NewSectionReader(g, g.next, left))
	var lengths []byte
	var texts bytes.Buffer
	var size int64
	for range count {
		var length [4]byte
		_, err := io.ReadFull(stored, length[:])
		own := int64(binary.LittleEndian.Uint32(length[:]))
		if size += 4 + own; err == nil && size <= left {
			_, err = io.CopyN(&texts, stored, own)
		}
		if err != nil || size > left {
			size = left + 1 // which makes it, and all after it, lie past the end
			break
		}
		lengths = binary.AppendUvarint(lengths, uint64(own))
	}
	g.place(w, name, tensor.String, shape, size)
	packed := bytes.NewReader(append(lengths, texts.Bytes()...))
	values := tensor.Tensor{DType: tensor.String, Shape: shape}
	values.Strings = tensor.PackedStrings(io.NewSectionReader(packed, 0, packed.Size()), count, 0, io.ErrUnexpectedEOF)
	w.Storage = &weights.Storage{IsEncoded: true, Open: func(*weights.Entry) (tensor.Tensor, error) { return values, nil }}
}
