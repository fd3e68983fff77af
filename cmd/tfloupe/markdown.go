package main

import (
	"errors"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
)

// formatFlags choose how a command prints its answer.
type formatFlags struct {
	Format string `enum:"text,markdown,json" default:"text" placeholder:"FORMAT" help:"text (the default), json, or markdown that is short enough for a comment on a pull request."`
	JSON   bool   `help:"Print everything as JSON, as --format json does."`
}

// Validate is called by the parser.
func (f *formatFlags) Validate() error {
	if f.JSON && f.isMarkdown() {
		return errors.New("--json and --format markdown cannot be used together")
	}
	return nil
}

func (f *formatFlags) isJSON() bool { return f.JSON || f.Format == "json" }

func (f *formatFlags) isMarkdown() bool { return f.Format == "markdown" }

// markdownRows bounds a table or a list, and markdownLength a piece of a model's text, since a comment holds 65,536 characters.
const (
	markdownRows   = 20
	markdownLength = 400
)

func cutForMarkdown(text string) string {
	if text = plain.Text(text); len(text) > markdownLength {
		return strings.ToValidUTF8(text[:markdownLength], "") + "…"
	}
	return text
}

// markdownText makes a sentence that may hold a model's text stand for itself, in a paragraph or a cell.
func markdownText(text string) string {
	var escaped strings.Builder
	text = cutForMarkdown(text)
	for i, r := range text {
		if strings.ContainsRune("\\`*_[]<>|~&#$!", r) || i == 0 && strings.ContainsRune("-+=", r) {
			escaped.WriteByte('\\')
		}
		// GitHub makes mentions, references and links even of escaped text, but not across a word joiner.
		if escaped.WriteRune(r); r == '@' || r == '#' || r == ':' && i+1 < len(text) && text[i+1] != ' ' || r == '.' && strings.HasSuffix(strings.ToLower(text[:i]), "www") {
			escaped.WriteString("&#8288;")
		}
	}
	return escaped.String()
}

// markdownCode sets a model's name for something as code, which can be copied as it is.
func markdownCode(name string) string {
	switch name = cutForMarkdown(name); {
	case strings.TrimSpace(name) == "":
		return ""
	case strings.ContainsAny(name, "`|"): // they would end the code or the cell
		return markdownText(name)
	}
	return "`" + name + "`"
}

// printMarkdownTable takes cells that are Markdown already. A heading that ends in ":" is that of a column of numbers.
func printMarkdownTable(c *console, headings []string, rows [][]string) {
	titles, rules := make([]string, len(headings)), make([]string, len(headings))
	for i, heading := range headings {
		title, isNumeric := strings.CutSuffix(heading, ":")
		if titles[i], rules[i] = title, "---"; isNumeric {
			rules[i] = "---:"
		}
	}
	c.printf("\n")
	for _, cells := range append([][]string{titles, rules}, rows...) {
		c.printf("| %s |\n", strings.Join(cells, " | "))
	}
}
