package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAModelsTextStaysTextInMarkdown(t *testing.T) {
	for text, want := range map[string][2]string{
		"dense_1/kernel":      {`dense\_1/kernel`, "`dense_1/kernel`"},
		"<img src=x>":         {`\<img src=x\>`, "`<img src=x>`"},
		"a|b\n# c":            {`a\|b\\n\#&#8288; c`, `a\|b\\n\#&#8288; c`},
		"`![x](https://e.x)`": {"\\`\\!\\[x\\](https:&#8288;//e.x)\\`", "\\`\\!\\[x\\](https:&#8288;//e.x)\\`"},
		"- @team www.e.x":     {`\- @&#8288;team www.&#8288;e.x`, "`- @team www.e.x`"},
	} {
		if got := [2]string{markdownText(text), markdownCode(text)}; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestADiffOfLongNamesFitsInAComment(t *testing.T) {
	const tensors, commentSize = 40, 65_536
	arguments := []string{"diff", "--format", "markdown"}
	for _, side := range []string{"a", "b"} {
		entries := map[string]any{}
		for i := range tensors {
			entries[fmt.Sprint(i, "|", strings.Repeat("#", 500))] = map[string]any{"dtype": "U8", "shape": []int{1}, "data_offsets": []int{i, i + 1}}
		}
		header, err := json.Marshal(entries)
		must(t, err)
		path := filepath.Join(t.TempDir(), side+".safetensors")
		content := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
		must(t, os.WriteFile(path, append(content, strings.Repeat(side, tensors)...), 0o600))
		arguments = append(arguments, path)
	}
	comment, _ := exec.CommandContext(t.Context(), "tfloupe", arguments...).Output() // the models differ, so the status may be 1
	if len(comment) > commentSize || !strings.Contains(string(comment), " more.") {
		t.Errorf("the comment has %d bytes, and ends in %q", len(comment), comment[max(0, len(comment)-200):])
	}
}
