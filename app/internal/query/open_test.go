package query_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core"
)

func TestASlowOpeningDoesNotReplaceALaterOne(t *testing.T) {
	var session query.Session
	files := func(string) (fs.FS, core.Opener) {
		return os.DirFS("../../../test/fixtures/corpus/generated"), core.Opener{}
	}
	overtaken := func(slot string) (fs.FS, core.Opener) {
		if _, err := query.Open.Answer(t.Context(), session.Scope(files, -1), "frozen_graph/frozen.pb"); err != nil {
			t.Fatal(err)
		}
		return files(slot)
	}
	_, err := query.Open.Answer(t.Context(), session.Scope(overtaken, -1), "keras_cnn/model")
	if open := session.Scope(files, -1).Model; err == nil || open.Format != core.GraphDef {
		t.Errorf("%s is open, and the first opening gave %v", open.Path, err)
	}
}
