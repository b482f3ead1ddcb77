package dataset

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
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
	s := Set{Samples: framework.Samples{Table: new(table.Table)}, GridRows: large.In[int32](table.Arena, g.Len())[:0]}
	for row := range g.Len() {
		if g.HasWindow(row, reach) {
			s.GridRows = append(s.GridRows, int32(row))
		}
	}
	n := len(s.GridRows)
	s.Rows, s.Symbols = large.In[int32](table.Arena, n), large.In[int32](table.Arena, n)
	s.Shift, s.Scale = large.In[float32](table.Arena, n), large.In[float32](table.Arena, n)
	s.Times = large.In[framework.Time](table.Arena, n)
	for _, extra := range table.Extras {
		extra.Values = large.In[float64](table.Arena, n)
		s.Extras = append(s.Extras, extra)
	}
	ids := g.symbolIDs()
	s.Names = make([]string, len(ids))
	for symbol, id := range ids {
		s.Names[id] = g.Market.Series[symbol].Symbol
	}
	// A symbol's next dates are in the same lines of the cache, so a block spans many dates.
	const block = 1 << 16
	parallel.Each((n+block-1)/block, func(b int) {
		for i := b * block; i < min(n, (b+1)*block); i++ {
			row := s.GridRows[i]
			cell := table.Cell(int(g.Symbols[row]), int(g.Bars[row]))
			s.Rows[i] = table.Row(cell)
			s.Shift[i], s.Scale[i] = table.Shift[s.Rows[i]], table.Scale[s.Rows[i]]
			s.Symbols[i] = ids[g.Symbols[row]]
			s.Times[i] = g.Market.Calendar[g.Steps[row]]
			for j, extra := range table.Extras {
				s.Extras[j].Values[i] = extra.Values[cell]
			}
		}
	})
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
func (s Set) Where(keep func(row int) bool) Set { return s.WhereIn(nil, keep) }

// WhereIn is Where, with any copy in an arena.
func (s Set) WhereIn(arena *large.Arena, keep func(row int) bool) Set {
	// Few fail, so what is kept is listed as runs.
	var runs []Range
	from := 0
	for i, row := range s.GridRows {
		if !keep(int(row)) {
			if i > from {
				runs = append(runs, Range{from, i})
			}
			from = i + 1
		}
	}
	if from < s.Len() || runs == nil {
		runs = append(runs, Range{from, s.Len()})
	}
	if len(runs) == 1 {
		return s.slice(runs[0].From, runs[0].To)
	}
	kept := s
	kept.GridRows, kept.Rows = join(arena, s.GridRows, runs), join(arena, s.Rows, runs)
	kept.Shift, kept.Scale = join(arena, s.Shift, runs), join(arena, s.Scale, runs)
	kept.Times, kept.Symbols = join(arena, s.Times, runs), join(arena, s.Symbols, runs)
	kept.Extras = slices.Clone(s.Extras)
	for i, extra := range s.Extras {
		kept.Extras[i].Values = join(arena, extra.Values, runs)
	}
	return kept
}

func join[T any](arena *large.Arena, values []T, runs []Range) []T {
	n := 0
	for _, run := range runs {
		n += run.Len()
	}
	joined := large.In[T](arena, n)[:0]
	for _, run := range runs {
		joined = append(joined, values[run.From:run.To]...)
	}
	return joined
}

// Pieces cuts the samples between dates, into parts of about a size. Later dates change only the last.
func (s Set) Pieces(size int) (pieces []Set) {
	for from := 0; from < s.Len(); {
		to, _ := slices.BinarySearch(s.Times, s.Times[min(from+size, s.Len())-1]+1)
		pieces = append(pieces, s.slice(from, to))
		from = to
	}
	return pieces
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
