// Package dataset turns a market into samples and labels.
package dataset

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// Range is the steps, or the rows of a Grid, from From to To-1.
type Range struct{ From, To int }

// Len is the number of steps or rows.
func (r Range) Len() int { return max(0, r.To-r.From) }

// Has reports whether a step or row is in the range.
func (r Range) Has(i int) bool { return r.From <= i && i < r.To }

// Span runs from the first of some ranges, which are in order, to the last.
func Span(ranges []Range) Range { return Range{ranges[0].From, ranges[len(ranges)-1].To} }

// Grid numbers the bars in a market's universe by time and then symbol, so that any period is one range of rows.
// Labels, and every model's scores, are aligned on it.
type Grid struct {
	Market *framework.Market
	// Symbols, Bars and Steps give each row's series, its place in that series and its place in the calendar.
	Symbols, Bars, Steps []int32

	arena      *large.Arena
	stepStarts []int
	// rowsOf[symbol][bar] is the bar's row, or noRow.
	rowsOf [][]int32
	// holes[symbol] lists the bars that follow a long hole.
	holes [][]int
}

const noRow = -1

// NewGrid numbers the market's bars.
func NewGrid(market *framework.Market) *Grid { return NewGridIn(nil, market) }

// NewGridIn is NewGrid, with its arrays and those of its labels in an arena.
func NewGridIn(arena *large.Arena, market *framework.Market) *Grid {
	starts := make([]int, len(market.Calendar)+1)
	for _, series := range market.Series {
		for i := range series.Bars {
			if bar := &series.Bars[i]; !bar.Excluded {
				starts[bar.Step+1]++
			}
		}
	}
	for step := range market.Calendar {
		starts[step+1] += starts[step]
	}
	n := starts[len(market.Calendar)]
	g := &Grid{
		Market:     market,
		Symbols:    large.In[int32](arena, n),
		Bars:       large.In[int32](arena, n),
		Steps:      large.In[int32](arena, n),
		arena:      arena,
		stepStarts: starts,
		rowsOf:     make([][]int32, len(market.Series)),
		holes:      make([][]int, len(market.Series)),
	}
	cells := large.In[int32](arena, market.Bars())
	placed := make([]int, len(market.Calendar))
	for symbol, series := range market.Series {
		g.rowsOf[symbol], cells = cells[:len(series.Bars)], cells[len(series.Bars):]
		for i := range series.Bars {
			if series.Bars[i].AfterHole {
				g.holes[symbol] = append(g.holes[symbol], i)
			}
			if series.Bars[i].Excluded {
				g.rowsOf[symbol][i] = noRow
				continue
			}
			step := series.Bars[i].Step
			row := starts[step] + placed[step]
			placed[step]++
			g.Symbols[row] = int32(symbol)
			g.Bars[row] = int32(i)
			g.Steps[row] = step
			g.rowsOf[symbol][i] = int32(row)
		}
	}
	return g
}

// Len is the number of rows.
func (g *Grid) Len() int { return len(g.Symbols) }

// Rows returns the rows of a range of steps.
func (g *Grid) Rows(steps Range) Range {
	return Range{g.stepStarts[steps.From], g.stepStarts[max(steps.From, steps.To)]}
}

// Among returns a test of whether a row lies in one of some ranges of steps.
func (g *Grid) Among(parts []Range) func(row int) bool {
	return func(row int) bool {
		return slices.ContainsFunc(parts, func(steps Range) bool { return steps.Has(int(g.Steps[row])) })
	}
}

// HasWindow reports whether a row ends the given number of its symbol's bars, with no long hole among them.
func (g *Grid) HasWindow(row, window int) bool {
	bar := int(g.Bars[row])
	return g.unbroken(int(g.Symbols[row]), bar+1-window, bar)
}

// unbroken reports whether a symbol has the bars from first to last, with no long hole among them.
func (g *Grid) unbroken(symbol, first, last int) bool {
	holes := g.holes[symbol]
	next, _ := slices.BinarySearch(holes, first+1)
	return first >= 0 && (next == len(holes) || holes[next] > last)
}

// Row finds a symbol's bar at a step, if it has one and is in the universe.
func (g *Grid) Row(symbol, step int) (int, bool) {
	i, found := g.Market.Series[symbol].Search(step)
	if !found || g.rowsOf[symbol][i] == noRow {
		return 0, false
	}
	return int(g.rowsOf[symbol][i]), true
}

// symbolIDs numbers the symbols in order of their first bars, so that one listed later changes no earlier job.
func (g *Grid) symbolIDs() []int32 {
	firsts := make([]float64, len(g.Market.Series))
	ids := make([]int32, len(g.Market.Series))
	for symbol, series := range g.Market.Series {
		firsts[symbol] = float64(series.Bars[0].Step)
	}
	for id, symbol := range stats.Order(firsts) {
		ids[symbol] = int32(id)
	}
	return ids
}
