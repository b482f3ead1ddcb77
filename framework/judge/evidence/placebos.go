package evidence

import (
	"context"
	"errors"
	"math"
	"runtime"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// placebosOfAKind is enough for their mean to add only a twentieth to the variance of a comparison.
const placebosOfAKind = 20

// placeboTrial puts scores with no skill through a model's own strategy, limits, fills and costs. Whatever they
// earn is the simulator's doing or the market's, and the model must earn more.
type placeboTrial struct {
	test    Test
	setup   portfolio.Setup
	account *portfolio.Result
	members portfolio.Members
}

// placeboP is the p-value for a model earning no more than its placebos do: the largest of those for three kinds.
// It is 1 where a test is undefined.
//
//   - Its own positions on a side drawn at random keep its symbols and dates, and lose its direction.
//   - Its scores from long before keep its taste in symbols, and lose its timing.
//   - Its scores given to other symbols keep its timing, and lose its taste.
func placeboP(ctx context.Context, test Test, setup portfolio.Setup, account *portfolio.Result) (result.Figure, error) {
	t := placeboTrial{test, setup, account, portfolio.NewMembers(test.Market)}
	sides, err := t.againstEitherSide(ctx)
	if err != nil {
		return 1, err
	}
	late, err := t.against(ctx, t.lags())
	late = max(late, sides)
	if err != nil || len(test.Market.Series) == 1 {
		return late, err
	}
	swapped, err := t.against(ctx, make([]int, placebosOfAKind))
	if err != nil || swapped <= late {
		return late, err
	}
	// Scores that time the whole market keep that skill whichever symbols get them, and are then no placebo.
	timed, err := portfolio.TimedUniverse(ctx, setup, account)
	if err != nil {
		return 1, err
	}
	timing := stats.Alpha(test.Universe.Align(timed.Excess(), test.First)).Above(0)
	if timing < swapped {
		swapped = timing
	}
	return max(late, swapped), nil
}

// againstEitherSide allows for a fill that is too kind, as a stop's can be, and so pays both sides. Let g be the mean,
// in each bar, of what the model and its mirror image make before costs. It returns the one-sided p-value for
//
//	mean(excess return - g) - margin·mean(g) > 0
//
// or 0 if mean(g) is not positive, since there is then nothing to allow for.
func (t placeboTrial) againstEitherSide(ctx context.Context) (result.Figure, error) {
	setup := t.setup
	setup.Mirrored = true
	mirrored, err := portfolio.Simulate(ctx, setup)
	if err != nil {
		return 1, err
	}
	own := t.account.GrossReturns()
	other := mirrored.GrossReturns()
	lead := t.account.Excess()[:min(len(own), len(other))]
	unearned := 0.0
	for bar := range lead {
		either := (own[bar] + other[bar]) / 2
		lead[bar] -= either
		unearned += either / float64(len(lead))
	}
	if unearned <= 0 {
		return 0, nil
	}
	estimate := stats.SerialMean(lead)
	estimate.Value -= result.Figure(margin * unearned)
	return orOne(estimate.Above(0)), nil
}

// margin is the share of a gain which needs no skill by which a model must exceed it. A little more of the same,
// as by holding a money fund on more days, is no skill either.
const margin = 0.5

// orOne gives a test that is undefined, because the placebos are the model itself, the p-value 1.
func orOne(p result.Figure) result.Figure {
	if !p.Defined() {
		return 1
	}
	return p
}

// lags are spread by ratio from a twenty-fifth of the test to half of it, in whole periods of rebalancing.
func (t placeboTrial) lags() []int {
	longest := float64(len(t.setup.Scores)) / 2
	shortest := min(longest, max(longest/12.5, float64(2*t.setup.LongestHolding())))
	lags := make([]int, placebosOfAKind)
	for i := range lags {
		lag := shortest * math.Pow(longest/shortest, float64(i)/(placebosOfAKind-1))
		lags[i] = max(1, int(lag)/t.setup.Period()) * t.setup.Period()
	}
	return lags
}

// against compares the model, bar by bar, with the mean of the placebos that are under way. A lag of 0 stands for
// scores given to other symbols. It returns the one-sided p-value for
//
//	mean(the model's excess return - theirs) - max(0, their extra costs a bar) - margin·max(0, their alpha) > 0
//
// or 1 if there are fewer than leastBars/2 such bars.
func (t placeboTrial) against(ctx context.Context, lags []int) (result.Figure, error) {
	placebos, err := t.simulate(ctx, lags)
	if err != nil {
		return 1, err
	}
	own := historyOf(t.account)
	holding := t.setup.LongestHolding()
	universe := t.test.Universe.Excess()
	var lead, theirs, market []float64
	extraCosts := 0.0
	for bar := range min(len(own.excess), len(universe)) {
		var excess, costs, count float64
		for i, placebo := range placebos {
			// A placebo is under way once it holds all its positions, and for as long as it has any money.
			started := lags[i] == 0 || bar > lags[i]+holding
			if started && bar < len(placebo.excess) {
				excess += placebo.excess[bar]
				costs += placebo.costs[bar]
				count++
			}
		}
		if count > 0 {
			lead = append(lead, own.excess[bar]-excess/count)
			theirs = append(theirs, excess/count)
			market = append(market, universe[bar])
			extraCosts += costs/count - own.costs[bar]
		}
	}
	if len(lead) < leastBars/2 {
		return 1, nil
	}
	estimate := stats.SerialMean(lead)
	// Placebos can trade a little more, or in dearer symbols. To pay less than they do is no skill.
	estimate.Value -= result.Figure(max(0, extraCosts) / float64(len(lead)))
	if free := stats.Alpha(theirs, market).Value; free > 0 {
		estimate.Value -= margin * free
	}
	return orOne(estimate.Above(0)), nil
}

// history is an account's excess return in each bar, and the costs that came out of that.
type history struct{ excess, costs []float64 }

func historyOf(account *portfolio.Result) history {
	costs := account.GrossReturns()
	floats.Sub(costs, account.Returns())
	return history{account.Excess(), costs}
}

func (t placeboTrial) simulate(ctx context.Context, lags []int) ([]history, error) {
	histories := make([]history, len(lags))
	errs := make([]error, len(lags))
	workers := min(runtime.GOMAXPROCS(0), 4) // each holds a copy of all the scores
	parallel.Each(workers, func(worker int) {
		reassigner := newReassigner(t.members, len(t.test.Market.Series))
		for i := worker; i < len(lags); i += workers {
			setup := t.setup
			setup.Scores = reassigner.scores(t.setup, lags[i], framework.Seed(t.test.Seed, "placebo", i))
			var account *portfolio.Result
			account, errs[i] = portfolio.Simulate(ctx, setup)
			if errs[i] != nil {
				return
			}
			histories[i] = historyOf(account)
		}
	})
	return histories, errors.Join(errs...)
}
