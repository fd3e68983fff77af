package check_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/sweep"
)

func TestMixedSavesAreToldFromDamage(t *testing.T) {
	mixed := run(t, fixture(t, "trouble/generated/mixed_steps/model"), "")
	expectWords(t, mixed.Verdict.Headline, "different saves")
	expectWords(t, mixed.Findings[0].Message, "different saves")
	flipped := run(t, fixture(t, "trouble/generated/damaged_shards/flipped"), "")
	if said := flipped.Verdict.Headline + flipped.Findings[0].Message; strings.Contains(said, "different saves") {
		t.Errorf("one flipped byte gives %q", said)
	}
}

func states(report *check.Report) (all []check.State) {
	for _, c := range report.Checks {
		all = append(all, c.State)
	}
	return all
}

func TestUnreadDataIsNeverAPass(t *testing.T) {
	model := fixture(t, "corpus/generated/non_finite/model")
	checker, err := check.New(t.Context(), model)
	if err != nil {
		t.Fatal(err)
	}
	data := sweep.OverAll(formattest.Must(model.Weights(t.Context())))
	early := checker.Report(0, data)
	if early.Complete || early.Verdict.Headline != "No faults found so far" || !slices.Contains(states(early), check.Pending) {
		t.Errorf("before the sweep: %q, %v", early.Verdict.Headline, states(early))
	}
	if err := data.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	late := checker.Report(0, data)
	expectWords(t, late.Findings[0].Message, "All 64 of its values are NaN")
	expectWords(t, late.Findings[1].Message, "1 NaN and 2 infinities among its 4,096 values")
	if !late.Complete || slices.Contains(states(late), check.Pending) {
		t.Errorf("after the sweep: %v", states(late))
	}

	gap := run(t, fixture(t, "trouble/generated/damaged_shards/gap"), "")
	if want := []check.State{check.Found, check.Partial, check.Partial, check.Partial}; !slices.Equal(states(gap), want) {
		t.Errorf("with a shard missing: %v, want %v", states(gap), want)
	}
}

func TestDamagedValuesAreNotCalledFinite(t *testing.T) {
	flipped := run(t, fixture(t, "trouble/generated/damaged_shards/flipped"), "")
	if want := []check.State{check.Passed, check.Found, check.Partial, check.Partial}; !slices.Equal(states(flipped), want) {
		t.Errorf("with a wrong checksum: %v, want %v", states(flipped), want)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Run(ctx, fixture(t, "corpus/generated/keras_mlp/model"), 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
