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
		node := parquet.Optional(parquet.Leaf(parquet.DoubleType))
		return column{name: name, node: node, at: func(_, row int) float64 { return at(row) }}
	}
	columns := []column{
		{name: "fold", node: parquet.Int(32), at: func(fold, _ int) float64 { return float64(fold) }},
		{name: "label", node: parquet.Optional(parquet.Int(32)), at: func(fold, row int) float64 {
			if !p.Labels.Known(row) {
				return math.NaN()
			}
			return float64(p.Labels.Class(row, p.Folds[fold].Boundary))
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
