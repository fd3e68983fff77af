// Package drift follows a model's weights through the steps of its training.
package drift

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/parallel"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Stage is what Run calls its progress, which counts StepUnits for each step.
const (
	Stage     = "Reading the steps"
	StepUnits = 1000
)

// Steps picks, from paths in their order, those that differ from one path only in their numbers.
func Steps(own string, paths []string) []string {
	pattern := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return '0' <= r && r <= '9' }), "0")
	}
	return slices.DeleteFunc(slices.Clone(paths), func(other string) bool { return pattern(other) != pattern(own) })
}

// A Tracker reads one step after another, with two of them open at a time. It is safe for concurrent use.
type Tracker struct {
	paths []string
	open  func(ctx context.Context, path string) (*core.Model, error)
	turn  chan struct{} // held by the one Run that is at work

	mutex   sync.Mutex
	steps   []Step
	weights []*Weight
	byName  map[string]*Weight
}

// New plans to read some steps, the earliest first. The Tracker closes what it opens.
func New(paths []string, open func(ctx context.Context, path string) (*core.Model, error)) *Tracker {
	return &Tracker{paths: paths, open: open, turn: make(chan struct{}, 1), byName: map[string]*Weight{}}
}

// A snapshot is an open step.
type snapshot struct {
	model   *core.Model
	weights []*weights.Weight
	byName  map[string]*weights.Weight
}

func (t *Tracker) openStep(ctx context.Context, index int) (*snapshot, error) {
	ctx = progress.Observe(ctx, func(progress.Update) {}) // the steps are the progress
	model, err := t.open(ctx, t.paths[index])
	if err != nil {
		return nil, err
	}
	s := &snapshot{model: model, byName: map[string]*weights.Weight{}}
	list, err := model.Weights(ctx)
	if err != nil {
		s.close()
		return nil, err
	}
	for i := range list.All {
		if w := &list.All[i]; w.Role == weights.Weights && (w.DType.Class() == tensor.ClassFloat || w.Quantization != nil) && s.byName[w.Name] == nil {
			s.weights, s.byName[w.Name] = append(s.weights, w), w
		}
	}
	return s, nil
}

func (s *snapshot) close() {
	if s != nil {
		_ = s.model.Close() // nothing was written
	}
}

// Run reads the steps that are left. It fails only with the context's error, and may then be called again.
func (t *Tracker) Run(ctx context.Context) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var before *snapshot
	defer func() { before.close() }()
	for last := len(t.steps) - 1; last >= 0 && len(t.steps) < len(t.paths) && before == nil; last-- {
		before, _ = t.openStep(ctx, last) // its problem is noted already
	}
	meter := progress.Start(ctx, Stage, int64(len(t.paths))*StepUnits)
	if err := meter.Add(int64(len(t.steps)) * StepUnits); err != nil {
		return err
	}
	for index := len(t.steps); index < len(t.paths); index++ {
		step := Step{Path: t.paths[index], Name: strings.TrimSuffix(path.Base(t.paths[index]), ".index")}
		now, err := t.openStep(ctx, index)
		var points []*Point
		if err == nil {
			points, err = measureAll(before, now, meter)
			before.close()
			before = now
		} else if ctx.Err() == nil {
			_ = meter.Add(StepUnits)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			step.Problem = err.Error()
		}
		t.record(step, now, points)
	}
	return nil
}

func (t *Tracker) record(step Step, now *snapshot, points []*Point) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, point := range points {
		stored := now.weights[i]
		w := t.byName[stored.Name]
		if w == nil {
			w = &Weight{Name: stored.Name, Points: make([]*Point, len(t.paths))}
			t.byName[w.Name], t.weights = w, append(t.weights, w)
		}
		w.Key, w.Shape, w.NotTrained, w.Points[len(t.steps)] = stored.Key, stored.Shape, stored.NotTrained, point
	}
	t.steps = append(t.steps, step)
}

// measureAll gives the first problem too, beside the points of all weights that could be read.
func measureAll(before, now *snapshot, meter *progress.Meter) ([]*Point, error) {
	var total float64
	for _, w := range now.weights {
		count, _ := w.Shape.Elements()
		total += float64(count)
	}
	var next, read, counted atomic.Int64
	count := func(values int64) error {
		due := int64(float64(read.Add(values)) / max(total, 1) * StepUnits)
		return meter.Add(due - counted.Swap(due))
	}
	points, problems := make([]*Point, len(now.weights)), make([]error, len(now.weights))
	_ = parallel.OnEachCore(func() error { // it fails only with the context
		var m measurer
		for i := next.Add(1) - 1; i < int64(len(points)); i = next.Add(1) - 1 {
			var earlier *weights.Weight
			if before != nil {
				earlier = before.byName[now.weights[i].Name]
			}
			points[i], problems[i] = m.measure(earlier, now.weights[i], count)
			if err := count(0); err != nil {
				return err
			}
		}
		return nil
	})
	return points, cmp.Or(meter.Add(StepUnits-counted.Load()), cmp.Or(problems...))
}

type measurer struct{ now, before tensor.NumberReader }

// measure leaves out the Change if the earlier weight is nil, has another shape or cannot be read.
func (m *measurer) measure(earlier, w *weights.Weight, count func(values int64) error) (*Point, error) {
	const batchLen = 1 << 17
	values, err := w.Real()
	if err != nil {
		return nil, err
	}
	var old tensor.Tensor
	if earlier != nil && earlier.Shape.Equal(w.Shape) {
		old, _ = earlier.Real() // its own step says why not
	}
	point, size := &Point{}, values.Len()
	var squares, distances float64
	for first := int64(0); first < size; first += batchLen {
		numbers, err := m.now.Read(values, first, min(batchLen, size-first))
		if err = cmp.Or(err, count(int64(len(numbers)))); err != nil {
			return nil, err
		}
		previous, err := m.before.Read(old, first, int64(len(numbers)))
		if err != nil {
			old.Data, previous = nil, numbers
		}
		for i, x := range numbers {
			if x-x != 0 {
				point.NonFinite++
				continue
			}
			squares += x * x
			if distance := x - previous[i]; distance-distance == 0 {
				distances += distance * distance
			}
		}
	}
	if point.Norm = math.Sqrt(min(squares, math.MaxFloat64)); old.Data != nil {
		point.Change = new(math.Sqrt(min(distances, math.MaxFloat64)))
	}
	return point, nil
}
