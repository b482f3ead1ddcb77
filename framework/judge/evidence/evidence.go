// Package evidence says how much of a run's result could be luck.
package evidence

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

const (
	resamples = 2000
	// leastBars is the shortest test from which anything is inferred.
	leastBars = 40
	// mostRows bounds the cost of resampling: longer series are summed in groups of bars.
	mostRows = 5000
	// mostPaired is the number of models whose AUCs are compared with one another.
	mostPaired = 12
)

// Test is what all the models of a run are judged by.
type Test struct {
	Market *framework.Market
	// First is the first tested step, and HoldingBars how long a call is held.
	First, HoldingBars  int
	Benchmark, Universe portfolio.Benchmark
	// Trials counts the models and designs that were tried.
	Trials int
	// Earlier is the effective number of earlier runs' tries on the same dates. Looks counts those runs and this one,
	// and is 0 if there is no record of them.
	Earlier, Looks int
	// Seals is a sentence on any seal that the dates once had.
	Seals string
	Seed  int64
	// Placebos asks for every model's placebos and worst case, whether or not the verdict hangs on them.
	Placebos bool
}

// Subject is one model, under one strategy.
type Subject struct {
	Name string
	// Ensemble says that it is the recipe's own answer, so that it is considered first.
	Ensemble bool
	// Rival says that it is a model under a strategy other than the run's own. It counts in every correction, and gets
	// a level of its own, but is never the subject of the run's verdict.
	Rival bool
	// Benchmark and Universe, unless nil, replace the test's: a strategy is set against symbols held at its own pace.
	Benchmark, Universe *portfolio.Benchmark
	Account             *portfolio.Result
	Portfolio           result.Portfolio
	// Traded is how well its scores classify the returns that its fills earn, and MeanBPS the mean that a call earns.
	Traded  result.Classification
	MeanBPS result.Figure
	// AUC is on the labels. Skill is the foresight that its scores have of the traded returns.
	AUC, Skill stats.Estimate
	// Flattered says that its fills, costs, universe or choices could not have been had.
	Flattered bool
	// Earned returns what each of its calls in some steps earned, in basis points, with its step.
	Earned func(steps dataset.Range) (bps []float64, at []int32)
	// Setup returns its simulation, with its scores.
	Setup func() portfolio.Setup
}

// weigher is the state of one call of Weigh.
type weigher struct {
	Test
	subjects []Subject
	evidence []result.Evidence
	// periods counts the returns in the test.
	periods int
	// luckiest is the best Sharpe ratio for one bar that luck would give in the run's trials.
	luckiest float64
}

// Weigh returns what a run shows as a whole, and the evidence on each of its models.
func Weigh(ctx context.Context, test Test, subjects []Subject) (result.Findings, []result.Evidence, error) {
	n := len(subjects)
	w := &weigher{Test: test, subjects: subjects, evidence: make([]result.Evidence, n)}
	w.periods = len(test.Market.Calendar) - test.First - 1
	returns := make([][]float64, n)
	relative := make([][]float64, n) // to the benchmark
	tracks := make([]stats.Track, n)
	skillPs := make([]result.Figure, n)
	alphaPs := make([]result.Figure, n)
	parallel.Each(n, func(i int) {
		subject := &subjects[i]
		evidence := &w.evidence[i]
		own := w.testOf(i)
		tracks[i] = w.track(subject.Account)
		returns[i] = padded(subject.Account.Excess(), w.periods)
		ours, theirs := own.Benchmark.Align(returns[i], test.First)
		lead := floats.SubTo(make([]float64, len(ours)), ours, theirs)
		evidence.InformationRatio = w.informationRatio(lead, own.Benchmark.AlignedPerYear())
		relative[i] = grouped(lead)
		alpha := stats.Alpha(own.Universe.Align(returns[i], test.First))
		evidence.UniverseAlpha = alpha.Value * result.Figure(test.Market.BarsPerYear)
		evidence.SkillZ = new(subject.Skill.Z(0))
		skillPs[i] = min(1, subject.Skill.Above(0)*result.Figure(1+test.Earlier))
		alphaPs[i] = w.alphaP(i, subject.Account)
		w.intervals(subject, evidence)
		evidence.BestDaysShare, evidence.ReturnWithoutBestDays = w.bestDays(subject.Account)
	})
	w.luckiest = stats.LuckiestSharpe(test.Trials+test.Earlier, w.sharpeVariance(tracks))
	skillPs = stats.Holm(skillPs)
	alphaPs = stats.Holm(alphaPs)
	for i, track := range tracks {
		evidence := &w.evidence[i]
		evidence.ProbabilisticSharpe = track.Above(0)
		evidence.DeflatedSharpe = track.Above(w.luckiest)
		evidence.AUCPHolm = skillPs[i]
		evidence.AlphaPHolm = alphaPs[i]
	}
	findings := result.Findings{Trials: test.Trials + test.Earlier, Looks: test.Looks, Pairs: pairs(subjects)}
	findings.Overfitting = result.Undefined()
	findings.SPA = result.Undefined()
	if n > 0 && len(relative[0]) >= leastBars {
		findings.Overfitting = stats.Overfitting(returns, 16)
		findings.SPA = w.bootstrap(relative...).SPA(relative)
	}
	var err error
	findings.Verdict, err = w.verdict(ctx)
	if slices.ContainsFunc(subjects, func(s Subject) bool { return s.Rival }) {
		for i := 0; i < n && err == nil; i++ {
			w.evidence[i].Level, _, err = w.choose(ctx, []int{i})
		}
	}
	for i := 0; i < n && err == nil && test.Placebos; i++ {
		if !subjects[i].Rival && w.evidence[i].WorstCase == nil && w.periods >= leastBars {
			err = w.challenge(ctx, i)
		}
	}
	return findings, w.evidence, err
}

