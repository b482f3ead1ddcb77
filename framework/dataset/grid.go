// Package dataset turns a market into samples and labels.
package dataset

import "github.com/candlebench/candlebench/framework"

// Range is the steps, or the rows of a Grid, from From to To-1.
type Range struct{ From, To int }

// Len is the number of steps or rows.
func (r Range) Len() int { return max(0, r.To-r.From) }

// Grid numbers a market's bars by time and then symbol, so that any period is one range of rows.
// Labels, and every model's scores, are aligned on it.
type Grid struct {
	Market *framework.Market
	// Symbols, Bars and Steps give each row's series, its place in that series and its place in the calendar.
	Symbols, Bars, Steps []int32

	stepStarts []int
	// rowsOf[symbol][bar] is the bar's row.
	rowsOf [][]int32
}

// NewGrid numbers the market's bars.
func NewGrid(market *framework.Market) *Grid {
	starts := make([]int, len(market.Calendar)+1)
	for _, series := range market.Series {
		for i := range series.Bars {
			starts[series.Bars[i].Step+1]++
		}
	}
	for step := range market.Calendar {
		starts[step+1] += starts[step]
	}
	n := starts[len(market.Calendar)]
	g := &Grid{market, make([]int32, n), make([]int32, n), make([]int32, n), starts, make([][]int32, len(market.Series))}
	placed := make([]int, len(market.Calendar))
	for symbol, series := range market.Series {
		g.rowsOf[symbol] = make([]int32, len(series.Bars))
		for i := range series.Bars {
			step := series.Bars[i].Step
			row := starts[step] + placed[step]
			placed[step]++
			g.Symbols[row], g.Bars[row], g.Steps[row], g.rowsOf[symbol][i] = int32(symbol), int32(i), step, int32(row)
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

// HasWindow reports whether a row is the last of the given number of its symbol's bars.
func (g *Grid) HasWindow(row, window int) bool { return int(g.Bars[row])+1 >= window }

// Row finds a symbol's bar at a step.
func (g *Grid) Row(symbol, step int) (int, bool) {
	i, found := g.Market.Series[symbol].Search(step)
	if !found {
		return 0, false
	}
	return int(g.rowsOf[symbol][i]), true
}
