// Package link joins the names that a variable goes by: its node, its object and its key.
//
// The formats fill the table, so its types are declared below them, in core/internal/link.
// "go doc -all ./core/internal/link" has their fields and methods.
package link

import (
	"context"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/tensorflow"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

type (
	// A Table lists the Variables of one meta graph, or of a lone checkpoint. ByNode, ByObject and ByKey find one;
	// Readers says which nodes take it; Reads and Behind say which a signature or one of its outputs needs.
	Table = link.Table
	// A Variable is a row of a Table: its Name, DType and Shape, and any of its Node, Object and Key.
	Variable = link.Variable
	// Trainable says whether training changes a variable.
	Trainable = link.Trainable
	// A Restore is a read of a checkpoint key that the graph makes when it is loaded.
	Restore = link.Restore
	// A Slice is a box within a tensor.
	Slice = link.Slice
	// A Place is a node, by its Function and its name.
	Place = link.Place
	// A Taken is a variable or constant that an op works with.
	Taken = link.Taken
)

// The values of Trainable. A checkpoint or a bare GraphDef does not record it.
const (
	TrainableUnknown = link.TrainableUnknown
	TrainableYes     = link.TrainableYes
	TrainableNo      = link.TrainableNo
)

// New links the variables of one of a model's meta graphs, or with nil those of its checkpoint alone.
// The table is worked out once, and is shared. It fails only if ctx ends: what is damaged is left unlinked.
func New(ctx context.Context, model *core.Model, metaGraph *savedmodel.MetaGraph) (*Table, error) {
	return tensorflow.ContentsOf(format.Of(model), model.Checkpoint, model.MetaGraphs).Variables(ctx, metaGraph)
}
