package features

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// Table has a row for each bar that is in the window of a bar in the universe, symbol after symbol.
type Table struct {
	framework.Table
	// Shift and Scale are those of the window that ends at each row.
	Shift, Scale []float32
	// Extras have a value for each of the engine's cells.
	Extras []framework.Extra
	// Arena holds its arrays, and those of its samples. Free it once neither is wanted.
	Arena *large.Arena

	engine *formula.Engine
	// rows has each cell's row, or -1.
	rows []int32
}

// Cell is the number of a symbol's bar.
func (t *Table) Cell(symbol, bar int) int32 { return int32(t.engine.Cell(symbol, bar)) }

// Row is that of a cell in the universe.
func (t *Table) Row(cell int32) int32 { return t.rows[cell] }

// Build computes the features on an engine that has their fields.
func Build(ctx context.Context, engine *formula.Engine, s Settings) (*Table, error) {
	compiled, err := s.Compile()
	if err != nil {
		return nil, err
	}
	t := &Table{engine: engine, Arena: engine.Scratch.NewArena()}
	t.Layout = s.Layout()
	rows := t.numberRows()
	channels := len(t.Channels)
	t.Values, err = large.Try[float32](t.Arena, rows*channels)
	if err != nil {
		return nil, err
	}
	t.Shift = make([]float32, rows)
	t.Scale = make([]float32, rows)
	into := formula.Table{Values: t.Values, Width: channels, First: channels - t.Unscaled, Rows: t.rows}
	if err := engine.Fill(ctx, into, compiled.shown); err != nil {
		t.Arena.Free()
		return nil, err
	}
	parallel.Each(len(engine.Market().Series), func(symbol int) { t.addPrices(s, symbol) })
	for row := 0; s.Markets > 0 && row < rows; row++ {
		t.Values[(row+1)*channels-s.Markets+s.Market] = 1
	}
	extras, err := engine.Values(ctx, compiled.Extras.Values()...)
	for i, extra := range compiled.Extras {
		t.Extras = append(t.Extras,
			framework.Extra{Name: extra.Name, Categories: engine.Categories(extra.Value), Values: extras[i]})
	}
	return t, err
}

func (t *Table) numberRows() (count int) {
	t.rows = make([]int32, t.engine.Cells())
	for symbol, series := range t.engine.Market().Series {
		rows := t.rows[t.Cell(symbol, 0):][:len(series.Bars)]
		numbered := 0
		for bar := range series.Bars {
			rows[bar] = -1
			if series.Bars[bar].Excluded {
				continue
			}
			for numbered = max(numbered, bar+1-t.Window); numbered <= bar; numbered++ {
				rows[numbered] = int32(count)
				count++
			}
		}
	}
	return count
}

func (t *Table) addPrices(s Settings, symbol int) {
	bars := t.engine.Market().Series[symbol].Bars
	prices := len(t.Channels) - t.Unscaled
	if prices == 0 {
		return
	}
	values, shifts, scales := s.encode(bars, prices)
	for bar, row := range t.rows[t.Cell(symbol, 0):][:len(bars)] {
		if row >= 0 {
			copy(t.Values[int(row)*len(t.Channels):], values[bar*prices:][:prices])
			t.Shift[row] = shifts[bar]
			t.Scale[row] = scales[bar]
		}
	}
}
