package counterpart

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A window is the most of a converted tensor that is held at once, and a batch the most that is read at once.
const windowLen, batchLen = 1 << 24, 1 << 16

// A target is a converted tensor that is being looked for.
type target struct {
	*weights.Weight
	values tensor.Tensor
	reader *tensor.NumberReader
	window []float32
	start  int64   // of the window
	run    int64   // how many values in a row have one scale
	finest float64 // of its steps
}

func (s *Search) openTarget(w *weights.Weight) (t *target, err error) {
	t = &target{Weight: w, reader: &s.second, run: 1}
	if t.values, err = w.Real(); err != nil {
		return nil, err
	}
	if q := w.Quantization; q != nil && len(q.Scales) > 1 && q.Axis >= 0 && q.Axis < len(w.Shape) {
		t.run, _ = w.Shape[q.Axis+1:].Elements()
	}
	if q := w.Quantization; q != nil && len(q.Scales) > 0 {
		t.finest = slices.Min(q.Scales)
	}
	return t, t.load(0, min(sizeOf(w), windowLen))
}

func (t *target) load(start, count int64) error {
	if start == t.start && count <= int64(len(t.window)) {
		return nil
	}
	if t.start, t.window = start, t.window[:0]; int64(cap(t.window)) < count {
		t.window = make([]float32, 0, count)
	}
	for first := start; first < start+count; first += batchLen {
		numbers, err := t.reader.Read(t.values, first, min(batchLen, start+count-first))
		if err != nil {
			return err
		}
		for _, x := range numbers {
			t.window = append(t.window, float32(x))
		}
	}
	return nil
}

func (t *target) isZero() (bool, error) {
	for start, size := int64(0), sizeOf(t.Weight); start < size; start += windowLen {
		if err := t.load(start, min(size-start, windowLen)); err != nil {
			return false, err
		}
		for _, x := range t.window {
			if x != 0 {
				return false, nil
			}
		}
	}
	return true, nil
}

// at is NaN for a value that cannot be read, which matches nothing.
func (t *target) at(position int64) float64 {
	if inside := position - t.start; inside >= 0 && inside < int64(len(t.window)) {
		return float64(t.window[inside])
	}
	if numbers, err := t.reader.Read(t.values, position, 1); err == nil {
		return numbers[0]
	}
	return math.NaN()
}

// limits is the least and the greatest number that can be stored at a position, and the step between two.
func (t *target) limits(position int64) (least, most, step float64) {
	const largestHalf, smallestHalf = 65504, 6e-8
	switch q := t.Quantization; {
	case q != nil && len(q.Scales) > 0:
		index := int(position / t.run % int64(len(q.Scales)))
		least, most = t.DType.Limits()
		return q.Real(least, index), q.Real(most, index), math.Abs(q.Scales[index])
	case t.DType == tensor.Float16:
		return -largestHalf, largestHalf, smallestHalf
	}
	return -math.MaxFloat32, math.MaxFloat32, 0
}

// tolerance is how far rounding may have moved a value, with room for a source that is in half precision.
func (t *target) tolerance(position int64, value float64) float64 {
	const relative, absolute = 1.0 / 128, 1e-7
	_, _, step := t.limits(position)
	return step + relative*math.Abs(value) + absolute
}

// A fit is a form that the target may have been made from.
type fit struct {
	*form
	layout
	distance float64 // over the sample
}

// fit goes by the typical value and not the worst, since a clipped or damaged weight is just what is to be found.
func (t *target) fit(f *form, l layout) (found fit, ok bool) {
	const fewMisses = 12
	var hits, misses int
	for _, e := range f.sample {
		position := l.moved(e.position)
		converted := t.at(position)
		if e.value == 0 && converted == 0 || math.IsNaN(e.value) && math.IsNaN(converted) {
			continue // they say nothing of a pruned weight
		}
		least, most, _ := t.limits(position)
		distance, tolerance := math.Abs(min(max(e.value, least), most)-converted), t.tolerance(position, converted)+f.step
		switch {
		case !(distance <= tolerance):
			misses, distance = misses+1, 4*tolerance
		case converted != 0:
			hits++
		}
		if found.distance += distance; misses > fewMisses && misses > hits {
			return found, false
		}
	}
	found.form, found.layout = f, l
	return found, hits > 3*misses
}

// isBetterThan breaks near ties: rounding can hide a normalization that changes little, and equal weights can be many.
func (f fit) isBetterThan(other fit) bool {
	switch {
	case f.distance > 1.5*other.distance || other.distance > 1.5*f.distance:
		return f.distance < other.distance
	case f.weight == other.weight && len(f.parts) != len(other.parts) && f.distance > 0:
		return len(f.parts) > len(other.parts)
	case f.distance != other.distance:
		return f.distance < other.distance
	case f.weight.IsConstant != other.weight.IsConstant:
		return other.weight.IsConstant
	}
	return other.isUsed && !f.isUsed
}

// measure reads all of both. A target that is larger than a window takes a pass over a turned source for each.
func (s *Search) measure(t *target, f fit, meter *progress.Meter) (found Error, err error) {
	var source tensor.Tensor
	if f.vector == nil {
		if source, err = f.weight.Real(); err != nil {
			return found, err
		}
	}
	var distances, values float64
	size, perChannel := sizeOf(t.Weight), f.rows*f.layout.run
	for channel, count := int64(0), max(1, windowLen/perChannel); channel < f.channels; channel += count {
		start, end := channel*perChannel, min(channel+count, f.channels)*perChannel
		if err := t.load(start, end-start); err != nil {
			return found, err
		}
		first, last := start, end
		if f.rows > 1 {
			first, last = 0, size
		}
		for ; first < last; first += batchLen {
			var numbers []float64
			if length := min(batchLen, last-first); f.vector != nil {
				numbers = f.vector[first : first+length]
			} else {
				numbers, err = s.reader.Read(source, first, length)
			}
			if err = cmp.Or(err, meter.Add(0)); err != nil {
				return found, err
			}
			for i, x := range numbers {
				position := first + int64(i)
				if x *= f.factor(position); f.rows > 1 {
					position = f.moved(position)
				}
				if position >= start && position < end {
					if distance, isFinite := found.add(t, position, x); isFinite {
						distances, values = distances+distance*distance, values+x*x
					}
				}
			}
		}
	}
	if values > 0 {
		found.Relative = math.Sqrt(distances / values)
	}
	return found, nil
}

func (e *Error) add(t *target, position int64, x float64) (distance float64, isFinite bool) {
	converted := float64(t.window[position-t.start])
	if distance = math.Abs(x - converted); !(distance <= math.MaxFloat64) {
		if x != converted && (!math.IsNaN(x) || !math.IsNaN(converted)) {
			e.NonFinite++
		}
		return 0, false
	}
	if e.MaxAbs = max(e.MaxAbs, distance); distance > t.finest {
		if least, most, step := t.limits(position); x < least-step || x > most+step {
			e.Clipped++
		}
	}
	return distance, true
}
