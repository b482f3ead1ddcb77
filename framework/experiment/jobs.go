package experiment

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/words"
)

// fit runs the lessons that have no fits yet, as one list of jobs.
func (e *experiment) fit(ctx context.Context, stage string, lessons []*lesson) {
	var jobs []framework.FitJob
	var owners []*lesson
	var sizes []int
	for _, l := range lessons {
		for replicate := len(l.fits); replicate < l.model.Harness.Seeds; replicate++ {
			data := l.data
			data.Seed = framework.Seed(e.config.Seed, l.model.name, e.folds[l.fold].Start, replicate, l.block)
			jobs = append(jobs, framework.FitJob{Model: l.ref(), Data: data})
			owners, sizes = append(owners, l), append(sizes, data.Train.Len())
		}
		l.data = framework.Training{} // the examples are not needed once the jobs end
	}
	clear(e.materials)
	if len(jobs) == 0 {
		return
	}
	e.Observer.Stage(fmt.Sprintf("%s (%s)", stage, words.Count(len(jobs), "fit")))
	for i, result := range e.Runner.Fit(ctx, jobs, e.progress(sizes, 0, 1)) {
		l := owners[i]
		if result.Err != nil {
			l.err = cmp.Or(l.err, fmt.Errorf("fitting the fold tested from %v: %w", e.folds[l.fold].Start, result.Err))
		}
		l.fits = append(l.fits, result.Fitted)
		l.model.summary.Seconds.Fit += result.Seconds
	}
}

// score runs one fold's fits on their targets. It hands on each seed's scores, and their mean.
func (e *experiment) score(ctx context.Context, fold int, lessons []*lesson, use func(l *lesson, r role, seeds [][]float64, mean []float64)) {
	type target struct {
		*lesson
		role role
	}
	var targets []target
	var jobs []framework.ScoreJob
	var sizes []int
	for _, l := range lessons {
		for r, set := range l.targets {
			if l.fold != fold || l.err != nil || l.model.err != nil || set.Len() == 0 {
				continue
			}
			targets = append(targets, target{l, role(r)})
			for _, fit := range l.fits {
				jobs, sizes = append(jobs, framework.ScoreJob{Model: l.ref(), State: fit.State, Samples: set.Samples}), append(sizes, set.Len())
			}
		}
	}
	if len(jobs) == 0 {
		return
	}
	folds := float64(len(e.folds))
	results := e.Runner.Score(ctx, jobs, e.progress(sizes, float64(fold)/folds, float64(fold+1)/folds))
	for _, t := range targets {
		var seeds [][]float64
		for _, result := range results[:len(t.fits)] {
			if seeds = append(seeds, result.Scores); result.Err != nil {
				t.err = cmp.Or(t.err, fmt.Errorf("scoring the fold tested from %v: %w", e.folds[fold].Start, result.Err))
			}
			if t.role == forTest {
				t.model.summary.Seconds.Predict += result.Seconds
			}
		}
		if results = results[len(t.fits):]; t.err == nil {
			use(t.lesson, t.role, seeds, average(seeds))
		}
	}
}

func average(seeds [][]float64) []float64 {
	if len(seeds) == 1 {
		return seeds[0]
	}
	mean := make([]float64, len(seeds[0]))
	for _, scores := range seeds {
		floats.Add(mean, scores)
	}
	for i := range mean {
		mean[i] /= float64(len(seeds))
	}
	return mean
}
