package main

import (
	"os"
	"strings"
	"testing"
)

// gateOfTheGuide is the guide's example as a script: a healthy model passes, and one that writes a file does not.
func gateOfTheGuide(t *testing.T) []byte {
	guide, err := os.ReadFile("../../docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(guide), "## Gating a release")
	_, example, _ := strings.Cut(section, "```sh\n")
	example, _, _ = strings.Cut(strings.ReplaceAll(example, " >> comment.md", ""), "```")
	var script strings.Builder
	for line := range strings.Lines(example) {
		line = strings.Replace(line, " model ", " $CORPUS/keras_cnn/model ", 1)
		script.WriteString("status 0 " + strings.Replace(line, " released ", " $CORPUS/keras_cnn/model ", 1) + "stdout '^### '\n")
	}
	first, _, _ := strings.Cut(example, "\n")
	script.WriteString("status 1 " + strings.Replace(first, " model ", " $TROUBLE/write_at_load/model ", 1) + "\nstdout 'Failed on 1 finding'\n")
	return []byte(script.String())
}

func TestTheGuidesGateWorks(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(folder+"/guide.txtar", gateOfTheGuide(t), 0o600); err != nil {
		t.Fatal(err)
	}
	runScripts(t, folder)
}
