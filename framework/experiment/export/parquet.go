package export

import (
	"cmp"
	"io"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// column is one column of a Parquet file.
type column struct {
	name string
	node parquet.Node
	// at gives a row's value as a number, which is NaN for null.
	at func(fold, row int) float64
	// texts are what the numbers of a column of text stand for.
	texts []parquet.Value
}

var textNode = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)

func textValues(texts []string) (values []parquet.Value) {
	for _, text := range texts {
		values = append(values, parquet.ByteArrayValue([]byte(text)))
	}
	return values
}

// keyColumns is the date and the symbol of a grid's rows.
func keyColumns(grid *dataset.Grid) []column {
	timeOf := func(row int) framework.Time { return grid.Market.Calendar[grid.Steps[row]] }
	date := column{name: "date", node: parquet.Date()}
	date.at = func(_, row int) float64 { return float64(timeOf(row) / framework.Day) }
	if grid.Market.Intraday() {
		date.node = parquet.Timestamp(parquet.Millisecond)
		date.at = func(_, row int) float64 { return 1000 * float64(timeOf(row)) }
	}
	var symbols []string
	for _, series := range grid.Market.Series {
		symbols = append(symbols, series.Symbol)
	}
	symbol := column{name: "symbol", node: textNode, texts: textValues(symbols)}
	symbol.at = func(_, row int) float64 { return float64(grid.Symbols[row]) }
	return []column{date, symbol}
}

// orderedGroup is a schema whose columns keep their order, where parquet.Group would sort them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquet(
	w io.Writer, name string, market *framework.Market, columns []column, options ...parquet.WriterOption,
) *parquet.GenericWriter[any] {
	schema := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		schema.Group[c.name] = c.node
		schema.fields = append(schema.fields, parquet.Group{c.name: c.node}.Fields()...)
	}
	options = append(options, parquet.NewSchema(name, schema), parquet.Compression(&parquet.Snappy))
	if market.Synthetic {
		options = append(options, parquet.KeyValueMetadata("market", "synthetic"))
	}
	return parquet.NewGenericWriter[any](w, options...)
}

// writeRowGroup writes some rows of one fold.
func writeRowGroup(out *parquet.GenericWriter[any], columns []column, fold int, rows []int32) error {
	errs := make([]error, len(columns))
	parallel.Each(len(columns), func(i int) { errs[i] = columns[i].write(out.ColumnWriters()[i], i, fold, rows) })
	return cmp.Or(cmp.Or(errs...), out.Flush())
}

func (c column) write(out *parquet.ColumnWriter, index, fold int, rows []int32) error {
	var numbers [1 << 8]float64
	values := make([]parquet.Value, len(numbers))
	kind, level := c.node.Type().Kind(), 0
	if c.node.Optional() {
		level = 1
	}
	null := parquet.NullValue().Level(0, 0, index)
	zero := parquet.ZeroValue(kind).Level(0, level, index)
	for batch := range slices.Chunk(rows, len(values)) {
		// In a loop of their own, the reads of a wide table's rows wait for memory together.
		for i, row := range batch {
			numbers[i] = c.at(fold, int(row))
		}
		for i, x := range numbers[:len(batch)] {
			values[i] = zero
			switch {
			case math.IsNaN(x):
				values[i] = null
			case kind == parquet.Float:
				*bitsOf(&values[i]) = uint64(math.Float32bits(float32(x)))
			case kind == parquet.Double:
				*bitsOf(&values[i]) = math.Float64bits(x)
			case kind == parquet.Int32, kind == parquet.Int64:
				*bitsOf(&values[i]) = uint64(int64(x))
			default:
				values[i] = c.texts[int(x)].Level(0, level, index)
			}
		}
		if _, err := out.WriteRowValues(values[:len(batch)]); err != nil {
			return err
		}
	}
	return out.Flush()
}

// bitsOf is where a value keeps its number. Setting that is quicker than building a value, whose small
// fields stall each copy. The library has no quicker way to write a column with nulls.
func bitsOf(v *parquet.Value) *uint64 { return (*uint64)(unsafe.Add(unsafe.Pointer(v), bitsOffset)) }

var bitsOffset = func() uintptr {
	field, found := reflect.TypeFor[parquet.Value]().FieldByName("u64")
	if !found || field.Type.Kind() != reflect.Uint64 {
		panic("parquet.Value has changed")
	}
	return field.Offset
}()
