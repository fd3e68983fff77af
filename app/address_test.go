package app

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const versions = "trouble/generated/serving_versions/ranker"

func load(t *testing.T, p *viewtest.Page, path string) {
	t.Helper()
	if err := p.Load(t.Context(), path); err != nil {
		t.Fatal(err)
	}
}

func TestTheAddressNamesTheVersion(t *testing.T) {
	p := viewtest.Open(t, versions)
	if got := p.Route()["model"]; got != versions+"/10" {
		t.Errorf("the address names %q", got)
	}
	p.Visit("#tab=nodes&model=copy/2&op=Const")
	if p.Wanted != versions+"/2" || p.Route()["model"] != versions+"/10" || p.Route()["op"] != "" {
		t.Fatalf("it opens %q, and meanwhile shows %v", p.Wanted, p.Route())
	}
	load(t, p, p.Wanted)
	if p.Route()["model"] != versions+"/2" || p.Route()["op"] != "Const" || p.Text("notice") != "" {
		t.Errorf("it shows %v, and says %q", p.Route(), p.Text("notice"))
	}
}

func TestALinkForAnotherModelSaysSo(t *testing.T) {
	p := viewtest.Open(t, versions).Visit("#tab=nodes&model=ranker/7&op=Const")
	p.Expect("notice", "This link is for ranker/7", "ranker/10 is open")
	if p.Wanted != "" || p.Route()["op"] != "" {
		t.Errorf("it opens %q, and shows %v", p.Wanted, p.Route())
	}
	p.Send("notice", "Follow it", "click", view.Event{})
	if p.Route()["op"] != "Const" || p.Text("notice") != "" {
		t.Errorf("it shows %v", p.Route())
	}
}

func TestNothingOfAModelSurvivesIntoTheNext(t *testing.T) {
	p := viewtest.Open(t, mlp).Visit("#tab=graph&signature=serve&kind=signature&name=serve")
	load(t, p, mlp)
	if p.Selection().IsZero() {
		t.Error("the same files lost the selection")
	}
	other := *p.Model // another model in a folder of the same name
	other.Files = other.Files[1:]
	p.Show(&other, nil, false)
	if got := p.Route().String(); got != "#tab=graph&model="+mlp {
		t.Errorf("the address is %s", got)
	}
}

func TestListAllReplacesEveryFilter(t *testing.T) {
	p := viewtest.Open(t, mlp).Visit("#tab=nodes&op=Relu&within=/&filter=old")
	p.Markup("main")
	p.ListIn("nodes", "matmul")
	p.Expect("main", "hidden_1/MatMul")
	if got := p.Route().With("model", "").String(); got != "#tab=nodes&filter=matmul" {
		t.Errorf("the address is %s", got)
	}
}

func TestATopOpListsAsManyNodesAsItCounts(t *testing.T) {
	p := viewtest.Open(t, mlp).Visit("#tab=overview&filter=old")
	link := regexp.MustCompile(`href="([^"]*op=ReadVariableOp[^"]*)".*?class="num">(\d+)<`).FindStringSubmatch(p.Markup("main"))
	p.Visit(strings.ReplaceAll(link[1], "&amp;", "&")).Expect("status", "machine "+link[2]+" of ")
}

func TestTheOverviewSaysThatAnInputIsAnExample(t *testing.T) {
	viewtest.Open(t, "trouble/generated/example_input/model").Expect("main", "takes serialized tf.Example records")
}
