package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/scorediff"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// ErrNotIndependent is in the failure of a model that scores a sample differently in other company.
var ErrNotIndependent = errors.New("claims that it scores each sample independently, and does not")

const independenceCure = "In bulk such a model sees later bars, which is look-ahead. " +
	"Use only the sample's own window and the fitted state, and work out any mean or scale in the fit. " +
	"Or drop the claim (sdk.Independent in Go; independent=False in Python), and it will be scored date by date"

const (
	mostSpotChecked = 200
	// oneIn is the inverse of the largest share of a fold's samples that is scored again.
	oneIn = 8
)

// spotCheck is a small job of samples that have been scored in bulk already.
type spotCheck struct {
	model *model
	job   framework.ScoreJob
	// company says how the samples are scored this time.
	company  string
	gridRows []int32
	want     []float64
	spread   float64
}

// planSpotChecks is given the test scores of a plan's first fit.
func (p *predictor) planSpotChecks(plan *fitPlan, scores []float64) []spotCheck {
	if !plan.model.config.Info.Independent {
		return nil
	}
	spread := scorediff.Spread(scores)
	check := func(company string, places []int32) spotCheck {
		set := plan.toScore[forTest].Pick(places)
		set.Table = plan.table
		job := framework.ScoreJob{Model: plan.ref(), State: plan.fits[0].State, Samples: isolate(set)}
		return spotCheck{plan.model, job, company, set.GridRows, framework.Pick(scores, places), spread}
	}
	seed := framework.Seed(p.config.Seed, "spot check", p.Folds[plan.fold].Start)
	few := spotSample(scores, rand.New(rand.NewPCG(seed, 0)))

	// Scaling one sample by its own mean gives a neutral score, from which the most confident is furthest.
	neutral := plan.model.Output.Neutral()
	boldest := slices.MaxFunc(few, func(a, b int32) int {
		return cmp.Compare(math.Abs(scores[a]-neutral), math.Abs(scores[b]-neutral))
	})
	alone := check("alone", []int32{boldest})
	if len(few) == 1 {
		return []spotCheck{alone}
	}
	return []spotCheck{check("among other samples", few), alone}
}

// spotSample cuts the samples, which are in order of time, into equal stretches, and lists one place in each.
// Half are drawn at random. The rest have their stretch's highest or lowest score, since those are what is traded.
func spotSample(scores []float64, random *rand.Rand) []int32 {
	places := make([]int32, max(1, min(mostSpotChecked, len(scores)/oneIn)))
	for i := range places {
		from := i * len(scores) / len(places)
		stretch := scores[from : (i+1)*len(scores)/len(places)]
		switch i % 4 {
		case 0:
			places[i] = int32(from + floats.MaxIdx(stretch))
		case 2:
			places[i] = int32(from + floats.MinIdx(stretch))
		default:
			places[i] = int32(from + random.IntN(len(stretch)))
		}
	}
	return places
}

// isolate copies the samples' windows into a table of their own. No window is then followed by its symbol's next bar,
// even on a GPU, where a job is shown its whole table.
func isolate(set dataset.Set) framework.Samples {
	samples := set.Samples
	samples.Table = &framework.Table{
		Layout:  set.Layout,
		Values:  make([]float32, 0, set.Len()*set.Width()),
		Scaling: set.Scaling,
	}
	samples.Rows = make([]int32, set.Len())
	// The latest goes first, so that what follows a window is never later than it.
	for i := range slices.Backward(set.Rows) {
		samples.Values = append(samples.Values, set.Raw(i)...)
		samples.Rows[i] = int32(len(samples.Values)/len(set.Channels) - 1)
	}
	return samples
}

// runSpotChecks runs every fold's checks as one list of jobs, and fails the models whose claim is false.
func (p *predictor) runSpotChecks(ctx context.Context, checks []spotCheck) {
	checks = slices.DeleteFunc(checks, func(c spotCheck) bool { return c.model.err != nil })
	if len(checks) == 0 || ctx.Err() != nil {
		return
	}
	jobs := make([]framework.ScoreJob, len(checks))
	for i, check := range checks {
		jobs[i] = check.job
	}
	for i, done := range p.Runner.Score(ctx, jobs, func(int, float64) {}) {
		checks[i].model.recordError(p.spotCheckError(checks[i], done))
	}
}

func (p *predictor) spotCheckError(c spotCheck, done framework.ScoreResult) error {
	sample := func(place int) string {
		row := c.gridRows[place]
		return fmt.Sprintf("%s on %v", p.market.Series[p.grid.Symbols[row]].Symbol,
			p.market.Calendar[p.grid.Steps[row]])
	}
	if done.Err != nil {
		return fmt.Errorf("%s %w: it scored %s in bulk, but failed to %s. %s. It ended with: %w",
			c.model.Use, ErrNotIndependent, sample(0), c.company, independenceCure, done.Err)
	}
	gap := scorediff.LargestAmong(c.want, done.Scores, c.spread)
	if !gap.BeyondRounding() {
		return nil
	}
	return fmt.Errorf("%s %w: %s scored %.6g in bulk, and %.6g %s. %s",
		c.model.Use, ErrNotIndependent, sample(gap.At), gap.Want, gap.Got, c.company, independenceCure)
}
