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
	var returns []float64
	if own := market.Benchmark; own != nil && len(own.Bars) > 1 && int(own.Bars[len(own.Bars)-1].Step) > first {
		b.Name, b.First, returns = own.Symbol, max(first, int(own.Bars[0].Step)), returnsByStep(own.Bars, int(own.Bars[len(own.Bars)-1].Step)+1)
	} else {
		returns = market.UniverseReturns()
	}
	b.Equity = []float64{1}
	for step := b.First + 1; step < len(returns); step++ {
		b.Equity = append(b.Equity, b.Final()*(1+returns[step]))
		held := framework.Hold{From: market.Calendar[step-1], To: market.Calendar[step]}
		b.RiskFree = append(b.RiskFree, cashRate*held.Years())
	}
	return b
}

// Align cuts an account's excess returns, which start from a step, and the benchmark's to the dates that both have.
func (b Benchmark) Align(returns []float64, first int) (ours, theirs []float64) {
	ours, theirs = returns[min(len(returns), b.First-first):], b.Excess()
	n := min(len(ours), len(theirs))
	return ours[:n], theirs[:n]
}

// returnsByStep gives a missing bar the return 0, and the next bar the whole move.
func returnsByStep(bars []framework.Bar, steps int) []float64 {
	returns := make([]float64, steps)
	for i := 1; i < len(bars); i++ {
		returns[bars[i].Step] = bars[i].ReturnFrom(&bars[i-1])
	}
	return returns
}
