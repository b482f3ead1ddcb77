package dataset

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/features"
)

// Set is samples, with the grid row of each.
type Set struct {
	framework.Samples
	GridRows []int32
}

// NewSet makes a sample of every row that ends the given number of bars, with no long hole among them.
func NewSet(g *Grid, table *features.Table, reach int) Set {
	s := Set{Samples: framework.Samples{Table: new(table.Table)}, GridRows: make([]int32, 0, g.Len())}
	for row := range g.Len() {
		if g.HasWindow(row, reach) {
			s.GridRows = append(s.GridRows, int32(row))
		}
	}
	s.Rows = make([]int32, len(s.GridRows))
	s.Times = make([]framework.Time, len(s.GridRows))
	ids := g.symbolIDs()
	s.Symbols = framework.Pick(ids, framework.Pick(g.Symbols, s.GridRows))
	s.Names = make([]string, len(ids))
	for symbol, id := range ids {
		s.Names[id] = g.Market.Series[symbol].Symbol
	}
	cells := make([]int32, len(s.GridRows))
	for i, row := range s.GridRows {
		cells[i] = table.Cell(int(g.Symbols[row]), int(g.Bars[row]))
		s.Rows[i] = table.Row(cells[i])
		s.Times[i] = g.Market.Calendar[g.Steps[row]]
	}
	for _, extra := range table.Extras {
		extra.Values = framework.Pick(extra.Values, cells)
		s.Extras = append(s.Extras, extra)
	}
	s.Shift = framework.Pick(table.Shift, s.Rows)
	s.Scale = framework.Pick(table.Scale, s.Rows)
	return s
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
	first := slices.IndexFunc(s.GridRows, func(row int32) bool { return !keep(int(row)) })
	if first < 0 {
		return s
	}
	index := make([]int32, 0, s.Len())
	for i, row := range s.GridRows {
		if i < first || keep(int(row)) {
			index = append(index, int32(i))
		}
	}
	return s.Pick(index)
}

// Examples attaches outcomes to samples that all have one.
func (s Set) Examples(labels *Labels, boundary float64) framework.Examples {
	e := framework.Examples{Samples: s.Samples, Classes: make([]uint8, s.Len()), Returns: make([]float32, s.Len())}
	for i, row := range s.GridRows {
		e.Classes[i] = labels.Class(int(row), boundary)
		e.Returns[i] = float32(labels.Target(int(row)))
	}
	return e
}

// Unlabel takes the outcomes from the set's examples whose grid rows fail a test, and leaves them as peers.
func (s Set) Unlabel(e framework.Examples, known func(row int) bool) {
	for i, row := range s.GridRows {
		if !known(int(row)) {
			unlabel(e, i)
		}
	}
}

func unlabel(e framework.Examples, i int) {
	e.Classes[i], e.Returns[i] = 0, float32(math.NaN())
	if e.Weights != nil {
		e.Weights[i] = 1
	}
}

// SubsampleDates is Subsample that takes whole dates: as many as have at most n samples, and at least one.
func (s Set) SubsampleDates(n int, seed uint64) Set {
	if n == 0 || n >= s.Len() {
		return s
	}
	var dates []Range
	var priorities []float64
	for from, to := range s.Dates {
		dates = append(dates, Range{from, to})
		priorities = append(priorities, rand.New(rand.NewPCG(seed, uint64(s.Times[from])*scatter)).Float64())
	}
	var index []int32
	for _, drawn := range stats.Order(priorities) {
		date := dates[drawn]
		if index != nil && len(index)+date.Len() > n {
			break
		}
		for i := date.From; i < date.To; i++ {
			index = append(index, int32(i))
		}
	}
	slices.Sort(index)
	return s.Pick(index)
}

// Subsample returns n of the samples, or all if n is 0 or too large. With one seed a smaller subsample lies
// within a larger, so that different models are fitted and checked on the same rows.
func (s Set) Subsample(n int, seed uint64) Set {
	if n == 0 || n >= s.Len() {
		return s
	}
	// Each row has a priority, and the n least are taken. Only those that could be among them are kept to choose from.
	source := new(rand.PCG)
	for margin := 1.1*float64(n) + 100; ; margin *= 2 {
		var index []int32
		var priorities []float64
		for i, row := range s.GridRows {
			source.Seed(seed, uint64(row)*scatter)
			priority := float64(source.Uint64()>>11) / (1 << 53) // from 0 to 1
			if priority*float64(s.Len()) < margin {
				index = append(index, int32(i))
				priorities = append(priorities, priority)
			}
		}
		if len(index) > n {
			limit := stats.Select(slices.Clone(priorities), n)
			kept := index[:0]
			for i, priority := range priorities {
				if priority < limit {
					kept = append(kept, index[i])
				}
			}
			return s.Pick(kept)
		}
	}
}

// scatter is an odd constant that scatters neighbouring numbers over a generator's states.
const scatter = 0x9e3779b97f4a7c15
