package promises

import (
	"archive/zip"
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/tfloupe/tfloupe/test/harness"
)

const (
	module      = "github.com/tfloupe/tfloupe/"
	releasedAPI = "released/api.zip"
)

func TestGoAPI(t *testing.T) {
	current := importablePackages(t, "./...")
	// Only a browser can compile what app exports.
	current = slices.DeleteFunc(current, func(p *types.Package) bool { return p.Path() == module+"app" })
	current = append(current, importablePackages(t, "./app", "GOOS=js", "GOARCH=wasm")...)
	for _, problem := range breaks(readAPI(t), current) {
		t.Error(problem)
	}
	if *renew && !t.Failed() {
		writeAPI(t, current)
	}
}

func importablePackages(t *testing.T, pattern string, environment ...string) (importable []*types.Package) {
	config := &packages.Config{Mode: packages.NeedName, Dir: harness.Repository, Env: append(os.Environ(), environment...)}
	listed, err := packages.Load(config, pattern)
	must(t, err)
	var paths []string
	for _, p := range listed {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			paths = append(paths, p.PkgPath)
		}
	}
	config.Mode |= packages.NeedTypes
	loaded, err := packages.Load(config, paths...)
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not compile")
	}
	for _, p := range loaded {
		importable = append(importable, p.Types)
	}
	return importable
}

func readAPI(t *testing.T) (released []*types.Package) {
	archive, err := zip.OpenReader(releasedAPI)
	must(t, err)
	defer archive.Close()
	files, imported := token.NewFileSet(), map[string]*types.Package{}
	for _, file := range archive.File {
		content, err := file.Open()
		must(t, err)
		p, err := gcexportdata.Read(content, files, imported, module+file.Name)
		must(t, err)
		released = append(released, p)
	}
	return released
}

func writeAPI(t *testing.T, current []*types.Package) {
	var stored bytes.Buffer
	archive := zip.NewWriter(&stored)
	for _, p := range current {
		file, err := archive.Create(strings.TrimPrefix(p.Path(), module))
		must(t, err)
		must(t, gcexportdata.Write(file, token.NewFileSet(), p))
	}
	must(t, archive.Close())
	must(t, os.WriteFile(releasedAPI, stored.Bytes(), 0o644))
}

// breaks lists the incompatible changes.
func breaks(released, current []*types.Package) (problems []string) {
	moved := map[*types.TypeName]*types.TypeName{} // a released type that is now an alias, and what it stands for
	report := func(old *types.Package, message string) {
		problems = append(problems, strings.TrimPrefix(old.Path(), module)+": "+message)
	}
	successors := map[*types.Package]*types.Package{}
	for _, old := range released {
		if i := slices.IndexFunc(current, func(p *types.Package) bool { return p.Path() == old.Path() }); i >= 0 {
			successors[old] = current[i]
			addMoved(moved, old, current[i])
		} else {
			report(old, "the package was removed")
		}
	}
	for old, now := range successors {
		for _, change := range apidiff.Changes(old, now).Changes {
			if !change.Compatible && !isOnlyRenaming(change.Message, moved) {
				report(old, change.Message)
			}
		}
	}
	// apidiff does not look into a type that has moved to another package.
	for old, now := range moved {
		for _, member := range lostMembers(old, now, moved) {
			report(old.Pkg(), old.Name()+"."+member+": removed or changed")
		}
	}
	slices.Sort(problems)
	return problems
}

func addMoved(moved map[*types.TypeName]*types.TypeName, old, now *types.Package) {
	for _, name := range old.Scope().Names() {
		before, wasType := old.Scope().Lookup(name).(*types.TypeName)
		after, isType := now.Scope().Lookup(name).(*types.TypeName)
		if wasType && isType && before.Exported() && !before.IsAlias() && after.IsAlias() {
			if target, ok := types.Unalias(after.Type()).(*types.Named); ok {
				moved[before] = target.Obj()
			}
		}
	}
}

var qualifiedName = regexp.MustCompile(`(?:\w[\w./-]*\.)?\w+`)

