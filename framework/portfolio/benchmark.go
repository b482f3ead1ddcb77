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

// NewUniverse holds equal weights in the universe from a step on, rebalanced at each close.
func NewUniverse(market *framework.Market, first int, cashRate float64) Benchmark {
	return hold(market, UniverseName, first, market.UniverseReturns(), cashRate)
}

// leastOverlap is the fewest bars of a longer test that a benchmark must cover to say anything.
const leastOverlap = 40

// NewBenchmark holds the market's benchmark from a step on, for as long as it has prices. It reports false if
// there is none, or if it covers too little.
func NewBenchmark(market *framework.Market, first int, cashRate float64) (Benchmark, bool, error) {
	own := market.Benchmark
	if own == nil || len(own.Bars) == 0 {
		return Benchmark{}, false, nil
	}
	from, _ := own.Search(first)
	start, end := max(first, int(own.Bars[0].Step)), int(own.Bars[len(own.Bars)-1].Step)+1
	if end-start < max(2, min(leastOverlap, len(market.Calendar)-first)) {
		return Benchmark{}, false, nil
	}
	// A missing bar counts as no move, which would hide a strategy's beta and pass it off as alpha.
	if bars := len(own.Bars) - from; end-start >= leastOverlap && 5*bars < 4*(end-start) {
		return Benchmark{}, false, framework.Inputf("market.benchmark: %s has %d of the market's %d bars from %v to %v; give one with bars of the same interval, or remove it",
			own.Symbol, bars, end-start, market.Calendar[start], market.Calendar[end-1])
	}
	return hold(market, own.Symbol, start, returnsByStep(own.Bars, end), cashRate), true, nil
}

func hold(market *framework.Market, name string, first int, returns []float64, cashRate float64) Benchmark {
	b := Benchmark{name, first, stats.Account{Capital: 1, BarsPerYear: market.BarsPerYear}}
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
