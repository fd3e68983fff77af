package freeze_test

import (
	"io"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/link"
)

// FuzzDamagedGraphs changes bytes of real graphs in place, which mostly leaves them readable but wrongly
// wired. Linking, drawing, pruning and freezing may then refuse, but must not panic.
func FuzzDamagedGraphs(f *testing.F) {
	folders := []string{"flow/generated/bodies_tf2", "flow/generated/savers_tf1", "corpus/generated/keras_lstm/model"}
	for i := range folders {
		f.Add(uint8(i), []byte("\x10\x001\x20\x20^\x30\x41:\x44\x44a"))
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		folder := folders[int(which)%len(folders)]
		data := must(fs.ReadFile(bundletest.Fixtures(), folder+"/saved_model.pb"))
		for ; len(edits) >= 3; edits = edits[3:] {
			data[(int(edits[0])<<8|int(edits[1]))*len(data)>>16] = edits[2]
		}
		model, err := core.Open(fstest.MapFS{"saved_model.pb": {Data: data}}, "saved_model.pb")
		if err != nil || model.Main() == nil {
			return
		}
		model.Checkpoint = bundletest.Open(t, folder).Checkpoint
		links := must(link.New(t.Context(), model, model.Main()))
		must(flow.GuessEnds(t.Context(), model.Main()))
		discard := func(result writable, err error) {
			if err == nil {
				_ = result.Write(t.Context(), io.Discard)
			}
		}
		discard(freeze.Prune(model.Main(), nil))
		for _, signature := range model.Main().Signatures {
			must(links.Reads(t.Context(), signature))
			explore(t, must(flow.OfSignature(t.Context(), links, signature)), 3)
			discard(frozen(t, model, freeze.Options{Signature: signature.Key}))
		}
		for body := range model.Main().Graph.Bodies() {
			explore(t, must(flow.Stored(t.Context(), links, body)), 0)
		}
	})
}

func explore(t *testing.T, g *flow.Graph, depth int) {
	for i, node := range g.Nodes {
		g.Find(node.Origin.Place())
		g.Users(i)
		for _, edge := range node.Inputs {
			g.Carries(edge)
		}
		for _, chip := range node.Chips {
			chip.Type()
		}
		for _, body := range g.Bodies(i) {
			if depth > 0 {
				explore(t, must(g.Open(t.Context(), i, body)), depth-1)
			}
		}
	}
}
