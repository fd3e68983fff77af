package signatures

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/plain"
)

const languagePreference = "language"

type language struct {
	label, file, comment string
	loadsPath            bool
}

var languages = map[call.Kind]language{
	call.Python:     {label: "Python", file: "call.py", comment: "#", loadsPath: true},
	call.REST:       {label: "REST (curl)", file: "call.sh", comment: "#"},
	call.RESTBody:   {label: "REST body", file: "request.json", comment: "#"},
	call.GRPC:       {label: "gRPC", file: "call_grpc.py", comment: "#"},
	call.JavaScript: {label: "JavaScript", file: "call.js", comment: "//"},
	call.C:          {label: "C", file: "call.c", comment: "//", loadsPath: true},
	call.Go:         {label: "Go", file: "call.go", comment: "//", loadsPath: true},
	call.Java:       {label: "Java", file: "Call.java", comment: "//", loadsPath: true},
	call.Converters: {label: "Converters", file: "convert.sh", comment: "#", loadsPath: true},
}

func languagePicker(p *view.Page) (call.Kind, g.Node) {
	kinds, kind := p.Model.CodeKinds, call.Kind(p.Preference(languagePreference))
	if !slices.Contains(kinds, kind) {
		kind = kinds[0]
	}
	var choices []view.Choice
	for _, offered := range kinds {
		choices = append(choices, view.Choice{Value: string(offered), Label: languages[offered].label})
	}
	return kind, p.Segments("Language", string(kind), choices, func(chosen string) { p.SetPreference(languagePreference, chosen) })
}

// callingCode has room for one more control, which may be nil.
func callingCode(p *view.Page, s *state, control g.Node) g.Node {
	if len(p.Model.CodeKinds) == 0 {
		return nil
	}
	kind, picker := languagePicker(p)
	params := query.CodeParams{Kind: kind, Signature: s.signature, Path: s.path, Output: s.output}
	result := view.Ask(p, query.Code, params)
	program := result.Value
	path := h.Label(h.Class("field"), g.Text("Model path"),
		h.Input(h.Type("text"), h.Placeholder(plain.Text(program.Path)), g.Attr("spellcheck", "false"), h.AutoComplete("off"), p.Bind(&s.path)))
	unusable := g.If(!result.Fresh || program.Size == 0, h.Disabled())
	actions := g.Group{
		p.IconButton("download", "Download "+languages[kind].file, func() { view.Save(p, languages[kind].file, int64(program.Size), query.CodeFile, params) }, g.If(program.Size == 0, h.Disabled())),
		g.If(len(program.Text) == program.Size,
			p.Button(func() { p.Copy(program.Text) }, h.Class("primary"), h.Data("copies", ""), unusable, view.Icon("copy"), g.Text("Copy code"))),
	}
	body := view.Pending(p, result)
	if program.Refusal != "" {
		body = note("info", view.Text(program.Refusal+"."))
	} else if result.Ready {
		body = listing(p, program)
	}
	about := "with example values"
	if p.Model.Format.IsTensorFlow() {
		about += "; unknown sizes are 1"
	}
	return view.Section("Calling code", view.Muted(about), h.Div(h.Class("code"),
		h.Div(h.Class("code-tools"), picker, view.Spacer(), control, g.If(languages[kind].loadsPath || !p.Model.Format.IsTensorFlow(), path), actions), p.Parts(view.CodeNotes), body))
}

// listing shows as much of a program as anyone would read.
func listing(p *view.Page, program query.Program) g.Node {
	const maxLines, maxLength = 200, 300
	var markup strings.Builder
	lines, isCut := 0, false
	selected := ""
	if _, isPort := sides[p.Selection().Kind]; isPort {
		selected = p.Selection().Name
	}
	for line := range strings.Lines(program.Text) {
		if lines++; lines > maxLines {
			isCut = true
			break
		}
		if line = strings.TrimSuffix(line, "\n"); len(line) > maxLength {
			line, isCut = strings.ToValidUTF8(line[:maxLength], "")+" …", true
		}
		highlight(&markup, line, languages[program.Kind].comment, selected)
	}
	rest := "Only part of its " + plain.Bytes(int64(program.Size)) + " is shown; "
	if len(program.Text) == program.Size {
		rest += "copy or download it to get it whole."
	} else {
		rest += "download it to get it whole."
	}
	return g.Group{
		h.Pre(h.TabIndex("0"), h.Role("region"), h.Aria("label", "Code"), h.Code(view.Whole(g.Raw(markup.String())))),
		g.If(isCut, note("info", g.Text(rest))),
	}
}
