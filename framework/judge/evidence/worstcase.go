package evidence

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/trade/measure"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// worstCase simulates a model with all that the data leaves open going against it.
func worstCase(ctx context.Context, setup portfolio.Setup) (*portfolio.Result, error) {
	setup.Reading = portfolio.Worst
	setup.RepeatedOpenCost = RepeatedOpenCost(setup.Market, setup.First)
	worst, err := portfolio.Simulate(ctx, setup)
	trusting, differs := setup.TrustingOpens(setup.First)
	if err != nil || !differs {
		return worst, err
	}
	other, err := portfolio.Simulate(ctx, trusting)
	if err == nil && other.Performance().Sharpe < worst.Performance().Sharpe {
		worst = other
	}
	return worst, err
}

// doubts names what went against a model in its worst case.
func doubts(worst *portfolio.Result) string {
	var named []string
	if worst.Stopped.Held > 0 {
		named = append(named, "holdings whose prices stop have failed")
	}
	if worst.AtRepeatedOpens > 0 || worst.TrustedOpens {
		named = append(named, "fills at an open that repeats the last close pay the spread, or are not put off")
	}
	return strings.Join(append(named, "inferred splits were real moves, and orders get only the usual volume"), ", ")
}

// RepeatedOpenCost is what a fill at an open that repeats the last close should pay, or 0 if there is no such open.
// That is the very price that gave the signal, so it is on the side of the spread that nobody gets.
func RepeatedOpenCost(market *framework.Market, first int) float64 {
	repeats := func(s framework.Series) bool {
		return slices.ContainsFunc(s.Bars, func(b framework.Bar) bool { return b.Has(framework.RepeatedOpen) })
	}
	if !slices.ContainsFunc(market.Series, repeats) {
		return 0
	}
	return provenSpread(market, first) / 2
}

// provenSpread is the least spread between bid and ask that the bars from a step on show, as a share of the price.
// It takes each step's mean of Abdi and Ranaldo's (2017) squared spread over the symbols, and returns the square root
// of the low end of the 95% interval for the mean of those. It is 0 if that is negative or undefined.
func provenSpread(market *framework.Market, first int) float64 {
	sums := make([]float64, len(market.Calendar))
	counts := make([]float64, len(market.Calendar))
	bySymbol := measure.SquaredSpread(1).Of(market)
	for symbol, series := range market.Series {
		from, _ := series.Search(first)
		for i := from + 1; i < len(series.Bars); i++ {
			step := series.Bars[i].Step
			sums[step] += bySymbol[symbol][i]
			counts[step]++
		}
	}
	var squares []float64
	for step, count := range counts {
		if count > 0 {
			squares = append(squares, sums[step]/count)
		}
	}
	if low := stats.SerialMean(squares).Measured().Interval[0]; low > 0 {
		return math.Sqrt(float64(low))
	}
	return 0
}
