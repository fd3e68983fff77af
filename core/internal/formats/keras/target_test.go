package keras

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
)

// Each release saved a model of each stock layer in both formats, and each then tried to load all of them.
func TestTargetsAgreeWithRealLoads(t *testing.T) {
	var cases []struct {
		Name, Config, Training string
		Keras2, Keras3         bool
	}
	archive, err := zip.OpenReader("../../../../test/fixtures/keras/own/loads.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	data, _ := fs.ReadFile(archive, "loads.json")
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) < 900 {
		t.Fatalf("%d cases (%v)", len(cases), err)
	}
	for _, c := range cases {
		m := &model{Contents: &format.Contents{ID: legacyID, Path: c.Name}, version: map[byte]string{'2': "2.15.0", '3': "3.15.1"}[c.Name[5]]}
		config, _ := kerasconfig.Parse(c.Name, c.Config)
		if m.root, err = kerasconfig.Read(c.Name, config); err != nil {
			t.Fatal(err)
		}
		if m.compile, _ = kerasconfig.Parse(c.Name, c.Training); strings.HasSuffix(c.Name, ".keras") {
			m.ID, m.isZip, m.compile = archiveID, true, config.Get("compile_config")
		}
		for r, loads := range map[release]bool{keras2: c.Keras2, keras3: c.Keras3} {
			if found := m.try(r).list; (len(found) == 0) != loads {
				t.Errorf("%s in %s: loads is %v, but found %+v", c.Name, r.title(), loads, found)
			}
		}
		f := findings{model: m}
		for _, o := range m.objects() {
			f.checkCustom(o)
		}
		if f.checkCompileNames(); len(f.list) > 0 {
			t.Errorf("%s: %s is taken for custom", c.Name, f.list[0].Subject)
		}
	}
}