// inNewNames drops the packages from the text of a type, and gives each moved type its new name.
func inNewNames(text string, moved map[*types.TypeName]*types.TypeName) string {
	return qualifiedName.ReplaceAllStringFunc(text, func(qualified string) string {
		if now := successor(qualified, moved); now != nil {
			return now.Name()
		}
		return qualified[strings.LastIndex(qualified, ".")+1:]
	})
}

func successor(qualified string, moved map[*types.TypeName]*types.TypeName) *types.TypeName {
	for old, now := range moved {
		if qualified == old.Name() || qualified == old.Pkg().Path()+"."+old.Name() {
			return now
		}
	}
	return nil
}

// isOnlyRenaming excuses what apidiff says of a type that has a new name or package, and an alias under the old one.
func isOnlyRenaming(message string, moved map[*types.TypeName]*types.TypeName) bool {
	_, change, _ := strings.Cut(message, ": changed from ")
	before, after, isChange := strings.Cut(change, " to ")
	namesOne := slices.ContainsFunc(qualifiedName.FindAllString(before, -1), func(name string) bool { return successor(name, moved) != nil })
	return isChange && namesOne && inNewNames(before, moved) == inNewNames(after, moved)
}

func lostMembers(old, now *types.TypeName, moved map[*types.TypeName]*types.TypeName) (lost []string) {
	kept := members(now, moved)
	for name, kind := range members(old, moved) {
		if kept[name] != kind {
			lost = append(lost, name)
		}
	}
	return lost
}

// members gives the type of each exported field and method.
func members(named *types.TypeName, moved map[*types.TypeName]*types.TypeName) map[string]string {
	found := map[string]string{}
	describe := func(kinds ...types.Type) (text string) {
		for _, kind := range kinds {
			text += inNewNames(types.TypeString(kind, nil), moved) + ";"
		}
		return text
	}
	if fields, ok := named.Type().Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				found[field.Name()] = describe(field.Type())
			}
		}
	} else {
		found["(underlying type)"] = describe(named.Type().Underlying())
	}
	for method := range types.NewMethodSet(types.NewPointer(named.Type())).Methods() {
		if signature := method.Type().(*types.Signature); method.Obj().Exported() {
			found[method.Obj().Name()] = describe(typesOf(signature.Params())...) + "->" + describe(typesOf(signature.Results())...)
		}
	}
	return found
}

func typesOf(variables *types.Tuple) (kinds []types.Type) {
	for variable := range variables.Variables() {
		kinds = append(kinds, variable.Type())
	}
	return kinds
}

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// compile makes the package "a", which may import the package "b".
func compile(t *testing.T, a, b string) []*types.Package {
	files, known := token.NewFileSet(), importer{}
	for _, source := range []string{"package b;" + b, "package a;" + a} {
		file, err := parser.ParseFile(files, "", source, 0)
		must(t, err)
		known[file.Name.Name], err = (&types.Config{Importer: known}).Check(file.Name.Name, files, []*ast.File{file}, nil)
		must(t, err)
	}
	return []*types.Package{known["a"]}
}

func TestWhatCountsAsABreak(t *testing.T) {
	const released = "type T struct{ X int }; func (T) M(n int) {}; func F(T) {}"
	for _, c := range []struct{ name, a, b, want string }{
		{"an addition", released + "; func G() {}", "", ""},
		{"a removal", "type T struct{ X int }; func (T) M(int) {}", "", "a: F: removed"},
		{"another parameter", "type T struct{ X int }; func (T) M(int) {}; func F(*T) {}", "", "a: F: changed"},
		{"a move", `import "b"; type T = b.T; func F(T) {}`, "type T struct{ X, Y int }; func (T) M(m int) {}", ""},
		{"a move to a new name", `import "b"; type T = b.U; func F(b.U) {}`, "type U struct{ X int }; func (U) M(int) {}", ""},
		{"a move that loses a field", `import "b"; type T = b.T; func F(T) {}`, "type T struct{}; func (T) M(int) {}", "a: T.X: removed"},
		{"a move that changes a method", `import "b"; type T = b.U; func F(T) {}`, "type U struct{ X int }; func (U) M() {}", "a: T.M: removed"},
	} {
		got := strings.Join(breaks(compile(t, released, ""), compile(t, c.a, c.b)), "\n")
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
