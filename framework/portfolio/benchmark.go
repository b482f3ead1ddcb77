package portfolio

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/stats"
)

// Benchmark is what a strategy is compared with: held without costs, from a capital of 1.
type Benchmark struct {
	Name string
	// First is the step of Equity[0].
	First int
	stats.Account
}

// UniverseName is the name of the benchmark that needs no data of its own.
const UniverseName = "equal-weighted universe"

// NewBenchmark holds the market's benchmark from a step on, for as long as it has prices. If it has none there,
// it holds equal weights in the universe, rebalanced at each close.
func NewBenchmark(market *framework.Market, first int, cashRate float64) Benchmark {
	b := Benchmark{UniverseName, first, stats.Account{Capital: 1, BarsPerYear: market.BarsPerYear}}
	members, last := market.Series, len(market.Calendar)-1
	own := market.Benchmark != nil && len(market.Benchmark.Bars) > 1 && int(market.Benchmark.Bars[len(market.Benchmark.Bars)-1].Step) > first
	if own {
		bars := market.Benchmark.Bars
		b.Name, b.First = market.Benchmark.Symbol, max(first, int(bars[0].Step))
		members, last = []framework.Series{*market.Benchmark}, int(bars[len(bars)-1].Step)
	}
	sums, counts := make([]float64, last+1), make([]float64, last+1)
	for _, series := range members {
		from, _ := series.Search(b.First + 1)
		for i := max(from, 1); i < len(series.Bars); i++ {
			if bar, before := &series.Bars[i], &series.Bars[i-1]; own || !before.Excluded && !bar.AfterHole {
				sums[bar.Step] += bar.ReturnFrom(before)
				counts[bar.Step]++
			}
		}
	}
	b.Equity = []float64{1}
	for step := b.First + 1; step <= last; step++ {
		b.Equity = append(b.Equity, b.Final()*(1+sums[step]/max(1, counts[step])))
		held := framework.Hold{From: market.Calendar[step-1], To: market.Calendar[step]}
		b.RiskFree = append(b.RiskFree, cashRate*held.Years())
	}
	return b
}
