package dataset

import (
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/stats"
)

// Set is samples, with the grid row of each.
type Set struct {
	framework.Samples
	GridRows []int32
}

// NewSet makes a sample of every row that ends a full window.
func NewSet(g *Grid, features Features) Set {
	layout := features.Layout()
	firstRows := make([]int, len(g.Market.Series)+1)
	for symbol, series := range g.Market.Series {
		firstRows[symbol+1] = firstRows[symbol] + len(series.Bars)
	}
	channels := len(layout.Channels)
	table := &framework.Table{Layout: layout, Values: make([]float32, firstRows[len(g.Market.Series)]*channels)}

	n := g.Len()
	s := Set{framework.Samples{
		Table: table, Rows: make([]int32, n), Shift: make([]float32, n), Scale: make([]float32, n),
		Times: make([]framework.Time, n), Symbols: make([]int32, n),
	}, make([]int32, n)}
	complete := make([]bool, n)
	parallel.Each(len(g.Market.Series), func(symbol int) {
		first := firstRows[symbol]
		features.encode(g.Market.Series[symbol].Bars, table.Values[first*channels:], func(bar int, shift, scale float32) {
			if row := g.rowsOf[symbol][bar]; row != noRow && g.unbroken(symbol, bar+1-features.Window, bar) {
				s.Rows[row], s.Shift[row], s.Scale[row], complete[row] = int32(first+bar), shift, scale, true
			}
		})
	})
	kept := 0
	for row := range n {
		if complete[row] {
			s.Rows[kept], s.Shift[kept], s.Scale[kept] = s.Rows[row], s.Shift[row], s.Scale[row]
			s.Times[kept], s.Symbols[kept], s.GridRows[kept] = g.Market.Calendar[g.Steps[row]], g.Symbols[row], int32(row)
			kept++
		}
	}
	return s.slice(0, kept)
}

func (s Set) slice(from, to int) Set { return Set{s.Slice(from, to), s.GridRows[from:to]} }

// Within returns the samples in a range of grid rows, sharing memory.
func (s Set) Within(rows Range) Set {
	from, _ := slices.BinarySearch(s.GridRows, int32(rows.From))
	to, _ := slices.BinarySearch(s.GridRows, int32(rows.To))
	return s.slice(from, max(from, to))
}

// Pick returns a copy of the listed samples.
func (s Set) Pick(index []int32) Set {
	return Set{s.Samples.Pick(index), framework.Pick(s.GridRows, index)}
}

// Where returns the samples whose grid rows pass a test, sharing memory if all do.
func (s Set) Where(keep func(row int) bool) Set {
	index := make([]int32, 0, s.Len())
	for i, row := range s.GridRows {
		if keep(int(row)) {
			index = append(index, int32(i))
		}
	}
	if len(index) == s.Len() {
		return s
	}
	return s.Pick(index)
}

// Examples attaches outcomes to samples that all have one.
func (s Set) Examples(labels *Labels, boundary float64) framework.Examples {
	e := framework.Examples{Samples: s.Samples, Classes: make([]uint8, s.Len()), Returns: make([]float32, s.Len())}
	for i, row := range s.GridRows {
		e.Classes[i], e.Returns[i] = labels.Class(int(row), boundary), float32(labels.Returns[row])
	}
	return e
}

// Subsample returns n of the samples, or all if n is 0 or too large. With one seed a smaller subsample lies
// within a larger, so that different models are fitted and checked on the same rows.
func (s Set) Subsample(n int, seed uint64) Set {
	if n == 0 || n >= s.Len() {
		return s
	}
	source := new(rand.PCG)
	priority := func(row int) float64 {
		source.Seed(seed, uint64(row)*scatter)
		return float64(source.Uint64() >> 11)
	}
	priorities := make([]float64, s.Len())
	for i, row := range s.GridRows {
		priorities[i] = priority(int(row))
	}
	limit := stats.Select(priorities, n)
	return s.Where(func(row int) bool { return priority(row) < limit })
}

// scatter is an odd constant that scatters neighbouring numbers over a generator's states.
const scatter = 0x9e3779b97f4a7c15
