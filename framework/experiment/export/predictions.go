package export

import (
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
)

func (r run) columns() []column {
	p := r.Predictions
	numbers := func(name string, at func(row int) float64) column {
		return column{name, parquet.Optional(parquet.Leaf(parquet.DoubleType)), func(_, row int) parquet.Value {
			if x := at(row); !math.IsNaN(x) {
				return parquet.DoubleValue(x)
			}
			return parquet.NullValue()
		}}
	}
	columns := []column{
		{"fold", parquet.Int(32), func(fold, _ int) parquet.Value { return parquet.Int32Value(int32(fold)) }},
		{"label", parquet.Optional(parquet.Int(32)), func(fold, row int) parquet.Value {
			if !p.Labels.Known(row) {
				return parquet.NullValue()
			}
			return parquet.Int32Value(int32(p.Labels.Class(row, p.Folds[fold].Boundary)))
		}},
		numbers("return", func(row int) float64 { return p.Labels.Returns[row] }),
	}
	for _, scores := range p.Scores {
		columns = append(columns, numbers(scores.Name, func(row int) float64 { return scores.Value.At(row) }))
	}
	return append(keyColumns(p.Grid), columns...)
}

func (r run) writePredictions(w io.Writer) error {
	const rowGroup = 1 << 18 // held in memory
	columns := r.columns()
	out := newParquet(w, "predictions", r.Market, columns)
	for fold, scored := range r.Predictions.Folds {
		for group := range slices.Chunk(scored.Rows, rowGroup) {
			if err := writeRowGroup(out, columns, fold, group); err != nil {
				return err
			}
		}
	}
	return out.Close()
}
