package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("diff", "Say whether model B computes the same as A, and if not, where they differ.", &diffCommand{})
}

type diffCommand struct {
	A         string      `arg:"" help:"The model to restore from, or the older one."`
	B         string      `arg:"" help:"The model to restore into, or the newer one."`
	All       bool        `help:"List every line, with the members of groups and what is the same."`
	FailOn    []diff.Gate `enum:"signatures,behaviour,weights,restore" placeholder:"KIND" help:"End with status 1 only for these: signatures, behaviour, weights, restore."`
	Tolerance float64     `placeholder:"NUMBER" help:"The largest difference in a weight's value that counts as none."`
	formatFlags
}

// Validate is called by the parser.
func (d *diffCommand) Validate() error {
	if !(d.Tolerance >= 0) {
		return errors.New("--tolerance must be a number that is not negative")
	}
	return d.formatFlags.Validate()
}

func (d *diffCommand) Run(c *console) error {
	a, err := c.open(d.A)
	if err != nil {
		return err
	}
	b, err := c.open(d.B)
	if err != nil {
		return err
	}
	found, err := diff.Options{Tolerance: d.Tolerance}.New(c.ctx, a, b)
	if err != nil {
		return err
	}
	if err := found.Run(c.ctx); err != nil {
		return err
	}
	summary := found.Summary()
	if d.isMarkdown() {
		d.printMarkdown(c, found)
	} else if !d.isJSON() {
		d.print(c, found)
	} else if err := c.printJSON(summary); err != nil {
		return err
	}
	if len(d.FailOn) > 0 {
		return d.gate(found)
	}
	if summary.Differs() {
		return errFound
	}
	// Values that could not be read must not pass for equal ones.
	if unreadable := slices.Concat(summary.Tensors.Unreadable, summary.Constants.Unreadable); len(unreadable) > 0 {
		return fmt.Errorf("the values of %s could not be compared: %s", plain.Count(len(unreadable), "tensor"), unreadable[0].Problem)
	}
	return nil
}

// gate lets nothing through that could not be checked.
func (d *diffCommand) gate(found *diff.Diff) (unknown error) {
	for _, gate := range d.FailOn {
		fails, err := found.Fails(gate)
		if fails {
			return errFound
		}
		if err != nil && unknown == nil {
			unknown = fmt.Errorf("--fail-on %s cannot be checked: %w", gate, err)
		}
	}
	return unknown
}

func (d *diffCommand) printMarkdown(c *console, found *diff.Diff) {
	verdict := found.Verdict()
	c.printf("### Comparison of %s (A) with %s (B)\n\n**%s.** %s\n", markdownCode(d.A), markdownCode(d.B), markdownText(verdict.Headline), markdownText(verdict.Detail))
	room := 50_000 // bytes for all cells, since long names can fill a comment even with few rows
	for _, section := range found.Sections(d.All) {
		if len(section.Entries) == 0 {
			continue
		}
		var rows [][]string
		for _, entry := range section.Entries[:min(len(section.Entries), markdownRows)] {
			line := entry.Line()
			cells := []string{markdownCode(line.Name), markdownText(line.Change), markdownText(line.A), markdownText(line.B), markdownText(line.Detail)}
			if room -= len(strings.Join(cells, "")); room >= 0 {
				rows = append(rows, cells)
			}
		}
		c.printf("\n**%s:** %s\n", section.Title, markdownText(section.Note))
		printMarkdownTable(c, []string{section.Subject, "Change", "A", "B", "Detail"}, rows)
		if hidden := len(section.Entries) - len(rows); hidden > 0 {
			c.printf("\nAnd %s more.\n", plain.Number(hidden))
		}
	}
}

var diffMarks = map[diff.Severity]struct {
	sign  string
	style style
}{diff.Error: {"✗", red}, diff.Warning: {"!", yellow}, diff.Info: {"~", cyan}, diff.Same: {"=", faint}}

func (d *diffCommand) print(c *console, found *diff.Diff) {
	verdict := found.Verdict()
	c.printf("A  %s\nB  %s\n\n%s\n", plain.Text(d.A), plain.Text(d.B), c.paint(bold, plain.Text(verdict.Headline)+"."))
	if verdict.Detail != "" {
		c.printf("%s\n", plain.Text(verdict.Detail))
	}
	const maxEntries = 40
	for _, section := range found.Sections(d.All) {
		if len(section.Entries) == 0 {
			continue
		}
		shown := section.Entries
		if !d.All {
			shown = shown[:min(len(shown), maxEntries)]
		}
		c.printf("\n%s: %s\n", c.paint(bold, section.Title), section.Note)
		printDiffLines(c, section.Subject, d.lines(shown))
		if hidden := len(section.Entries) - len(shown); hidden > 0 {
			c.printf("  and %s more; --all lists them\n", plain.Number(hidden))
		}
	}
}

func (d *diffCommand) lines(entries []diff.Entry) (lines []diff.Line) {
	for _, entry := range entries {
		lines = append(lines, entry.Line())
		if group, isGroup := entry.(*diff.Group); isGroup && d.All {
			for _, member := range group.Members {
				line := member.Line()
				line.Name = "  " + line.Name
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func printDiffLines(c *console, subject string, lines []diff.Line) {
	table := [][]string{{subject, "Change", "A", "B", ""}}
	for _, line := range lines {
		table = append(table, []string{line.Name, line.Change, line.A, line.B, line.Detail})
	}
	aligned := alignColumns(table, 60)
	c.printf("    %s\n", c.paint(faint, aligned[0]))
	for i, line := range lines {
		mark := diffMarks[line.Severity]
		c.printf("  %s %s\n", c.paint(mark.style, mark.sign), aligned[i+1])
	}
}
