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
	arrays    [][]float64
	// spare holds the scratch memory of goroutines that have finished a pass.
	spare sync.Pool
}

// stretchesFor lists those that some formulas must be computed on, for the cells that have rows, or for all if those
// are nil.
func (e *Engine) stretchesFor(formulas []Formula, rows []int32) []stretch {
	stretches := e.stretches
	namesInstruments := false
	walk(formulas, func(_ int, n *node) { namesInstruments = namesInstruments || n.instrument != nil })
	if !namesInstruments {
		stretches = slices.DeleteFunc(slices.Clone(e.stretches), func(s stretch) bool {
			return s.symbol > len(e.market.Series)
		})
	}
	back, ahead := 0, 0
	for _, f := range formulas {
		back = max(back, f.Back())
		ahead = max(ahead, f.Ahead())
	}
	if rows != nil && ahead == 0 && !crosses(formulas) {
		return trimmed(stretches, rows, back)
	}
	return stretches
}

func (e *Engine) run(ctx context.Context, p *plan, formulas []Formula, stretches []stretch) error {
	if len(formulas) == 0 {
		return nil
	}
	p.assignArrays()
	r := &runner{Engine: e, plan: p, stretches: stretches}
	for _, s := range r.stretches {
		r.longest = max(r.longest, s.to-s.from)
	}
	// The columns are one array, so that it is their size together that decides whether they go in a file.
	arena := e.Scratch.NewArena()
	defer arena.Free()
	cells := padded(e.first[len(e.series)])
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

// trimmed cuts each stretch down to its bars that have rows, with as many before them as the formulas read.
func trimmed(stretches []stretch, rows []int32, back int) (kept []stretch) {
	for _, s := range stretches {
		first := s.firstCell() - s.from
		if first >= len(rows) { // the benchmark
			continue
		}
		start := s.from
		for s.to > s.from && rows[first+s.to-1] < 0 {
			s.to--
		}
		for s.from < s.to && rows[first+s.from] < 0 {
			s.from++
		}
		if s.from < s.to {
			s.from = max(start, s.from-back)
			kept = append(kept, s)
		}
	}
	return kept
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
