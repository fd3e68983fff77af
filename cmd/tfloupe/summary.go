package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/summary"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func init() {
	register("summary", "Print each layer's shape, parameters and multiply-adds.", &summaryCommand{})
}

type summaryCommand struct {
	pathArgument
	Signature     string   `placeholder:"KEY" help:"The signature to count; by default serving_default, or the only one."`
	Shape         []string `sep:"none" placeholder:"KEY=SIZE,…" help:"The whole shape of an input. Without it, an open first axis is 1."`
	Depth         *int     `placeholder:"N" help:"Join the rows below this many levels of scopes."`
	MaxParameters *string  `placeholder:"N" help:"Exit with status 1 unless there are at most this many parameters, such as 25000000 or 25M."`
	MaxMACs       *string  `name:"max-macs" placeholder:"N" help:"Likewise for the multiply-adds, such as 4.1G."`
	Tags          []string `placeholder:"TAG" help:"The tags of the meta graph."`
	Outputs       []string `placeholder:"TENSOR" help:"For a graph without signatures, the tensors to compute."`
	formatFlags
}

// A limit is a bound on one total, and how the model does against it.
type limit struct {
	Of      string `json:"of"`
	Max     int64  `json:"max"`
	Outcome string `json:"outcome"` // "met", "exceeded" or "unverified"
	Message string `json:"message"`
}

const limitMet = "met"

func (cmd *summaryCommand) Run(c *console) error {
	options := summary.Options{Tags: cmd.Tags, Signature: cmd.Signature, Outputs: cmd.Outputs}
	limits, err := cmd.limits()
	if err != nil {
		return err
	}
	if options.Shapes, err = parseShapes(cmd.Shape); err != nil {
		return err
	}
	if cmd.Depth != nil && *cmd.Depth < 1 {
		return errors.New("--depth must be 1 or more")
	}
	model, err := c.open(cmd.Path)
	if err != nil {
		return err
	}
	counted, err := summary.New(c.ctx, model, options)
	if err != nil {
		return err
	}
	if cmd.Depth != nil {
		counted.Rows = append([]summary.Row{}, summary.Fold(counted.Rows, min(*cmd.Depth, math.MaxInt16))...)
	}
	isMet := true
	for i := range limits {
		limits[i].judge(&counted.Totals)
		isMet = isMet && limits[i].Outcome == limitMet
	}
	switch {
	case cmd.isJSON():
		err = c.printJSON(struct {
			*summary.Summary
			Limits []limit `json:"limits,omitempty"`
		}{counted, limits})
	case cmd.isMarkdown():
		printLayersMarkdown(c, model.Name, counted, limits)
	default:
		printLayers(c, model.Name, counted, limits)
	}
	if err == nil && !isMet {
		return errFound
	}
	return err
}

func parseShapes(flags []string) (map[string]tensor.Shape, error) {
	shapes := map[string]tensor.Shape{}
	for _, flag := range flags {
		at := strings.LastIndexByte(flag, '=')
		if at < 0 {
			return nil, fmt.Errorf("--shape %s names no input; write it as in --shape image=1,224,224,3", flag)
		}
		key := flag[:at]
		shape, err := summary.ParseShape(flag[at+1:])
		if err != nil {
			return nil, fmt.Errorf("--shape of %q: %w", key, err)
		}
		if shapes[key] != nil {
			return nil, fmt.Errorf("--shape names the input %q twice", key)
		}
		shapes[key] = shape
	}
	return shapes, nil
}

func (cmd *summaryCommand) limits() (limits []limit, err error) {
	for _, flag := range []struct {
		of   string
		text *string
	}{{"parameters", cmd.MaxParameters}, {"macs", cmd.MaxMACs}} {
		if flag.text == nil {
			continue
		}
		bound, isCount := parseCount(*flag.text)
		if !isCount {
			return nil, fmt.Errorf("--max-%s is %q, and must be a count such as 25000000, 25M or 4.1G", flag.of, *flag.text)
		}
		limits = append(limits, limit{Of: flag.of, Max: bound})
	}
	return limits, nil
}

var powersOfTen = strings.NewReplacer("K", "e3", "M", "e6", "G", "e9", "B", "e9", "T", "e12")

func parseCount(text string) (int64, bool) {
	count, err := strconv.ParseFloat(powersOfTen.Replace(strings.ToUpper(text)), 64)
	return int64(count), err == nil && count >= 0 && count < math.MaxInt64
}

// judge does not take a count that leaves something out as being within the limit.
func (l *limit) judge(totals *summary.Totals) {
	count, noun, missing := totals.Parameters, "parameter", ""
	if open := len(totals.UncountedWeights); open > 0 {
		missing = "the weights of " + plain.Count(open, "node") + " have no known size"
	}
	if l.Of == "macs" {
		if count, noun, missing = totals.MACs, "multiply-add", ""; len(totals.Uncounted) > 0 {
			missing = plain.Count(len(totals.Uncounted), "node") + " could not be counted"
		}
	}
	switch bound := plain.Count(l.Max, noun); {
	case count > l.Max:
		l.Outcome, l.Message = "exceeded", fmt.Sprintf("Over the limit of %s, by %s.", bound, total(missing != "", count-l.Max, plain.Number))
	case missing != "":
		l.Outcome, l.Message = "unverified", fmt.Sprintf("The limit of %s cannot be verified, because %s.", bound, missing)
	default:
		l.Outcome, l.Message = limitMet, fmt.Sprintf("Within the limit of %s.", bound)
	}
}

// total spells a sum that may leave something out.
func total(isPartial bool, count int64, spell func(int64) string) string {
	switch {
	case !isPartial:
		return spell(count)
	case count == 0:
		return "not known"
	}
	return "at least " + spell(count)
}
