package formula

import (
	"context"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// runner is the state of one run of a plan.
type runner struct {
	*Engine
	*plan
	// stretches are those that the plan needs, and longest is the most bars in one.
	stretches []stretch
	longest   int
	// firstStep is that of their earliest bar.
	firstStep int
	// unused counts, for each series, the cells up to its own that are too early to have a place in the columns.
	unused []int32
	arrays [][]float64
	// spare holds the scratch memory of goroutines that have finished a pass.
	spare sync.Pool
}

func (e *Engine) run(ctx context.Context, p *plan, formulas []Formula, stretches []stretch) error {
	if len(formulas) == 0 {
		return nil
	}
	p.assignArrays()
	r := &runner{Engine: e, plan: p, stretches: stretches, firstStep: len(e.market.Calendar)}
	for _, s := range r.stretches {
		r.firstStep = min(r.firstStep, int(s.bars()[0].Step))
		r.longest = max(r.longest, s.to-s.from)
	}
	unused := 0
	for _, series := range e.series {
		early, _ := series.Search(r.firstStep - r.firstStep%blockSteps)
		unused += early
		r.unused = append(r.unused, int32(unused))
	}
	// The columns are one array, so that it is their size together that decides whether they go in a file.
	arena := e.Scratch.NewArena()
	defer arena.Free()
	cells := padded(e.first[len(e.series)] - unused)
	columns, err := large.Try[float64](arena, p.columns*cells)
	if err != nil {
		return err
	}
	r.arrays = slices.Collect(slices.Chunk(columns, cells))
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
					x = append(x, r.arrays[slot.array][s.firstCell()-int(r.unused[s.symbol]):][:bars])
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
