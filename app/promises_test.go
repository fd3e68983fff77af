package app

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const (
	mlp       = "corpus/generated/keras_mlp/model"
	callOfMLP = "__inference___call___106"
)

// Links that people have saved must keep their meaning. Add to these cases, and never change a fragment.
func TestReleasedFragments(t *testing.T) {
	for _, c := range []struct{ model, fragment, region, want, unwanted string }{
		{mlp, "#tab=overview", "main", "On disk", ""},
		{mlp, "#tab=signatures", "main", "Inputs and outputs", ""},
		{mlp, "#tab=graph", "main", "inlined calls", ""},
		{mlp, "#tab=nodes", "main", "Stored shape", ""},
		{mlp, "#tab=checkpoint", "main", "Tree Flat", ""},
		{mlp, "#tab=objects", "main", "Expand all", ""},
		{mlp, "#tab=health", "main", "looked for", ""},
		{mlp, "#tab=compare", "main", "second model", ""},
		{"corpus/generated/tf1_two_meta_graphs/model", "#tab=overview&meta=1", "main", "Tags serve", "Tags train"},
		{mlp, "#tab=signatures&kind=signature&name=serve", "panel", "Signature serve ", ""},
		{mlp, "#tab=signatures&kind=input&name=features&in=serve", "panel", "Input of serve features", ""},
		{mlp, "#tab=signatures&kind=output&name=output_0&in=serve", "panel", "Output of serve output_0", ""},
		{mlp, "#tab=nodes&kind=node&name=serving_default_features", "panel", "Placeholder", ""},
		{mlp, "#tab=nodes&kind=node&name=mlp_1/hidden_1/Relu&in=" + callOfMLP, "panel", "mlp_1/hidden_1/BiasAdd", ""},
		{mlp, "#tab=nodes&kind=function&name=" + callOfMLP, "panel", "Function " + callOfMLP, ""},
		{mlp, "#tab=nodes&op=Relu", "main", "mlp_1/hidden_1/Relu", "MatMul"},
		{mlp, "#tab=nodes&within=" + callOfMLP, "main", "mlp_1/hidden_1/Relu", "serving_default_features"},
		{mlp, "#tab=checkpoint&kind=key&name=variables/0/.ATTRIBUTES/VARIABLE_VALUE", "panel", "float32 [4, 8]", ""},
		{mlp, "#tab=objects&kind=object&name=1", "panel", "trackable_list_wrapper", ""},
		{mlp, "#tab=graph&view=stored", "main", "Top level", "inlined calls"},
		{mlp, "#tab=graph&view=stored&function=gone", "main", `no function "gone"`, ""},
		{mlp, "#tab=graph&outputs=gone", "main", `node "gone"`, ""},
		{mlp, "#tab=graph&body=/99.0", "main", "names a body", ""},
		{mlp, "#tab=graph&kind=scope&name=mlp_1/hidden_1", "panel", "Scope", ""},
		{mlp, "#tab=health&target=1.15", "main", "DisableCopyOnRead", ""},
		{"trouble/generated/keras2_lambda/model", "#tab=health&kind=finding&name=halve&in=lambda-layer", "panel", "bytecode", ""},
	} {
		text := viewtest.Open(t, c.model).Visit(c.fragment).Text(c.region)
		if !strings.Contains(text, c.want) || c.unwanted != "" && strings.Contains(text, c.unwanted) {
			t.Errorf("%s: want %q without %q in %s:\n%s", c.fragment, c.want, c.unwanted, c.region, text)
		}
	}
	p := viewtest.Open(t, mlp).Visit("#tab=graph&signature=serve")
	if markup := p.Markup("main"); !strings.Contains(markup, "selected>serve<") {
		t.Errorf("the graph is not that of the signature in the fragment:\n%s", markup)
	}
}

func TestReleasedFragmentOfADifference(t *testing.T) {
	p := viewtest.Open(t, "trouble/generated/renamed_scope/before")
	p.Visit("#tab=compare&kind=difference&in=key&name=backbone/dense_2/biases")
	if selected := p.Selection(); p.Visit("#").To(selected)["tab"] != "compare" {
		t.Errorf("%v does not lead to the Compare tab", selected)
	}
}

func TestReleasedPreferences(t *testing.T) {
	for _, c := range []struct{ name, value, fragment, pressed string }{
		{"keys", "flat", "#tab=checkpoint", "Flat"},
		{"keys", "tree", "#tab=checkpoint", "Tree"},
		{"language", "python", "#tab=signatures", "Python"},
		{"language", "rest", "#tab=signatures", "REST (curl)"},
		{"language", "rest-body", "#tab=signatures", "REST body"},
		{"language", "grpc", "#tab=signatures", "gRPC"},
		{"language", "c", "#tab=signatures", "C"},
		{"language", "go", "#tab=signatures", "Go"},
		{"language", "java", "#tab=signatures", "Java"},
		{"language", "converters", "#tab=signatures", "Converters"},
	} {
		p := viewtest.Open(t, mlp).Visit(c.fragment)
		p.SetPreference(c.name, c.value)
		if markup := p.Markup("main"); !strings.Contains(markup, `aria-pressed="true">`+c.pressed+"<") {
			t.Errorf("%s=%s does not choose %s", c.name, c.value, c.pressed)
		}
	}
}
