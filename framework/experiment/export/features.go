package export

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/internal/atomicfile"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// valuesInPart keeps the channels in memory to a gigabyte.
const valuesInPart = 1 << 28

var featureWriters = map[string]func(context.Context, io.Writer, *experiment.FeatureTable) error{
	".parquet": writeFeaturesParquet,
	".csv":     writeFeaturesCSV,
}

// CheckFeaturesPath refuses a path that Features could not write, so that no work is wasted.
func CheckFeaturesPath(path string) error {
	if featureWriters[strings.ToLower(filepath.Ext(path))] == nil {
		return framework.Inputf("cannot tell what kind of file %q is to be; end its name with .parquet or .csv", path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return framework.Inputf("%s is there already, and is not a file; choose another name", path)
	}
	return runfolder.CheckWritable(filepath.Dir(path))
}

// Features writes a table whole or not at all, as Parquet or CSV by the path's ending.
func Features(ctx context.Context, path string, table *experiment.FeatureTable) error {
	if err := CheckFeaturesPath(path); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Stream(path, atomicfile.Options{Perm: 0o666, Sync: true}, func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 1<<18)
		if err := featureWriters[strings.ToLower(filepath.Ext(path))](ctx, buffer, table); err != nil {
			return err
		}
		return buffer.Flush()
	})
}

func writeFeaturesParquet(ctx context.Context, w io.Writer, table *experiment.FeatureTable) error {
	const cellsInGroup = 1 << 24 // held in memory
	columns := keyColumns(table.Grid)
	for _, c := range table.Columns {
		columns = append(columns, featureColumn(c))
	}
	// A page's buffer is kept for every column, and there may be a thousand.
	out := newParquet(w, "features", table.Grid.Market, columns, parquet.PageBufferSize(1<<16))
	group := min(1<<18, cellsInGroup/len(columns))
	rows := make([]int32, 0, group)
	err := table.Parts(ctx, valuesInPart, func(part dataset.Range) error {
		for from := part.From; from < part.To && ctx.Err() == nil; from += group {
			rows = rows[:0]
			for row := from; row < min(from+group, part.To); row++ {
				rows = append(rows, int32(row))
			}
			if err := writeRowGroup(out, columns, 0, rows); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	return cmp.Or(err, out.Close())
}

func featureColumn(c experiment.FeatureColumn) column {
	node := parquet.Leaf(parquet.DoubleType)
	switch {
	case c.Texts != nil:
		node = textNode
	case c.Bits == 32:
		node = parquet.Leaf(parquet.FloatType)
	}
	return column{c.Name, parquet.Optional(node), func(_, row int) float64 { return c.At(row) }, textValues(c.Texts)}
}

func writeFeaturesCSV(ctx context.Context, w io.Writer, table *experiment.FeatureTable) error {
	header := []string{"date", "symbol"}
	for _, c := range table.Columns {
		header = append(header, c.Name)
	}
	if err := runfolder.NewCSV(w, header...).Flush(); err != nil {
		return err
	}
	appendRow := csvRows(table)
	return table.Parts(ctx, valuesInPart, func(part dataset.Range) error {
		return cmp.Or(ctx.Err(), runfolder.WriteLines(w, part.Len(), len(header), func(text []byte, i int) []byte {
			return appendRow(text, part.From+i)
		}))
	})
}

// csvRows returns a function that appends a row's line.
func csvRows(table *experiment.FeatureTable) func(line []byte, row int) []byte {
	grid := table.Grid
	times := grid.Market.TimeTexts()
	var symbols []string
	for _, series := range grid.Market.Series {
		symbols = append(symbols, runfolder.Cell(series.Symbol))
	}
	texts := make([][]string, len(table.Columns))
	for i, c := range table.Columns {
		for _, text := range c.Texts {
			texts[i] = append(texts[i], runfolder.Cell(text))
		}
	}
	return func(line []byte, row int) []byte {
		line = append(line, times[grid.Steps[row]]...)
		line = append(line, ',')
		line = append(line, symbols[grid.Symbols[row]]...)
		for i := range table.Columns {
			c := &table.Columns[i]
			line = append(line, ',')
			switch x := c.At(row); {
			case math.IsNaN(x):
			case c.Texts != nil:
				line = append(line, texts[i][int(x)]...)
			default:
				line = strconv.AppendFloat(line, x, 'g', -1, c.Bits)
			}
		}
		return append(line, '\n')
	}
}
