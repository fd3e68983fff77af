package call

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/plain"
)

// goBinding declares what the programs use of the binding's documented API.
const goBinding = `package tensorflow
type (
	DataType int; Graph struct{}; Operation struct{}; Session struct{}; SessionOptions struct{ Config []byte }; Tensor struct{}
	Output struct { Op *Operation; Index int }
	SavedModel struct { Session *Session; Graph *Graph }
)
const ( Float DataType = 1; Half DataType = 19 )
func LoadSavedModel(string, []string, *SessionOptions) (*SavedModel, error)
func NewGraph() *Graph
func NewSession(*Graph, *SessionOptions) (*Session, error)
func NewTensor(any) (*Tensor, error)
func ReadTensor(DataType, []int64, interface{ Read([]byte) (int, error) }) (*Tensor, error)
func (*Graph) Import([]byte, string) error
func (*Graph) Operation(string) *Operation
func (*Operation) Output(int) Output
func (*Session) Close() error
func (*Session) Run(map[Output]*Tensor, []Output, []*Operation) ([]*Tensor, error)
func (*Tensor) Shape() []int64`

// declarations is an importer, which spares the test a Go installation and the binding.
type declarations map[string]string

var goPackages = declarations{
	"github.com/wamuir/graft/tensorflow": goBinding,
	"bytes":                              "package bytes; type Reader struct{}; func NewReader([]byte) *Reader; func (*Reader) Read([]byte) (int, error)",
	"fmt":                                "package fmt; func Println(...any) (int, error)",
	"log":                                "package log; func Fatal(...any)",
	"os":                                 "package os; func ReadFile(string) ([]byte, error)",
}

func (d declarations) Import(name string) (*types.Package, error) { return d.check(d[name]) }

func (d declarations) check(source string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "call.go", source, 0)
	if err != nil {
		return nil, err
	}
	return (&types.Config{Importer: d}).Check(file.Name.Name, files, []*ast.File{file}, nil)
}

func TestEveryProgramIsWellFormed(t *testing.T) {
	for _, name := range []string{
		"testdata/tf1", "testdata/tf2", corpus + "odd_names/model", corpus + "inputs_dense/model", corpus + "inputs_defaults/model",
		corpus + "inputs_composite_tf1/model", corpus + "module_signatures/model", corpus + "tf1_text_assets/model",
		corpus + "tf1_two_meta_graphs/model", corpus + "frozen_graph/frozen.pb",
	} {
		model := open(t, name)
		keys := []string{""}
		for i, signature := range model.Main().PublicSignatures() {
			keys = append(keys[:i], signature.Key)
		}
		for _, key := range keys {
			for _, kind := range Kinds(model.Format) {
				code, err := Code(t.Context(), model, kind, Options{Signature: key, Path: "a \"b\"\n\x1b'\\"})
				if flat := strings.NewReplacer("\n", "", "\t", "").Replace(code); plain.Text(flat) != flat {
					t.Errorf("%s %s as %s has a control character:\n%s", name, key, kind, plain.Text(code))
				}
				if kind == RESTBody && err == nil && !json.Valid([]byte(code)) {
					t.Errorf("%s %s: not JSON:\n%s", name, key, code)
				}
				if kind == Go && err == nil {
					_, err = goPackages.check(code)
				}
				if err != nil && (kind == Python || kind == C || kind == Go && key != "rare") {
					t.Errorf("%s %s as %s: %v\n%s", name, key, kind, err, code)
				}
			}
		}
	}
}
