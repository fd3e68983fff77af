package check_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
)

// FuzzRun wants a well-formed report on any graph that opens.
func FuzzRun(f *testing.F) {
	for _, name := range []string{
		"trouble/generated/write_in_branch/model", "trouble/generated/authors_path/model",
		"corpus/generated/assets_lookup/model", "corpus/generated/control_flow_tf2/model",
	} {
		data, err := fs.ReadFile(fixtures, name+"/saved_model.pb")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, uint16(0), byte(0))
	}
	// Changing one byte in place leaves most graphs readable, which random edits rarely do.
	f.Fuzz(func(t *testing.T, data []byte, at uint16, flip byte) {
		if data = append([]byte{}, data...); len(data) > 0 {
			data[int(at)%len(data)] ^= flip
		}
		model, err := core.Open(fstest.MapFS{"saved_model.pb": {Data: data}}, ".")
		if err != nil {
			return
		}
		defer model.Close()
		seen := map[[2]string]bool{}
		for _, finding := range run(t, model, "2.8").Findings {
			key := [2]string{string(finding.Code), finding.Subject}
			if seen[key] || finding.Code.Title() == "" || (finding.Runs != nil) != (finding.Code == check.UnsafeOp) {
				t.Errorf("%+v is there twice, or is malformed", finding)
			}
			seen[key] = true
		}
	})
}
