package export

import (
	"cmp"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// column is one column of a Parquet file.
type column struct {
	name  string
	node  parquet.Node
	value func(fold, row int) parquet.Value
}

// keyColumns is the date and the symbol of a grid's rows.
func keyColumns(grid *dataset.Grid) []column {
	date := column{"date", parquet.Date(), func(_, row int) parquet.Value {
		return parquet.Int32Value(int32(grid.Market.Calendar[grid.Steps[row]] / framework.Day))
	}}
	if grid.Market.Intraday() {
		date.node = parquet.Timestamp(parquet.Millisecond)
		date.value = func(_, row int) parquet.Value {
			return parquet.Int64Value(1000 * int64(grid.Market.Calendar[grid.Steps[row]]))
		}
	}
	symbols := make([]parquet.Value, len(grid.Market.Series))
	for i, series := range grid.Market.Series {
		symbols[i] = parquet.ByteArrayValue([]byte(series.Symbol))
	}
	return []column{date, {"symbol", parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
		func(_, row int) parquet.Value { return symbols[grid.Symbols[row]] }}}
}

// orderedGroup is a schema whose columns keep their order, where parquet.Group would sort them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquet(w io.Writer, name string, market *framework.Market, columns []column, options ...parquet.WriterOption,
) *parquet.Writer {
	schema := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		schema.Group[c.name] = c.node
		schema.fields = append(schema.fields, parquet.Group{c.name: c.node}.Fields()...)
	}
	options = append(options, parquet.NewSchema(name, schema), parquet.Compression(&parquet.Snappy))
	if market.Synthetic {
		options = append(options, parquet.KeyValueMetadata("market", "synthetic"))
	}
	return parquet.NewWriter(w, options...)
}

// writeRowGroup writes some rows of one fold.
func writeRowGroup(out *parquet.Writer, columns []column, fold int, rows []int32) error {
	errs := make([]error, len(columns))
	parallel.Each(len(columns), func(i int) { errs[i] = columns[i].write(out.ColumnWriters()[i], i, fold, rows) })
	return cmp.Or(cmp.Or(errs...), out.Flush())
}

func (c column) write(out *parquet.ColumnWriter, index, fold int, rows []int32) error {
	values := make([]parquet.Value, 1<<10)
	optional := c.node.Optional()
	for batch := range slices.Chunk(rows, len(values)) {
		for i, row := range batch {
			value, level := c.value(fold, int(row)), 0
			if optional && !value.IsNull() {
				level = 1
			}
			values[i] = value.Level(0, level, index)
		}
		if _, err := out.WriteRowValues(values[:len(batch)]); err != nil {
			return err
		}
	}
	return out.Flush()
}
