package summary

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/tfloupe/tfloupe/core/internal/sheet"
)

// WriteCSV writes the rows as a table. An activation whose size is not known is left empty.
func (s *Summary) WriteCSV(out io.Writer) error {
	table := csv.NewWriter(out)
	_ = table.Write([]string{"scope", "kind", "output_shape", "parameters", "macs", "activation_bytes", "uncounted"}) // Error reports any failure
	for _, row := range s.Rows {
		activation := strconv.FormatInt(row.ActivationBytes, 10)
		if row.IsUnsized {
			activation = ""
		}
		_ = table.Write([]string{
			sheet.Cell(row.Scope), sheet.Cell(row.Kind), row.OutputShape.String(),
			strconv.FormatInt(row.Parameters, 10), strconv.FormatInt(row.MACs, 10), activation, strconv.Itoa(row.Uncounted),
		})
	}
	table.Flush()
	return table.Error()
}
