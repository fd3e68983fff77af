package picture

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// Make fills every field, so one that the codec leaves out fails here.
func TestAnyPictureSurvivesItsWayToThePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent, received := rapid.Make[Picture]().Draw(t, "picture"), Picture{}
		encoded, err := json.Marshal(&sent)
		if err == nil {
			err = json.Unmarshal(encoded, &received)
		}
		if diff := cmp.Diff(sent, received, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestACutPictureIsAnError(t *testing.T) {
	text, _ := column(3).MarshalText()
	for end := range text {
		if err := new(Picture).UnmarshalText(text[:end]); err == nil {
			t.Fatalf("%d of %d bytes were accepted", end, len(text))
		}
	}
}
