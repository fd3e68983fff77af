package hdf5

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A walk reads every object of a file once.
type walk struct {
	*reader
	result    *File
	meter     *progress.Meter
	groups    map[uint64]bool // by address
	values    *valueSource
	inflation int64 // how many more bytes the datasets may stand for
}

func newWalk(ctx context.Context, r *reader, result *File) *walk {
	return &walk{
		reader: r, result: result, meter: progress.Start(ctx, "Listing the weights", 0), groups: map[uint64]bool{},
		values: &valueSource{file: r.fresh()}, inflation: 256<<20 + maxInflation*r.file.Size,
	}
}

// visit fails only if the whole walk must end.
func (w *walk) visit(o *Object, address uint64, depth int) error {
	if w.result.Objects = append(w.result.Objects, o); len(w.result.Objects) > MaxObjects {
		return w.tooLarge("has more than 1,000,000 groups and datasets")
	}
	if err := cmp.Or(w.spend(int64(len(o.Path))), w.meter.Add(1)); err != nil || o.Link != nil {
		return err
	}
	entries, err := w.describe(o, address, depth)
	if err != nil {
		if o.Problem = fault.From(w.file.Name, err); w.budget < 0 || errors.Is(err, context.Canceled) {
			return err
		}
	}
	// In the order of the file, each page is read once.
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.address, b.address) })
	for i, e := range entries {
		if i%files.MaxPrefetch == 0 {
			w.prefetch(len(entries)-i, func(next int) uint64 { return entries[i+next].address })
		}
		member := &Object{Path: strings.TrimPrefix(o.Path+"/"+e.name, "/"), Name: e.name, Link: e.link}
		if err := w.visit(member, e.address, depth+1); err != nil {
			return err
		}
		o.Members = append(o.Members, member)
	}
	slices.SortFunc(o.Members, func(a, b *Object) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// describe fills in what it can, and returns the members of a group.
func (w *walk) describe(o *Object, address uint64, depth int) ([]entry, error) {
	if w.groups[address] {
		return nil, w.damaged(address, fmt.Sprintf("the group %q is inside itself, or is listed twice", o.Path))
	}
	if depth > MaxDepth {
		return nil, w.tooLarge("has groups that are nested more than 200 deep")
	}
	h, headerErr := w.header(address)
	attributesErr := w.readAttributes(o, h)
	if h.find(layoutMessage) != nil {
		return nil, cmp.Or(headerErr, w.readDataset(o, address, h))
	}
	w.groups[address] = headerErr == nil
	entries, err := w.entries(h)
	return entries, cmp.Or(headerErr, err, attributesErr)
}
