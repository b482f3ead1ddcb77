package experiment

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// planAndFit plans and fits a few folds at a time, so that only their examples are in memory.
func (p *predictor) planAndFit(
	ctx context.Context, stage string, plan func(ctx context.Context, fold int) ([]*fitPlan, error),
) (all []*fitPlan, _ error) {
	// A later fold has more to learn from, and takes longer.
	var total, done float64
	for _, f := range p.Folds {
		total += float64(f.TrainSamples + 1)
	}
	announced := false
	for first := 0; first < len(p.Folds) && ctx.Err() == nil; {
		p.wave = p.inputs.scratch.NewArena()
		p.freeLater(p.wave)
		var plans []*fitPlan
		next, before := first, done
		for ; next < len(p.Folds) && !p.isFull(plans); next++ {
			planned, err := plan(ctx, next)
			if err != nil {
				return nil, err
			}
			plans = append(plans, planned...)
			done += float64(p.Folds[next].TrainSamples + 1)
		}
		p.fit(ctx, plans, func(sizes []int) framework.Progress {
			if !announced {
				fits := len(sizes) * (len(p.Folds) - first) / (next - first)
				p.Observer.Stage(fmt.Sprintf("%s (%s)", stage, framework.Count(fits, "fit")))
				announced = true
			}
			return p.log.progress(sizes, before/total, done/total)
		})
		p.wave.Free()
		all = append(all, plans...)
		first = next
	}
	p.wave = nil
	return all, ctx.Err()
}

// isFull reports whether a wave has examples enough. Its last jobs leave cores idle, so it is as large as is cheap.
func (p *predictor) isFull(plans []*fitPlan) bool {
	examples, jobs := 0, 0
	for _, set := range p.trainingSets {
		examples += set.Train.Len() + set.Validation.Len()
	}
	for _, plan := range plans {
		jobs += plan.model.config.Harness.Seeds
	}
	const someExamples, mostExamples = 20_000_000, 200_000_000
	// A GPU or a cluster takes hundreds of jobs at once.
	isWide := p.Remote || slices.ContainsFunc(plans, func(plan *fitPlan) bool { return plan.model.gpu != "" })
	return examples > mostExamples || !isWide && examples > someExamples && jobs >= runtime.GOMAXPROCS(0)
}
