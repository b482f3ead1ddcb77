package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Performance is the return and risk of an equity curve, with no risk-free rate.
type Performance struct {
	TotalReturn Figure `json:"total_return"`
	// CAGR counts years in bars. It is -1 for an account that was ruined.
	CAGR   Figure `json:"cagr"`
	Sharpe Figure `json:"sharpe"`
	// Sortino divides by the root mean square of the losses over all bars.
	Sortino Figure `json:"sortino"`
	// MaxDrawdown is positive, and counts the starting capital as a peak.
	MaxDrawdown Figure `json:"max_drawdown"`
}

// Returns gives the simple return from each close to the next, ending with the one that ruins the account.
// The first is measured from the starting capital, so that it includes costs paid at the first close.
// For an additive account, which always stakes its starting capital, each is a share of that.
func Returns(capital float64, closes []float64, additive bool) []float64 {
	returns := make([]float64, 0, len(closes))
	for i, previous, base := 1, capital, capital; i < len(closes) && base > 0; i++ {
		returns = append(returns, (closes[i]-previous)/base)
		if previous = closes[i]; !additive {
			base = previous
		}
	}
	return returns
}

// Perform measures an account that starts with capital and has the given equity at one or more closes.
func Perform(capital float64, closes []float64, barsPerYear float64, additive bool) Performance {
	growth := closes[len(closes)-1] / capital
	returns := Returns(capital, closes, additive)
	p := Performance{Figure(growth - 1), Undefined(), Sharpe(returns, barsPerYear), Sortino(returns, barsPerYear), MaxDrawdown(capital, closes)}
	if len(closes) > 1 {
		p.CAGR = Figure(math.Pow(max(growth, 0), barsPerYear/float64(len(closes)-1)) - 1)
	}
	// The mean of compounding returns can be positive for an account that lost everything, which would mislead.
	if growth <= 0 && !additive {
		p.Sharpe, p.Sortino = Undefined(), Undefined()
	}
	return p
}

// Sharpe is sqrt(barsPerYear) * mean / sample standard deviation.
func Sharpe(returns []float64, barsPerYear float64) Figure {
	if len(returns) < 2 {
		return Undefined()
	}
	mean, spread := stat.MeanStdDev(returns, nil)
	if spread < 1e-14 { // a constant return, but for rounding
		return Undefined()
	}
	return Figure(math.Sqrt(barsPerYear) * mean / spread)
}

// Sortino is sqrt(barsPerYear) * mean / sqrt(mean of min(r, 0)^2).
func Sortino(returns []float64, barsPerYear float64) Figure {
	var sum, shortfall float64
	for _, r := range returns {
		sum += r
		shortfall += min(r, 0) * min(r, 0)
	}
	return Ratio(math.Sqrt(barsPerYear)*sum, math.Sqrt(shortfall*float64(len(returns))))
}

// MaxDrawdown is the largest fall from a peak, as a share of that peak.
func MaxDrawdown(capital float64, closes []float64) Figure {
	peak, worst := capital, 0.0
	for _, equity := range closes {
		peak = max(peak, equity)
		worst = max(worst, 1-equity/peak)
	}
	return Figure(worst)
}
