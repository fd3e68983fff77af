package test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func copyOfVersions(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), "ranker")
	if err := errors.Join(os.CopyFS(folder, os.DirFS(troubleFile("serving_versions/ranker"))), os.RemoveAll(filepath.Join(folder, "temp-11"))); err != nil {
		t.Fatal(err)
	}
	return folder
}

func waitPicked(p *harness.Page, label string) {
	p.Wait(`document.querySelector("#title select").selectedOptions[0].text === %s`, label)
}

func TestTheChosenVersionSurvivesBackAndReload(t *testing.T) {
	folder := copyOfVersions(t)
	p := harness.Open(t, folder)
	pick(p, "Version", "2")
	p.WaitText("#title h1", "ranker/2")
	p.Run("history.back()")
	p.WaitText("#title h1", "ranker/10")
	p.Run("history.forward()")
	p.WaitText("#title h1", "ranker/2")

	p.Go("#tab=nodes&model=ranker/2&op=Placeholder")
	p.Reload()
	p.WaitText("#notice", "This link is for ranker/2")
	p.Open(folder)
	waitPicked(p, "2")
	p.WaitText(".chosen", "Placeholder")
}

func TestAVersionThatFailsIsNotNamedOverAnother(t *testing.T) {
	folder := copyOfVersions(t)
	if err := os.Truncate(filepath.Join(folder, "2", "saved_model.pb"), 700); err != nil {
		t.Fatal(err)
	}
	p := harness.Open(t, folder)
	pick(p, "Version", "2")
	p.WaitText("[role=alert]", "ranker/2/saved_model.pb")
	waitPicked(p, "10")
}

func TestAnAddedShardJoinsOnlyTheOpenVersion(t *testing.T) {
	const shard = "variables.data-00000-of-00001"
	folder := copyOfVersions(t)
	if err := errors.Join(os.Remove(filepath.Join(folder, "10/variables", shard)), os.Remove(filepath.Join(folder, "2/variables", shard))); err != nil {
		t.Fatal(err)
	}
	p := harness.Open(t, folder)
	p.Drop(troubleFile("serving_versions/ranker/10/variables/" + shard))
	p.WaitText("#data-check", "Checksums match")
	pick(p, "Version", "2")
	p.WaitText("#title h1", "ranker/2")
	p.WaitText("[role=tabpanel]", shard+" is missing")
	pick(p, "Version", "10")
	p.WaitText("#data-check", "Checksums match")
}

func TestTheOtherVersionsAreOfferedWhenTheNewestIsCutOff(t *testing.T) {
	folder := copyOfVersions(t)
	if err := os.Truncate(filepath.Join(folder, "10", "saved_model.pb"), 700); err != nil {
		t.Fatal(err)
	}
	p := harness.Start(t)
	p.Choose(folder)
	p.WaitText("[role=alert]", "ranker/10/saved_model.pb")
	p.Click("button", "2")
	waitPicked(p, "2")
}
