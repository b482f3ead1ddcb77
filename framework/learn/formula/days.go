package formula

import (
	"context"
	"slices"

	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// dayIndex numbers the cells again, by step and then by symbol. Such a number is a seat.
type dayIndex struct {
	// starts has each step's first seat, and seats each cell's.
	starts []int
	seats  []int32
	// For each seat: its symbol, and 1 if that is in the universe or else 0.
	symbols []int32
	members []uint8
	// runs lists the cells of each block of steps.
	runs [][]cellRun
}

func (e *Engine) indexDays() dayIndex {
	cells := e.first[len(e.series)]
	index := dayIndex{
		starts:  make([]int, len(e.market.Calendar)+1),
		seats:   make([]int32, cells),
		symbols: make([]int32, cells),
		members: make([]uint8, cells),
		runs:    e.findRuns(),
	}
	for _, series := range e.series {
		for i := range series.Bars {
			index.starts[series.Bars[i].Step+1]++
		}
	}
	for step := range e.market.Calendar {
		index.starts[step+1] += index.starts[step]
	}
	next := slices.Clone(index.starts)
	for symbol, series := range e.series {
		for i := range series.Bars {
			bar := &series.Bars[i]
			seat := next[bar.Step]
			next[bar.Step]++
			index.seats[e.Cell(symbol, i)] = int32(seat)
			index.symbols[seat] = int32(symbol)
			if !bar.Excluded && symbol < len(e.market.Series) {
				index.members[seat] = 1
			}
		}
	}
	return index
}

// blockSteps is how many steps are rearranged by seat at once. A symbol's cells for those lie together in a column,
// and are read far more quickly than one for each step would be.
const blockSteps = 32

// across runs a pass of one operator across symbols.
func (r *runner) across(ctx context.Context, pass []instruction) error {
	in := pass[0]
	index := r.days()
	steps := len(r.market.Calendar)
	return parallel.TryWith(ctx, (steps+blockSteps-1)/blockSteps, func() func(int) error {
		d := &day{engine: r.Engine}
		bySeat := make([][]float64, len(in.slots))
		x := make([][]float64, len(in.slots))
		return func(block int) error {
			from := block * blockSteps
			to := min(steps, (block+1)*blockSteps)
			if to <= r.firstStep {
				return nil
			}
			first := index.starts[from]
			runs := index.runs[block]
			for i, slot := range in.slots {
				if slot == nil {
					continue
				}
				bySeat[i] = slices.Grow(bySeat[i][:0], index.starts[to]-first)[:index.starts[to]-first]
				if i >= in.results {
					r.seat(bySeat[i], r.arrays[slot.array], runs, first)
				}
			}
			for step := max(from, r.firstStep); step < to; step++ {
				start, end := index.starts[step], index.starts[step+1]
				for i, values := range bySeat {
					if values != nil {
						x[i] = values[start-first : end-first]
					}
				}
				d.step = step
				d.symbols, d.members = index.symbols[start:end], index.members[start:end]
				in.across(d, x)
			}
			for i, slot := range in.slots[:in.results] {
				r.unseat(r.arrays[slot.array], bySeat[i], runs, first)
			}
			return nil
		}
	})
}

// cellRun is a symbol's cells from one to the one before another.
type cellRun struct{ symbol, from, to int32 }

func (e *Engine) findRuns() [][]cellRun {
	runs := make([][]cellRun, (len(e.market.Calendar)+blockSteps-1)/blockSteps)
	for symbol, series := range e.series {
		for from := 0; from < len(series.Bars); {
			block := int(series.Bars[from].Step) / blockSteps
			to, _ := series.Search((block + 1) * blockSteps)
			run := cellRun{int32(symbol), int32(e.Cell(symbol, from)), int32(e.Cell(symbol, to))}
			runs[block] = append(runs[block], run)
			from = to
		}
	}
	return runs
}

// seat copies some cells of a column to their seats, counted from the first.
func (r *runner) seat(bySeat, column []float64, runs []cellRun, first int) {
	seats := r.days().seats
	for _, run := range runs {
		values := column[run.from-r.unused[run.symbol]:]
		for i, seat := range seats[run.from:run.to] {
			bySeat[int(seat)-first] = values[i]
		}
	}
}

// unseat copies them back.
func (r *runner) unseat(column, bySeat []float64, runs []cellRun, first int) {
	seats := r.days().seats
	for _, run := range runs {
		values := column[run.from-r.unused[run.symbol]:]
		for i, seat := range seats[run.from:run.to] {
			values[i] = bySeat[int(seat)-first]
		}
	}
}
