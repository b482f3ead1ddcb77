package formula

import (
	"context"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// runner is the state of one run of a plan.
type runner struct {
	*Engine
	*plan
	// stretches are those that the plan needs, and longest is the most bars in one.
	stretches []stretch
	longest   int
	arrays    [][]float64
	// spare holds the scratch memory of goroutines that have finished a pass.
	spare sync.Pool
}

func (e *Engine) run(ctx context.Context, p *plan, formulas []Formula) error {
	if len(formulas) == 0 {
		return nil
	}
	p.assignArrays()
	r := &runner{Engine: e, plan: p, stretches: e.stretches}
	namesInstruments := false
	walk(formulas, func(_ int, n *node) { namesInstruments = namesInstruments || n.instrument != nil })
	if !namesInstruments {
		r.stretches = slices.DeleteFunc(slices.Clone(e.stretches), func(s stretch) bool {
			return s.symbol > len(e.market.Series)
		})
	}
	for _, s := range r.stretches {
		r.longest = max(r.longest, s.to-s.from)
	}
	for range p.columns {
		r.arrays = append(r.arrays, make([]float64, e.first[len(e.series)]))
	}
	for _, pass := range p.passes {
		run := r.along
		if pass[0].across != nil {
			run = r.across
		}
		if err := run(ctx, pass); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) along(ctx context.Context, pass []instruction) error {
	return parallel.Try(ctx, len(r.stretches), func(i int) error {
		scratch, reused := r.spare.Get().(*[]float64)
		if !reused {
			scratch = new(make([]float64, r.scratches*padded(r.longest)))
		}
		defer r.spare.Put(scratch)
		s := &r.stretches[i]
		bars := s.to - s.from
		stride := padded(bars)
		var x [][]float64
		for _, in := range pass {
			x = x[:0]
			for _, slot := range in.slots {
				if slot.isColumn {
					x = append(x, r.arrays[slot.array][s.firstCell():][:bars])
				} else {
					x = append(x, (*scratch)[slot.array*stride:][:bars])
				}
			}
			in.along(s, x)
		}
		return nil
	})
}

// padded is an odd number of cache lines, so that arrays of one length do not compete for the same part of the cache.
func padded(values int) int {
	const line = 8
	return ((values+line-1)/line | 1) * line
}

// dayIndex lists the cells by step, and then by symbol.
type dayIndex struct {
	starts  []int
	cells   []int32
	members []bool
}

func (e *Engine) indexDays() dayIndex {
	cells := e.first[len(e.series)]
	index := dayIndex{make([]int, len(e.market.Calendar)+1), make([]int32, cells), make([]bool, cells)}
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
			index.cells[next[bar.Step]] = int32(e.Cell(symbol, i))
			index.members[next[bar.Step]] = !bar.Excluded && symbol < len(e.market.Series)
			next[bar.Step]++
		}
	}
	return index
}

func (r *runner) across(ctx context.Context, pass []instruction) error {
	// Neighbouring steps lie side by side in a column, so a goroutine takes a run of them.
	const run = 64
	in := pass[0]
	x := make([][]float64, len(in.slots))
	for i, slot := range in.slots {
		if slot != nil {
			x[i] = r.arrays[slot.array]
		}
	}
	index := r.days()
	steps := len(r.market.Calendar)
	return parallel.TryWith(ctx, (steps+run-1)/run, func() func(int) error {
		d := &day{engine: r.Engine}
		return func(number int) error {
			for step := number * run; step < min(steps, (number+1)*run); step++ {
				from, to := index.starts[step], index.starts[step+1]
				d.cells, d.members = index.cells[from:to], index.members[from:to]
				in.across(d, x)
			}
			return nil
		}
	})
}
