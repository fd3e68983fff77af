package export

import (
	"context"
	"encoding/csv"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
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
			cell(key.Key), cell(key.Variable), key.DType.String(), key.Shape.String(),
			strconv.FormatInt(count, 10), strconv.FormatInt(key.Size, 10), string(key.Role), cell(shard), offset,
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

// cell puts an apostrophe before whatever a spreadsheet would run as a formula. Where cells are
// parted by semicolons, one could also start after a semicolon.
func cell(text string) string {
	parts := strings.Split(plain.Text(text), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
