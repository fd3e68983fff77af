package export

import (
	"context"
	"encoding/csv"
	"io"
	"path"
	"strconv"

	"github.com/tfloupe/tfloupe/core/internal/sheet"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Table writes a CSV table of some weights, without their values, that a spreadsheet opens as plain text.
func Table(ctx context.Context, w io.Writer, keys []*weights.Weight) error {
	meter := progress.Start(ctx, "Exporting", int64(len(keys)))
	table := csv.NewWriter(w)
	err := table.Write([]string{"key", "variable", "dtype", "shape", "elements", "bytes", "role", "shard", "offset"})
	for i := 0; i < len(keys) && err == nil; i++ {
		key := keys[i]
		var shard, offset string
		if len(key.Parts) == 1 {
			shard, offset = path.Base(key.Parts[0].Shard.Name), strconv.FormatInt(key.Parts[0].Offset, 10)
		}
		count, _ := key.Shape.Elements()
		err = table.Write([]string{
			sheet.Cell(key.Key), sheet.Cell(key.Variable), key.DType.String(), key.Shape.String(),
			strconv.FormatInt(count, 10), strconv.FormatInt(key.Size, 10), string(key.Role), sheet.Cell(shard), offset,
		})
		if err == nil {
			err = meter.Tick()
		}
	}
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}
