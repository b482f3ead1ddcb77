package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// RankIC estimates the rank information coefficient, from -1 to 1: the Mean of RankICs.
// It is undefined if there are none.
func (o *Outcomes) RankIC() Estimate {
	ics, steps := o.RankICs()
	return Mean(ics, steps, o.Horizon)
}

// RankICs gives each step's Spearman correlation of scores and returns across symbols, which is Pearson's correlation
// of their RanksByStep. A step at which either is constant is skipped.
func (o *Outcomes) RankICs() (ics []float64, steps []int32) {
	if len(o.Steps) == 0 {
		return nil, nil
	}
	return o.correlations(o.scoreRanks(), RanksByStep(o.Returns, o.Steps))
}

// IC estimates the information coefficient: the Mean over steps of Pearson's correlation of scores and returns across
// symbols. ICIR is that over the standard deviation of those correlations, and is not annualised. A step at which
// either is constant is skipped. IC is undefined with no step left, and ICIR with fewer than two.
func (o *Outcomes) IC() (ic, icir Estimate) {
	ics, steps := o.correlations(o.Scores, o.Returns)
	ic = Mean(ics, steps, o.Horizon)
	if len(ics) < 2 {
		return ic, Estimate{Value: result.Undefined()}
	}
	// To first order, a step that is z deviations from the mean moves the ratio by z - ratio·(z² - 1)/2.
	mean, deviation := stat.MeanStdDev(ics, nil)
	ratio := float64(Ratio(mean, deviation))
	for i := range ics {
		z := (ics[i] - mean) / deviation
		ics[i] = z - ratio*(z*z-1)/2
	}
	icir = Mean(ics, steps, o.Horizon)
	icir.Value = result.Figure(ratio)
	return ic, icir
}

func (o *Outcomes) correlations(scores, returns []float64) (ics []float64, steps []int32) {
	for from, to := range o.byStep {
		ic := framework.Correlation(scores[from:to], returns[from:to])
		if o.FlatIsZero && math.IsNaN(ic) && varies(returns[from:to]) {
			ic = 0
		}
		if result.Figure(ic).Defined() {
			ics = append(ics, ic)
			steps = append(steps, o.Steps[from])
		}
	}
	return ics, steps
}

func varies(values []float64) bool { return slices.Min(values) < slices.Max(values) }

// Comparisons counts the steps at which returns differ between symbols. Only those can have an IC.
func (o *Outcomes) Comparisons() (steps int) {
	for from, to := range o.byStep {
		if varies(o.Returns[from:to]) {
			steps++
		}
	}
	return steps
}

// TimingAndPicking splits skill in two. Timing is the AUC with each score replaced by the mean of its step's scores.
// Picking is the AUC over only the pairs of an up and a down that share a step:
//
//	picking = Σ (sum of the ups' ranks - ups·(ups+1)/2) / Σ ups·downs,   over the steps
//
// Each is undefined if it has no such pair to judge.
func (o *Outcomes) TimingAndPicking() (timing, picking result.Figure) {
	if len(o.Steps) == 0 {
		return result.Undefined(), result.Undefined()
	}
	var wins, pairs float64
	var means []float64
	var counts [][2]float64
	ranks := o.scoreRanks()
	for from, to := range o.byStep {
		var count [2]float64
		for i := from; i < to; i++ {
			count[o.Classes[i]]++
			wins += float64(o.Classes[i]) * ranks[i]
		}
		wins -= count[1] * (count[1] + 1) / 2
		pairs += count[0] * count[1]
		means = append(means, stat.Mean(o.Scores[from:to], nil))
		counts = append(counts, count)
	}
	var timed, downs, ups float64
	Ties(means, Order(means), func(run []int32) {
		var tied [2]float64
		for _, step := range run {
			tied[0] += counts[step][0]
			tied[1] += counts[step][1]
		}
		timed += tied[1] * (downs + tied[0]/2)
		downs += tied[0]
		ups += tied[1]
	})
	return Ratio(timed, ups*downs), Ratio(wins, pairs)
}

// byStep yields the range of the samples of each step.
func (o *Outcomes) byStep(yield func(from, to int) bool) {
	for from, to := 0, 0; from < len(o.Steps); from = to {
		for to < len(o.Steps) && o.Steps[to] == o.Steps[from] {
			to++
		}
		if !yield(from, to) {
			return
		}
	}
}

func (o *Outcomes) scoreRanks() []float64 {
	if len(o.ranks) != len(o.Scores) {
		o.ranks = RanksByStep(o.Scores, o.Steps)
	}
	return o.ranks
}

// RanksByStep ranks each value among those of its own step, from 1; ties share their mean rank.
// Each step's values must be together.
func RanksByStep(values []float64, steps []int32) []float64 {
	ranks := make([]float64, len(values))
	var sorter Sorter
	for from, to := range (&Outcomes{Steps: steps}).byStep {
		sorted := sorter.Order(values[from:to])
		below := 0
		Ties(values[from:to], sorted, func(run []int32) {
			for _, i := range run {
				ranks[from+int(i)] = float64(below) + float64(len(run)+1)/2
			}
			below += len(run)
		})
	}
	return ranks
}
