package diff

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Map shows where a tensor changed. It lays the tensor out with its last axis across and all
// other axes down, and gathers neighbouring elements into cells.
type Map struct {
	Rows, Columns         int
	CellRows, CellColumns int64               // elements in a cell; the last cells may have fewer
	Cells                 []tensor.Difference // row by row; MaxAt is a position in the tensor
	First                 []int64             // the positions of the first few elements that differ
}

const (
	maxFirst = 8
	// maxMapRepeats bounds the elements of a Const that are mapped without being in its file.
	maxMapRepeats = 1 << 26
)

// Map reads the tensor's Pair again in flat memory, and gives at most so many rows and columns.
func (t *Tensor) Map(ctx context.Context, maxRows, maxColumns int) (*Map, error) {
	p := t.values
	if p == nil || p.a.DType.Class() == tensor.ClassOpaque {
		return nil, errors.New("only readable values of the same dtype and shape can be mapped")
	}
	a, b, err := openBoth(p.a, p.b)
	if err != nil {
		return nil, err
	}
	if a.Len() == 0 || a.Len()-p.spelledLen() > maxMapRepeats {
		return nil, errors.New("the tensor is empty, or repeats one value too often to be mapped")
	}
	m := mapper{across: 1, dtype: a.DType, reader: reader{meter: progress.Start(ctx, "Mapping the changes", a.Len())}}
	if len(a.Shape) > 0 {
		m.across = a.Shape[len(a.Shape)-1]
	}
	m.Rows, m.CellRows = divide(a.Len()/m.across, maxRows)
	m.Columns, m.CellColumns = divide(m.across, maxColumns)
	m.Cells = make([]tensor.Difference, m.Rows*m.Columns)
	if a.Strings != nil {
		err = m.eachChangedString(a, b, 0, a.Len(), m.addString)
		return &m.Map, err
	}
	width := int64(a.DType.Size())
	for first := int64(0); first < a.Len(); first += batchSize / width {
		count := min(batchSize/width, a.Len()-first)
		if err := cmp.Or(m.readBoth(a.Data, b.Data, first*width, count*width), m.meter.Add(count)); err != nil {
			return nil, err
		}
		m.addNumbers(first, count)
	}
	return &m.Map, nil
}

func divide(length int64, maxCells int) (cells int, each int64) {
	each = (length-1)/int64(max(1, maxCells)) + 1
	return int((length-1)/each + 1), each
}

type mapper struct {
	Map
	reader
	dtype  tensor.DType
	across int64
}

func (m *mapper) cell(position int64) *tensor.Difference {
	return &m.Cells[int(position/m.across/m.CellRows)*m.Columns+int(position%m.across/m.CellColumns)]
}

func (m *mapper) addString(position int64) {
	m.cell(position).Count++
	if len(m.First) < maxFirst {
		m.First = append(m.First, position)
	}
}

// addNumbers maps the elements that were just read, a row of a cell at a time.
func (m *mapper) addNumbers(first, count int64) {
	width := int64(m.dtype.Size())
	compare := func(from, to int64) tensor.Difference {
		return m.dtype.Compare(m.roomA[(from-first)*width:(to-first)*width], m.roomB[(from-first)*width:(to-first)*width])
	}
	end := first + count
	if compare(first, end).Count == 0 {
		return
	}
	for from := first; from < end; {
		column := from % m.across
		to := min(end, from+min(m.across-column, m.CellColumns-column%m.CellColumns))
		found := compare(from, to)
		m.cell(from).Add(found, from)
		for at := from; found.Count > 0 && len(m.First) < maxFirst; at++ {
			if compare(at, at+1).Count > 0 {
				m.First, found.Count = append(m.First, at), found.Count-1
			}
		}
		from = to
	}
}
