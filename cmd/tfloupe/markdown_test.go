package main

import "testing"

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
