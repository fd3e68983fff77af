package tensorflow

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A lister says what each key of a checkpoint is for. It reads the index and the object graph, and no tensor data.
type lister struct {
	checkpoint *checkpoint.Checkpoint
	objects    *objects.Graph
	keyed      []weights.Weight
}

func (l *lister) key(name string) *weights.Weight {
	if i, found := l.checkpoint.Index(name); found {
		return &l.keyed[i]
	}
	return nil
}

func (m *Model) listWeights(ctx context.Context) (listing weights.Listing, err error) {
	listing.KeySuffix = checkpoint.ValueSuffix
	if m.Checkpoint != nil {
		l := lister{checkpoint: m.Checkpoint}
		if err := l.listKeys(ctx, m.contents); err != nil {
			return listing, err
		}
		listing.Keyed, listing.Objects = l.keyed, l.objects
	}
	hasWeights := slices.ContainsFunc(listing.Keyed, func(w weights.Weight) bool { return w.Role == weights.Weights })
	for index, metaGraph := range m.contents.MetaGraphs {
		if listing.Constants, err = appendConstants(ctx, listing.Constants, index, metaGraph, hasWeights); err != nil {
			return listing, err
		}
	}
	if m.Checkpoint != nil && !hasWeights {
		listing.Baked = bakedFirst(listing.Constants, m.contents.MetaGraphs, m.contents.Main())
	}
	return listing, nil
}

// listKeys lets the keys' names decide if the object graph is damaged.
func (l *lister) listKeys(ctx context.Context, contents *format.Contents) error {
	l.keyed = make([]weights.Weight, len(l.checkpoint.Entries))
	for i := range l.keyed {
		l.keyed[i] = l.checkpoint.Weight(&l.checkpoint.Entries[i])
	}
	l.objects, _ = l.checkpoint.Objects()
	stored, err := link.New(ctx, l.checkpoint, nil) // not kept, since it is as large as the list
	if err != nil {
		return err
	}
	l.readLinks(stored)
	if main := contents.Main(); l.objects != nil {
		l.readObjects(main)
	} else if main != nil {
		table, err := contents.Variables(ctx, main)
		if err != nil {
			return err
		}
		l.readLinks(table)
	}
	l.markSlots()
	for i := range l.keyed {
		if key := &l.keyed[i]; key.Role == "" {
			key.Role = l.roleByName(key)
		}
	}
	l.chooseNames()
	return nil
}

// chooseNames names a key after its variable, unless TensorFlow made that name up or another tensor has it too.
func (l *lister) chooseNames() {
	uses := map[string]int{}
	for i := range l.keyed {
		if key := &l.keyed[i]; key.Variable != "" && key.Role != weights.SecondCopy {
			uses[key.Variable]++
		}
	}
	for i := range l.keyed {
		key := &l.keyed[i]
		isMadeUp := link.IsMadeUp(key.Variable) || key.Role == weights.ObjectGraph
		isAKey := uses[key.Variable] == 1 && cmp.Or(l.key(key.Variable), l.key(key.Variable+checkpoint.ValueSuffix)) != nil
		if key.Role != weights.SecondCopy && uses[key.Variable] == 1 && !isMadeUp && !isAKey {
			key.Name = key.Variable
		}
	}
	for i := range l.keyed {
		if key := &l.keyed[i]; key.Role == weights.SecondCopy {
			key.Name = l.key(key.Original).Name
		}
	}
}
