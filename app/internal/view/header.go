package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
)

func (p *Page) title() g.Node {
	var version g.Node
	if writer := p.Model.About.Writer; writer != "" && !strings.HasPrefix(writer, "probably") {
		version = h.Span(h.Class("muted wide-only"), Text(writer))
	}
	return g.Group{
		h.H1(h.Title(shown(p.Model.Path)), Text(p.Model.Name)), Tag(p.Model.About.Title), version,
		p.alternativePicker(), p.metaGraphPicker(),
	}
}

// PathChoices labels paths by what tells them apart.
func PathChoices(paths []string) []Choice {
	shared := ""
	if len(paths) > 0 {
		shared = paths[0]
	}
	for _, path := range paths {
		for !strings.HasPrefix(path, shared) || shared != "" && !strings.HasSuffix(shared, "/") {
			shared = shared[:len(shared)-1]
		}
	}
	choices := make([]Choice, len(paths))
	for i, path := range paths {
		choices[i] = Choice{path, cmp.Or(path[len(shared):], path)}
	}
	return choices
}

func (p *Page) alternativePicker() g.Node {
	if len(p.Model.Alternatives) < 2 {
		return nil
	}
	return p.Select(alternativesNoun(p.Model), p.Model.Path, PathChoices(p.Model.Alternatives), p.OpenPath)
}

func alternativesNoun(model *query.Summary) string {
	all := func(test func(path string) bool) bool {
		return !slices.ContainsFunc(model.Alternatives, func(path string) bool { return !test(path) })
	}
	switch {
	case all(func(path string) bool { return strings.HasSuffix(path, ".index") }):
		return "Step"
	case all(func(path string) bool { return strings.HasSuffix("/"+strings.TrimRight(path, "0123456789"), "/") }):
		return "Version"
	}
	return "Model"
}

func (p *Page) metaGraphPicker() g.Node {
	if len(p.Model.MetaGraphs) < 2 {
		return nil
	}
	choices := make([]Choice, len(p.Model.MetaGraphs))
	for i, meta := range p.Model.MetaGraphs {
		choices[i] = Choice{strconv.Itoa(i), cmp.Or(strings.Join(meta.Tags, ", "), "no tags")}
	}
	return p.Select("Meta graph", strconv.Itoa(p.MetaIndex()), choices, func(index string) {
		p.Go(Route{"tab": p.route["tab"], "meta": index})
	})
}

// chooser opens one of index.html's file inputs.
func chooser(input, label string, attributes ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Data("choose", input), g.Group(attributes), g.Text(label))
}

func (p *Page) installButton() g.Node {
	if p.Offers.Install == nil {
		return nil
	}
	return p.Button(func() { p.Offers.Install(); p.Offers.Install = nil }, g.Text("Install as an app"))
}

func (p *Page) landingActions() g.Node { return p.installButton() }

func (p *Page) modelActions() g.Node {
	download := func() { Save(p, p.Model.Name+".report.json", 0, query.Report, query.None{}) }
	return g.Group{
		p.searchBox(),
		Menu(g.Text("Open"), chooser("open-folder", "Open folder"), chooser("open-files", "Open files"),
			h.Button(h.Type("button"), h.Data("example", ""), g.Text("Try an example")), p.installButton()),
		p.Button(download, h.Aria("label", "Download report"), Icon("download"), h.Span(h.Class("wide-only"), g.Text("Download report"))),
	}
}
