package savedmodel

import (
	"fmt"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A Fingerprint holds the hashes that TensorFlow computed when it saved a model. They tell
// models apart, but prove nothing: anyone can rewrite them. One that was not stored is 0.
type Fingerprint struct {
	File, Program, Signatures, Objects, Checkpoint uint64
	UUID                                           string // random; "" in older files
}

// DecodeFingerprint reads a FingerprintDef. It is for this module only.
func DecodeFingerprint(message wire.Message) (*Fingerprint, error) {
	f := &Fingerprint{}
	hashes := [...]*uint64{&f.File, &f.Program, &f.Signatures, &f.Objects, &f.Checkpoint}
	var err error
	for r := message.Read(&err); r.Next(); {
		if number := r.Tag.Number(); r.Tag.Type() == wire.Varint && number <= len(hashes) {
			*hashes[number-1] = r.Uint()
		} else if r.Tag == wire.Bytes|7 {
			f.UUID = r.Text()
		}
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Singleprint is the one string by which TensorFlow names a model, or "" if its hashes were not stored.
func (f *Fingerprint) Singleprint() string {
	if f.Program|f.Signatures|f.Objects|f.Checkpoint == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d/%d/%d", f.Program, f.Signatures, f.Objects, f.Checkpoint)
}
