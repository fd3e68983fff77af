package query

import (
	"context"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	maxCells       = 1 << 16
	maxStringBytes = 600
)

// A Piece is some of a tensor's values.
type Piece struct {
	Ref    Ref
	Slice  tensor.Slice
	Hex    bool // for strings
	IsReal bool // as in Reading
}

// A Cell is one value, spelled to fit a column and in full.
type Cell struct {
	Short, Exact string
	NonFinite    bool
}

// Cells are the values of a Piece in row-major order.
type Cells struct {
	Piece
	Cells []Cell
}

// readPiece reads a line at a time, so that a piece that is scattered over a large file can be cancelled.
func (s *Scope) readPiece(ctx context.Context, piece Piece) ([]tensor.Value, error) {
	whole, err := s.read(Reading{piece.Ref, piece.IsReal})
	if err != nil {
		return nil, err
	}
	view, err := whole.Slice(piece.Slice)
	if err != nil {
		return nil, err
	}
	if view.Len() > maxCells {
		return nil, errors.New("that is too many values to show at once")
	}
	step := max(64, view.Len()/32)
	values, meter := make([]tensor.Value, 0, view.Len()), progress.Start(ctx, "Reading", view.Len())
	for first := int64(0); first < view.Len(); first += step {
		more, err := view.Values(first, int(step), maxStringBytes)
		if err == nil {
			err = meter.Add(int64(len(more)))
		}
		if err != nil {
			return nil, err
		}
		values = append(values, more...)
	}
	return values, nil
}

// Values reads the cells of a grid, and nothing else of the tensor.
var Values = Define("values", func(ctx context.Context, s *Scope, piece Piece) (Cells, error) {
	values, err := s.readPiece(ctx, piece)
	if err != nil {
		return Cells{}, err
	}
	whole, _ := s.read(Reading{piece.Ref, piece.IsReal}) // which has just worked
	cells := make([]Cell, len(values))
	for i, value := range values {
		cells[i] = cellOf(value, whole.DType.Class(), piece.Hex)
	}
	return Cells{piece, cells}, nil
})

func cellOf(value tensor.Value, class tensor.Class, inHex bool) Cell {
	number := value.Complex()
	cell := Cell{Exact: value.String(), NonFinite: !isFinite(real(number)) || !isFinite(imag(number))}
	switch cell.Short = cell.Exact; class {
	case tensor.ClassFloat:
		cell.Short = shortFloat(real(number))
	case tensor.ClassComplex:
		cell.Short = strings.Trim(strconv.FormatComplex(number, 'g', 4, 128), "()")
	case tensor.ClassString:
		text, size := value.Text()
		if cell.Short = plain.Text(text); inHex {
			cell.Short = hex.EncodeToString([]byte(text))
			cell.Exact = cell.Short
			if int64(len(text)) < size {
				cell.Exact += "… (" + strconv.FormatInt(size, 10) + " bytes)"
			}
		}
	}
	return cell
}

func isFinite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

// shortFloat lines up the decimal points of ordinary weights, and never rounds a value to zero.
func shortFloat(number float64) string {
	switch size := math.Abs(number); {
	case size == 0 || !isFinite(number):
		return strconv.FormatFloat(number, 'g', -1, 64)
	case size >= 1e-4 && size < 999:
		return strconv.FormatFloat(number, 'f', 5, 64)
	}
	return strconv.FormatFloat(number, 'e', 2, 64)
}

// A Heat is a Piece as levels of color.
type Heat struct {
	Piece
	Limit  float64 // the largest finite magnitude
	Levels []byte  // from 0 for -Limit to 2*HeatZero for Limit, or HeatNonFinite
}

// The special levels of a Heat.
const (
	HeatZero      = 127
	HeatNonFinite = 255
)

// HeatMap reads the values of a heat map. A complex number counts as its magnitude.
var HeatMap = Define("heat map", func(ctx context.Context, s *Scope, piece Piece) (Heat, error) {
	values, err := s.readPiece(ctx, piece)
	if err != nil {
		return Heat{}, err
	}
	item, _ := s.weightOf(piece.Ref)
	heat, numbers := Heat{Piece: piece, Levels: slices.Repeat([]byte{HeatZero}, len(values))}, make([]float64, len(values))
	for i, value := range values {
		if numbers[i] = value.Float(); item.DType.Class() == tensor.ClassComplex {
			numbers[i] = math.Hypot(numbers[i], imag(value.Complex()))
		}
		if isFinite(numbers[i]) {
			heat.Limit = max(heat.Limit, math.Abs(numbers[i]))
		}
	}
	for i, number := range numbers {
		if !isFinite(number) {
			heat.Levels[i] = HeatNonFinite
		} else if number != 0 {
			heat.Levels[i] = byte(math.Round(HeatZero * (1 + number/heat.Limit)))
		}
	}
	return heat, nil
})
