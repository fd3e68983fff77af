package view

import (
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
)

// droppedFiles shows what each file of a failed drop is, and what the one at fault says.
func (p *Page) droppedFiles(failure *fault.Error) g.Node {
	dropped := p.Opening.Dropped
	files := dropped.Files
	if len(files) == 0 {
		return nil
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	hasRealSizes := slices.ContainsFunc(files, func(file query.DroppedFile) bool { return file.RealSize > 0 })
	rows := make(g.Group, len(files))
	for i, choice := range PathChoices(paths) {
		rows[i] = p.droppedRow(files[i], choice.Label, files[i].Path == failure.File, hasRealSizes)
	}
	head := h.THead(h.Tr(h.Th(g.Text("File")), h.Th(h.Class("what"), g.Text("What it is")), h.Th(h.Class("num"), g.Text("Size")),
		g.If(hasRealSizes, h.Th(h.Class("num"), g.Text("Should be")))))
	return g.Group{
		g.If(dropped.Total > 1, Section("What was dropped", Muted(plain.Count(dropped.Total, "file")),
			h.Table(h.Class("dropped"), head, h.TBody(rows)), More(dropped.Total, len(files), "file"))),
		g.If(files[0].Path == failure.File && files[0].Text != "",
			Section("Start of the file", Muted(path.Base(failure.File)), Excerpt(files[0].Text))),
	}
}

func (p *Page) droppedRow(file query.DroppedFile, label string, isAtFault, hasRealSizes bool) g.Node {
	mark := h.Span(h.Class("icon"))
	var keys, realSize g.Node
	switch {
	case isAtFault || file.IsStub:
		mark = Icon("error")
	case file.IsPart:
		mark = Icon("ok")
		if path.Ext(file.Path) == ".index" {
			keys = p.Button(func() { p.OpenPath(file.Path) }, h.Class("link"), g.Text("List its keys"))
		}
	}
	if file.RealSize > 0 {
		realSize = g.Text(plain.Bytes(file.RealSize))
	}
	return h.Tr(g.If(isAtFault, h.Class("selected")), h.Td(h.Span(h.Class("note"), mark, Name(label))), h.Td(g.Text(file.What+" "), keys),
		h.Td(h.Class("num"), g.Text(plain.Bytes(file.Size))), g.If(hasRealSizes, h.Td(h.Class("num"), realSize)))
}

// Excerpt shows lines of a file.
func Excerpt(text string) g.Node {
	var lines g.Group
	for line := range strings.Lines(text) {
		lines = append(lines, Text(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")), g.Text("\n"))
	}
	return h.Pre(h.Class("excerpt"), h.TabIndex("0"), lines)
}
