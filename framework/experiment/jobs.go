package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
)

// splitKey identifies the fits that several folds of a combinatorial split share.
type splitKey struct {
	model        string
	split, block int
}

// fit runs the plans that have no fits yet, as one list of jobs. If there are any, it calls begin with their sizes.
func (p *predictor) fit(ctx context.Context, plans []*fitPlan, begin func(sizes []int) framework.Progress) {
	var jobs []framework.FitJob
	var owners []*fitPlan
	var sizes []int
	var twins []*fitPlan
	for _, plan := range plans {
		if f := &p.Folds[plan.fold]; f.Split > 0 {
			key := splitKey{plan.model.Name, f.Split, plan.block}
			if p.bySplit[key] != nil {
				twins = append(twins, plan)
				plan.data = framework.Training{}
				continue
			}
			p.bySplit[key] = plan
		}
		for replicate := len(plan.fits); replicate < plan.model.config.Harness.Seeds; replicate++ {
			data := plan.data
			data.Seed = framework.Seed(p.config.Seed, plan.model.Name, p.Folds[plan.fold].ID(), replicate, plan.block)
			jobs = append(jobs, framework.FitJob{Model: plan.ref(), Data: data})
			owners = append(owners, plan)
			sizes = append(sizes, data.Train.Len())
		}
		plan.data = framework.Training{} // the examples are not needed once the jobs end
	}
	clear(p.trainingSets)
	defer func() {
		for _, plan := range twins {
			first := p.bySplit[splitKey{plan.model.Name, p.Folds[plan.fold].Split, plan.block}]
			plan.fits, plan.err = first.fits, first.err
		}
	}()
	if len(jobs) == 0 {
		return
	}
	p.fitCount += len(jobs)
	for i, done := range p.Runner.Fit(ctx, jobs, begin(sizes)) {
		plan := owners[i]
		p.recordJobError(plan, "fitting", done.Err)
		plan.fits = append(plan.fits, done.Fitted)
		plan.model.Seconds.Fit += done.Seconds
	}
}

func (p *predictor) recordJobError(plan *fitPlan, doing string, err error) {
	if err != nil {
		plan.err = cmp.Or(plan.err, fmt.Errorf("%s the fold tested from %v: %w", doing, p.Folds[plan.fold].Start, err))
	}
}

// scoredSet is the scores that a plan's fits gave to one of its sets of samples.
type scoredSet struct {
	plan    *fitPlan
	purpose purpose
	bySeed  [][]float64
}

func (s scoredSet) rows() []int32 { return s.plan.toScore[s.purpose].GridRows }

func (s scoredSet) mean() []float64 { return meanOfSeeds(s.bySeed) }

func meanOfSeeds(bySeed [][]float64) []float64 {
	if len(bySeed) == 1 {
		return bySeed[0]
	}
	mean := make([]float64, len(bySeed[0]))
	for _, scores := range bySeed {
		floats.Add(mean, scores)
	}
	for i := range mean {
		mean[i] /= float64(len(bySeed))
	}
	return mean
}

// column places a score for each of the set's samples on the grid.
func (s scoredSet) column(scores []float64) signal.Column { return columnOf(s.rows(), scores) }

func columnOf(rows []int32, scores []float64) signal.Column {
	column := signal.NewColumn(dataset.Range{From: int(rows[0]), To: int(rows[len(rows)-1]) + 1})
	column.Set(rows, scores)
	return column
}

// outcomesOf sets a score for each of a set's samples beside their labels.
func (p *predictor) outcomesOf(set scoredSet, scores []float64) outcomes {
	return join(p.grid, p.labels, set.column(scores), set.plan.model.Output, p.Folds[set.plan.fold].Boundary)
}

// score runs one fold's fits on their samples, as one list of jobs. It leaves out the plans that fail.
func (p *predictor) score(ctx context.Context, fold int, plans []*fitPlan) []scoredSet {
	var sets []scoredSet
	var jobs []framework.ScoreJob
	var sizes []int
	for _, plan := range plans {
		for use, samples := range plan.toScore {
			if plan.fold != fold || plan.err != nil || plan.model.err != nil || samples.Len() == 0 {
				continue
			}
			sets = append(sets, scoredSet{plan: plan, purpose: purpose(use)})
			pieces := plan.pieces(purpose(use))
			for _, fit := range plan.fits {
				for _, piece := range pieces {
					jobs = append(jobs, framework.ScoreJob{Model: plan.ref(), State: fit.State, Samples: piece})
					sizes = append(sizes, piece.Len())
				}
			}
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	folds := float64(len(p.Folds))
	results := p.Runner.Score(ctx, jobs, p.log.progress(sizes, float64(fold)/folds, float64(fold+1)/folds))
	for i := range sets {
		set := &sets[i]
		for range set.plan.fits {
			scores := make([]float64, 0, len(set.rows()))
			for left := len(set.rows()); left > 0; {
				done := &results[0]
				p.recordJobError(set.plan, "scoring", done.Err)
				scores = append(scores, done.Scores...)
				done.Scores = nil
				if set.purpose == forTest {
					set.plan.model.Seconds.Predict += done.Seconds
				}
				left -= sizes[0]
				results, sizes = results[1:], sizes[1:]
			}
			set.bySeed = append(set.bySeed, scores)
		}
	}
	return slices.DeleteFunc(sets, func(set scoredSet) bool { return set.plan.err != nil })
}
