package format

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/internal/once"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

var shareOfFile = map[FileRole]weights.Role{FileGraph: weights.Graph, FileAsset: weights.Assets, FileIndex: weights.Index, FileMetadata: weights.Index}

// Weights is the model's one list. It fails only if ctx ends.
func (c *Contents) Weights(ctx context.Context) (*weights.List, error) {
	return c.weights.Get(func() (_ *weights.List, err error) {
		var listing weights.Listing
		if c.ListWeights != nil {
			if listing, err = c.ListWeights(ctx); err != nil {
				return nil, err
			}
		}
		for _, file := range c.Files {
			if role, found := shareOfFile[file.Role]; found {
				listing.Files = append(listing.Files, weights.File{Path: file.Path, Size: file.Size, Role: role})
			}
		}
		listing.Store, listing.Main = c.Store, slices.Index(c.MetaGraphs, c.Main())
		return weights.NewList(listing), nil
	})
}

// Variables is the one table of a meta graph's variables, or for nil of those that are stored. It fails only if ctx ends.
func (c *Contents) Variables(ctx context.Context, metaGraph *savedmodel.MetaGraph) (*link.Table, error) {
	table, _ := c.links.LoadOrStore(metaGraph, &once.Value[*link.Table]{})
	return table.(*once.Value[*link.Table]).Get(func() (*link.Table, error) {
		if c.Link != nil {
			return c.Link(ctx, metaGraph)
		}
		list, err := c.Weights(ctx)
		if err != nil {
			return nil, err
		}
		return link.OfWeights(list, metaGraph), nil
	})
}
