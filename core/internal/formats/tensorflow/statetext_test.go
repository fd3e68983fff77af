package tensorflow

import "testing"

func TestLatestOfAStateFile(t *testing.T) {
	for text, want := range map[string]string{
		"model_checkpoint_path: \"b\"\r\nall_model_checkpoint_paths: \"a\"\r\nlast_preserved_timestamp: 1.7e9": "b",

		`model_checkpoint_path: "C:\\Users\\ren\303\251\\m-1"`:                     `C:\Users\rené\m-1`,
		`model_checkpoint_path: "C:\new\table\m-1"`:                                `C:\new\table\m-1`,
		"model_checkpoint_path: 'a' \"b\" # \"c\"\r# model_checkpoint_path: \"d\"": "ab",
		`model_checkpoint_path: "old" model_checkpoint_path: "new"`:                "new",
		`all_model_checkpoint_paths: ["a", "b"] other: "c"`:                        "",
	} {
		if got := latestIn(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
