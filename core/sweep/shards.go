package sweep

import (
	"hash/crc32"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/archive"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A shardSum is the checksum of a shard so far.
type shardSum struct {
	*weights.Shard
	read int64
	crc  uint32
}

// OverAll is Over for a model's whole list. Where its tensors have no checksums, it also verifies those that a zip has of its files.
func OverAll(list *weights.List) *Sweep {
	s := Over(list.All)
	if list.Store == nil || slices.ContainsFunc(list.Keyed(), func(w weights.Weight) bool { return w.HasChecksum() }) {
		return s
	}
	for _, shard := range list.Store.Shards {
		if shard.ZipCRC != nil {
			s.shards, s.total = append(s.shards, shardSum{Shard: shard}), s.total+shard.Size
		}
	}
	return s
}

// Shards says of how many files the checksum is verified, and what was found wrong with them so far.
func (s *Sweep) Shards() (count int, problems []*fault.Error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.shards), slices.Clone(s.shardProblems)
}

// verifyShards goes on from where it was stopped.
func (s *Sweep) verifyShards(meter *progress.Meter) error {
	var buffer []byte
	for i := range s.shards {
		for sum := &s.shards[i]; sum.read < sum.Size; {
			size := min(pieceSize, sum.Size-sum.read)
			buffer = slices.Grow(buffer[:0], int(size))[:size]
			var problem *fault.Error
			if err := tensor.ReadFull(sum.Data, buffer, sum.read); err != nil {
				problem, size = fault.From(sum.Name, err), sum.Size-sum.read
			} else if sum.crc = crc32.Update(sum.crc, crc32.IEEETable, buffer); sum.read+size == sum.Size && sum.crc != *sum.ZipCRC {
				problem = archive.WrongCRC(sum.Name)
			}
			s.mutex.Lock()
			if sum.read, s.done = sum.read+size, s.done+size; problem != nil {
				s.shardProblems = append(s.shardProblems, problem)
			}
			s.mutex.Unlock()
			if err := meter.Add(size); err != nil {
				return err
			}
		}
	}
	return nil
}
