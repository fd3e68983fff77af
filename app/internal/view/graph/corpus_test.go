package graph

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/picture/picturetest"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const fixtures = "../../../../test/fixtures/"

func graphFiles(t *testing.T) (paths []string) {
	for _, pattern := range []string{"*/*/saved_model.pb*", "*/*.pb", "*/*.meta", "*/*/*.meta"} {
		found, _ := filepath.Glob(fixtures + "corpus/generated/" + pattern)
		for _, path := range found {
			paths = append(paths, filepath.ToSlash(path)[len(fixtures):])
		}
	}
	if len(paths) < 30 {
		t.Fatalf("found only %q", paths)
	}
	return paths
}

// drawAll opens a graph level by level, and then each of its bodies.
func drawAll(t *testing.T, scope *query.Scope, source query.GraphSource) {
	for params := (query.DrawParams{Source: source, Open: []int{}}); ; {
		d, err := query.Draw.Answer(t.Context(), scope, params)
		if err == nil {
			err = picturetest.Check(d.Picture)
		}
		if err != nil {
			t.Fatalf("%+v: %v", params, err)
		}
		for _, box := range d.Picture.Boxes {
			if box.Kind == picture.Closed {
				params.Open = append(params.Open, box.ID)
			}
		}
		if len(params.Open) > len(d.Open) {
			continue
		}
		if len(d.Targets) != d.Nodes {
			t.Errorf("%+v: %d of %d nodes are drawn", source, len(d.Targets), d.Nodes)
		}
		for node, target := range d.Targets {
			for body := range target.Bodies {
				if !source.Stored {
					drawAll(t, scope, source.Into(node, body))
				}
			}
		}
		return
	}
}

func TestEveryGraphOfTheCorpusDrawsCleanly(t *testing.T) {
	for _, path := range graphFiles(t) {
		t.Run(path, func(t *testing.T) {
			p := viewtest.Open(t, path)
			for _, signature := range append(slices.Clone(p.Meta().Signatures), "") {
				drawAll(t, p.Scope(), query.GraphSource{Signature: signature})
			}
			for body := range p.Scope().Meta.Graph.Bodies() {
				drawAll(t, p.Scope(), query.GraphSource{Stored: true, Function: body.FunctionName()})
			}
		})
	}
}

func TestEveryStoredNodeCanBeBroughtIntoView(t *testing.T) {
	for _, path := range []string{"control_flow_tf2/model", "module_signatures/model", "control_flow_tf1/graph.pb"} {
		p := open(t, path)
		for body := range p.Scope().Meta.Graph.Bodies() {
			for _, node := range body.Nodes {
				ref := query.NodeRef(body.FunctionName(), node.Name)
				p.Visit(p.Route().With("view", "", "body", "").Select(ref).String())
				v := p.viewer()
				if at := v.Selected(); at == picture.None || !v.Area().Overlaps(v.Picture.Boxes[at].Rect) {
					t.Fatalf("%s: %v is box %d, and the view is %v", path, ref, at, v.Area())
				}
			}
		}
	}
}
