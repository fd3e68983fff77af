package checkpoint

import (
	"io"

	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// maxRead is the most that verifying reads at once.
const maxRead = 256 << 10

func (c *Checkpoint) describeStorage() {
	c.storage = weights.Storage{Open: c.open, HasCRC: c.Version == 2, InSlices: true, IsEncoded: c.Version == 1 || c.BigEndian}
	c.framed = c.storage
	c.framed.Verify = c.verify
	if c.storage.IsEncoded {
		c.storage = c.framed
	}
}

func (c *Checkpoint) verify(entry *Entry, part *Part, stored io.Reader) (bool, error) {
	if c.Version == 1 {
		return c.verifyBlock(part, stored)
	}
	return c.verifyFrames(entry, part, stored)
}

// Weight is an entry as a weight of which nothing more is known.
func (c *Checkpoint) Weight(entry *Entry) weights.Weight {
	c.storageOnce.Do(c.describeStorage)
	weight := weights.Weight{Entry: entry, Name: ShortKey(entry.Key), Object: -1, Storage: &c.storage}
	if entry.DType == tensor.String || entry.DType == tensor.Variant {
		weight.Storage = &c.framed
	}
	return weight
}
