package query

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
)

// CodeParams choose a program. Empty fields have their defaults.
type CodeParams struct {
	Kind                    call.Kind
	Signature, Path, Output string
}

// A Program is calling code, or the reason why there is none.
type Program struct {
	Kind    call.Kind
	Text    string // only its start if it is too long to copy
	Size    int
	Path    string // the default
	Refusal string
}

// Code writes what "tfloupe call" prints.
var Code = Define("code", func(ctx context.Context, s *Scope, params CodeParams) (Program, error) {
	const maxCopied, start = 1 << 20, 16 << 10
	text, err := s.code(ctx, params)
	program := Program{Kind: params.Kind, Text: text, Size: len(text), Path: unpackedPath(s.Model)}
	if len(text) > maxCopied {
		program.Text = text[:start]
	}
	if err != nil {
		program.Refusal = err.Error()
	}
	return program, ctx.Err()
})

// CodeFile saves it whole.
var CodeFile = DefineExport("code file", func(ctx context.Context, s *Scope, params CodeParams, out io.Writer) error {
	text, err := s.code(ctx, params)
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
})

func (s *Scope) code(ctx context.Context, params CodeParams) (string, error) {
	options := call.Options{Path: params.Path, Tags: s.Meta.Tags, Signature: params.Signature}
	if options.Path == "" {
		options.Path = unpackedPath(s.Model)
	}
	if params.Output != "" {
		options.Outputs = []string{params.Output + ":0"}
	}
	return call.Code(ctx, s.Model, params.Kind, options)
}

// unpackedPath leaves out any archive on the way to the model, since TensorFlow reads none.
func unpackedPath(model *core.Model) string {
	parts := strings.Split(call.Path(model), "/")
	for i, part := range slices.Backward(parts) {
		if slices.Contains([]string{".zip", ".tar", ".tgz", ".task"}, path.Ext(strings.TrimSuffix(part, ".gz"))) {
			return path.Clean(path.Join(parts[i+1:]...))
		}
	}
	return strings.TrimSuffix(call.Path(model), ".gz")
}
