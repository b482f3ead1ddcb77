package experiment

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
)

// This file measures permutation importance: how far a model's figures fall when one input is dealt out to other
// samples. It needs nothing of a model but scores, so it serves any plugin.

const (
	// The folds share importanceSamples between them, and each gets at least the fewest.
	importanceSamples, fewestForImportance = 50_000, 3000
	// importanceValues bounds the size of one shuffled table, and shuffledAtOnce their number.
	importanceValues, shuffledAtOnce = 1 << 24, 4
)

// importanceSample draws whole dates of a fold's validation part, since an IC needs them.
func (p *predictor) importanceSample(sets sampleSets, f *Fold) dataset.Set {
	most := min(max(fewestForImportance, importanceSamples/len(p.Folds)), importanceValues/sets.all.Width())
	return p.examples(nil, sets, p.targets, true, f.Validation).SubsampleDates(max(1, most), p.subsampleSeed(f))
}

// fall is what shuffling one input costs, as a sum over the folds that have it.
type fall struct {
	auc, ic stats.Estimate
	folds   int
}

func (p *predictor) measureImportance(ctx context.Context, plans []*fitPlan) {
	for _, m := range p.working() {
		var names []string
		falls := map[string]fall{}
		for _, plan := range plans {
			if plan.model != m || plan.toShuffle.Len() == 0 || ctx.Err() != nil {
				continue
			}
			if names == nil {
				p.Observer.Stage("Shuffling the inputs of " + m.Name)
			}
			for name, f := range p.shuffleEach(ctx, plan) {
				sum := falls[name]
				if sum.folds == 0 {
					names = append(names, name)
				}
				falls[name] = fall{sum.auc.Plus(1, f.auc), sum.ic.Plus(1, f.ic), sum.folds + 1}
			}
			m.recordError(plan.err)
		}
		for _, name := range names {
			sum := falls[name]
			mean := func(e stats.Estimate) result.Measured {
				return stats.Estimate{}.Plus(1/float64(sum.folds), e).Measured()
			}
			m.Importance = append(m.Importance, result.Importance{Channel: name, AUC: mean(sum.auc), IC: mean(sum.ic)})
		}
		slices.SortStableFunc(m.Importance, func(a, b result.Importance) int {
			return cmp.Compare(b.AUC.Value, a.AUC.Value)
		})
	}
}

// shuffleEach yields what each channel, group and extra is worth to a plan's fits.
func (p *predictor) shuffleEach(ctx context.Context, plan *fitPlan) func(yield func(string, fall) bool) {
	set := plan.toShuffle
	set.Table = plan.table
	samples := isolate(set)
	names := slices.Clone(samples.Channels)
	for _, extra := range samples.Extras {
		if slices.Contains(samples.Channels, extra.Name) {
			extra.Name += " (extra)"
		}
		names = append(names, extra.Name)
	}
	seed := framework.Seed(p.config.Seed, "importance", p.Folds[plan.fold].ID())
	donors := drawDonors(samples, rand.New(rand.NewPCG(seed, 0)))
	return func(yield func(string, fall) bool) {
		whole := p.judge(ctx, plan, []framework.Samples{samples})
		for first := 0; first < len(names) && plan.err == nil && ctx.Err() == nil; first += shuffledAtOnce {
			var batch []framework.Samples
			for input := first; input < min(first+shuffledAtOnce, len(names)); input++ {
				batch = append(batch, shuffled(samples, input, donors))
			}
			for i, left := range p.judge(ctx, plan, batch) {
				lost := fall{auc: whole[0].auc.Plus(-1, left.auc), ic: whole[0].ic.Plus(-1, left.ic)}
				if !yield(names[first+i], lost) {
					return
				}
			}
		}
	}
}

// drawDonors gives each sample another to take an input from. A date takes all its donors from one other date, so that
// an input which is the same for the whole market stays so, and does not become noise between symbols.
func drawDonors(samples framework.Samples, random *rand.Rand) (donors []int) {
	var dates []dataset.Range
	for from, to := range samples.Dates {
		dates = append(dates, dataset.Range{From: from, To: to})
	}
	for date, other := range random.Perm(len(dates)) {
		order := random.Perm(dates[other].Len())
		for i := range dates[date].Len() {
			donors = append(donors, dates[other].From+order[i%len(order)])
		}
	}
	return donors
}

// judge scores some versions of a plan's samples with all its fits, and measures each. It gives nil after an error.
func (p *predictor) judge(ctx context.Context, plan *fitPlan, versions []framework.Samples) (figures []fall) {
	var jobs []framework.ScoreJob
	for _, samples := range versions {
		for _, fit := range plan.fits {
			jobs = append(jobs, framework.ScoreJob{Model: plan.ref(), State: fit.State, Samples: samples})
		}
	}
	f := &p.Folds[plan.fold]
	known := p.labels.KnownWithin(f.Validation)
	for done := range slices.Chunk(p.Runner.Score(ctx, jobs, func(int, float64) {}), len(plan.fits)) {
		set := scoredSet{plan: plan}
		for _, seed := range done {
			p.recordJobError(plan, "shuffling the inputs of", seed.Err)
			set.bySeed = append(set.bySeed, seed.Scores)
		}
		if plan.err != nil {
			return nil
		}
		scores := slices.Clone(set.mean())
		for i, row := range plan.toShuffle.GridRows {
			if !known(int(row)) {
				scores[i] = math.NaN()
			}
		}
		outcomes := join(p.grid, p.labels, columnOf(plan.toShuffle.GridRows, scores), plan.model.Output, f.Boundary)
		outcomes.FlatIsZero = true
		ic, _ := outcomes.IC()
		figures = append(figures, fall{auc: outcomes.AUC(), ic: ic})
	}
	return figures
}

// shuffled gives each sample its donor's values of one input: a channel, or after those an extra. The samples'
// windows must not overlap.
func shuffled(samples framework.Samples, input int, donors []int) framework.Samples {
	changed, channels := samples, len(samples.Channels)
	if input >= channels {
		changed.Extras = slices.Clone(samples.Extras)
		extra := &changed.Extras[input-channels]
		extra.Values = make([]float64, samples.Len())
		for i, donor := range donors {
			extra.Values[i] = samples.Extras[input-channels].Values[donor]
		}
		return changed
	}
	changed.Table = new(*samples.Table)
	changed.Values = slices.Clone(samples.Values)
	isPrice := input < channels-samples.Unscaled
	for i, donor := range donors {
		window := changed.Raw(i)
		for at := input; at < len(window); at += channels {
			switch {
			case !isPrice:
				window[at] = samples.At(donor, at)
			case samples.Scale[i] != 0: // The model is to see what it saw of the donor, whatever the two prices.
				window[at] = samples.At(donor, at)/samples.Scale[i] + samples.Shift[i]
			}
		}
	}
	return changed
}
