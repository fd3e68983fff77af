package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("diff", "Say whether model A restores into B, and how their tensors, signatures and ops differ.", &diffCommand{})
}

type diffCommand struct {
	A    string `arg:"" help:"The model to restore from, or the older one."`
	B    string `arg:"" help:"The model to restore into, or the newer one."`
	All  bool   `help:"List every line, with the members of groups and what is the same."`
	JSON bool   `help:"Print JSON."`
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
	found, err := diff.New(c.ctx, a, b)
	if err != nil {
		return err
	}
	if err := found.Run(c.ctx); err != nil {
		return err
	}
	summary := found.Summary()
	if !d.JSON {
		d.print(c, found)
	} else if err := c.printJSON(summary); err != nil {
		return err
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

var diffMarks = map[diff.Severity]struct {
	sign  string
	style style
}{diff.Error: {"✗", red}, diff.Warning: {"!", yellow}, diff.Info: {"~", cyan}, diff.Same: {"=", faint}}

func (d *diffCommand) print(c *console, found *diff.Diff) {
	verdict := found.Verdict()
	c.printf("A  %s\nB  %s\n\n%s\n", plain.Text(d.A), plain.Text(d.B), c.paint(bold, verdict.Headline+"."))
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
	const maxWidth = 60 // a longer cell pushes only its own line aside
	cellsOf := func(line diff.Line) [4]string {
		return [4]string{plain.Text(line.Name), line.Change, line.A, line.B}
	}
	head := diff.Line{Name: subject, Change: "Change", A: "A", B: "B"}
	var widths [4]int
	for _, line := range append(lines, head) {
		for i, cell := range cellsOf(line) {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cell), maxWidth))
		}
	}
	aligned := func(line diff.Line) string {
		var text strings.Builder
		for i, cell := range cellsOf(line) {
			fmt.Fprintf(&text, "%-*s  ", widths[i], cell)
		}
		return strings.TrimRight(text.String()+plain.Text(line.Detail), " ")
	}
	c.printf("    %s\n", c.paint(faint, aligned(head)))
	for _, line := range lines {
		mark := diffMarks[line.Severity]
		c.printf("  %s %s\n", c.paint(mark.style, mark.sign), aligned(line))
	}
}