func (w *weigher) testOf(model int) Test {
	test, subject := w.Test, &w.subjects[model]
	test.Benchmark = *cmp.Or(subject.Benchmark, &w.Benchmark)
	test.Universe = *cmp.Or(subject.Universe, &w.Universe)
	return test
}

// track describes an account's excess returns. Its Sharpe ratio is undefined for a short test, and after ruin.
func (w *weigher) track(account *portfolio.Result) stats.Track {
	track := stats.NewTrack(account.Excess())
	if account.Ruined && !account.Additive || w.periods < leastBars {
		track.Sharpe = math.NaN()
	}
	return track
}

// alphaP is the larger of the one-sided p-values for alpha over the benchmark and over the universe. Symbols chosen
// with hindsight beat any index, so a model must also beat simply holding them. It is undefined if either is.
func (w *weigher) alphaP(model int, account *portfolio.Result) result.Figure {
	test := w.testOf(model)
	returns := padded(account.Excess(), w.periods)
	overBenchmark := stats.Alpha(test.Benchmark.Align(returns, w.First))
	overUniverse := stats.Alpha(test.Universe.Align(returns, w.First))
	// Holm's method allows for the run's own models. Earlier tries raise the bar, as they do the Sharpe ratio's.
	luckiest := result.Figure(stats.LuckiestSharpe(1+w.Earlier, 1))
	return max(overBenchmark.Above(luckiest*overBenchmark.Error()), overUniverse.Above(luckiest*overUniverse.Error()))
}

// sharpeVariance is the variance of the models' Sharpe ratios for one bar, or 1/(periods-1), that of pure luck, if that
// is more. Similar models have almost the same ratio, which would hide the luck in choosing among the trials.
// Rivals are left out: strategies differ mostly by their costs, which is not luck.
func (w *weigher) sharpeVariance(tracks []stats.Track) float64 {
	var sharpes []float64
	for i, track := range tracks {
		if !math.IsNaN(track.Sharpe) && !w.subjects[i].Rival {
			sharpes = append(sharpes, track.Sharpe)
		}
	}
	variance := 1 / float64(w.periods-1)
	if len(sharpes) > 1 {
		variance = max(variance, stat.Variance(sharpes, nil))
	}
	return variance
}

// padded gives a ruined account returns of zero to the end.
func padded(returns []float64, periods int) []float64 {
	return append(returns, make([]float64, periods-len(returns))...)
}

// grouped sums a long series in groups of bars, so that it has at most mostRows.
func grouped(series []float64) []float64 {
	var sums []float64
	for group := range slices.Chunk(series, groupSize(len(series))) {
		sums = append(sums, floats.Sum(group))
	}
	return sums
}

func groupSize(bars int) int { return max(1, (bars+mostRows-1)/mostRows) }

// bootstrap takes the longest block that any of the series needs, and at least 2·HoldingBars - 1 bars.
func (w *weigher) bootstrap(series ...[]float64) stats.Bootstrap {
	b := stats.Bootstrap{
		Block:     max(1, float64(2*w.HoldingBars-1)/float64(groupSize(w.periods))),
		Resamples: resamples,
		Seed:      framework.Seed(w.Seed, "bootstrap"),
	}
	for _, x := range series {
		b.Block = max(b.Block, stats.BlockLength(x))
	}
	return b
}

// pairs tests the difference between the AUCs of each two of the best models, better less worse, with Holm's
// correction. The error is that of the paired difference, step by step. A model with no AUC is left out.
func pairs(subjects []Subject) []result.Pair {
	best := slices.DeleteFunc(slices.Clone(subjects), func(s Subject) bool { return s.Rival || !s.AUC.Value.Defined() })
	slices.SortStableFunc(best, func(a, b Subject) int { return cmp.Compare(b.AUC.Value, a.AUC.Value) })
	best = best[:min(len(best), mostPaired)]
	found := []result.Pair{}
	for rank, a := range best {
		for _, b := range best[rank+1:] {
			gap := a.AUC.Plus(-1, b.AUC)
			found = append(found, result.Pair{Models: [2]string{a.Name, b.Name}, AUC: gap.Difference()})
		}
	}
	stats.CorrectByHolm(found, func(p *result.Pair) *result.Difference { return &p.AUC })
	return found
}

// bestDays says how much an account owes to its ten best days:
//
//	share   = Σ (the ten best days' returns) / Σ (all days' returns)
//	without = Π (1 + r) - 1 over the other days, or Σ r if the account is additive
//
// Both are undefined for fewer than leastBars days, and the share is for an account that made no profit.
func (w *weigher) bestDays(account *portfolio.Result) (share, without result.Figure) {
	const count = 10
	join := func(a, b float64) float64 {
		if account.Additive {
			return a + b
		}
		return a + b + a*b
	}
	var days []float64
	for i, r := range account.Returns() {
		step := w.First + i + 1
		sameDay := w.Market.Calendar[step]/framework.Day == w.Market.Calendar[step-1]/framework.Day
		if i > 0 && sameDay {
			days[len(days)-1] = join(days[len(days)-1], r)
		} else {
			days = append(days, r)
		}
	}
	if len(days) < leastBars {
		return result.Undefined(), result.Undefined()
	}
	slices.Sort(days)
	rest := 0.0
	for _, r := range days[:len(days)-count] {
		rest = join(rest, r)
	}
	share = result.Undefined()
	if floats.Sum(days) > 0 && account.Final() > account.Capital {
		share = stats.Ratio(floats.Sum(days[len(days)-count:]), floats.Sum(days))
	}
	return share, result.Figure(rest)
}
