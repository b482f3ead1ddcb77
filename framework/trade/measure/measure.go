// Package measure holds the indicators that strategies and cost models share. Each is a formula over a number of
// bars, and is NaN if there are too few. Their windows span holes, since an order after a halt must be priced too.
package measure

import (
	"context"
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// compute takes the lines of a formula, in which n is the number of bars.
func compute(m *framework.Market, n int, restarts func(_, _ *framework.Bar) bool, lines ...string) [][]float64 {
	engine := formula.NewEngineWith(m, nil, restarts)
	// Only a context that ends makes an error.
	values, _ := engine.Values(context.Background(), formula.Bind{"n": formula.Must(fmt.Sprint(n))}.Must(lines...))
	return engine.BySymbol(values[0])
}

func never(_, _ *framework.Bar) bool { return false }

// Volatility is the sample standard deviation of close-to-close returns, for one bar and not a year.
type Volatility int

// Of implements framework.Indicator.
func (n Volatility) Of(m *framework.Market) [][]float64 {
	return compute(m, int(n), never, "Std(Return($close, 1), n)")
}

// Volume is the mean volume, in shares as they were before any split or dividend; times a bar's Factor
// it is in that bar's shares.
type Volume int

// Of implements framework.Indicator.
func (n Volume) Of(m *framework.Market) [][]float64 {
	return compute(m, int(n), never, "Mean(IfMissing($raw_volume, 0) / $factor, n)")
}

// CorwinSchultz estimates the full spread, as a share of the price, from the ranges of one bar and of two.
// Negative estimates count as zero, which biases a small spread upward.
type CorwinSchultz int

// Of implements framework.Indicator.
func (n CorwinSchultz) Of(m *framework.Market) [][]float64 {
	return compute(m, int(n), never,
		"high = Log($high)",
		"low = Log($low)",
		"before = Ref(Log($close), 1)",
		"jump = Greater(0, before - high) + Less(0, before - low)",
		"apart = Sqrt(Ref(high - low, 1) ** 2 + (high - low) ** 2)",
		"together = Greater(Ref(high, 1), high + jump) - Less(Ref(low, 1), low + jump)",
		"k = 3 - 2 * Sqrt(2)",
		"Mean(Greater(0, 2 * Tanh(((Sqrt(2) - 1) * apart / k - together / Sqrt(k)) / 2)), n)",
	)
}

// squaredSpread is 4 (close - middle) (close - the next bar's middle), in logarithms, as of that next bar.
var squaredSpread = []string{
	"ends = Log($high) + Log($low)",
	"before = 2 * Ref(Log($close), 1)",
	"square = (before - Ref(ends, 1)) * (before - ends)",
}

// SquaredSpread is the mean of the terms that AbdiRanaldo takes the root of. It may be negative.
type SquaredSpread int

// Of implements framework.Indicator.
func (n SquaredSpread) Of(m *framework.Market) [][]float64 {
	return compute(m, int(n), never, append(squaredSpread, "Mean(square, n)")...)
}

// AbdiRanaldo estimates the full spread from how far closes lie from the middle of the ranges around them.
type AbdiRanaldo int

// Of implements framework.Indicator.
func (n AbdiRanaldo) Of(m *framework.Market) [][]float64 {
	return compute(m, int(n), never, append(squaredSpread, "Sqrt(Greater(0, Mean(square, n)))")...)
}

// Tick is the least step between as-traded prices that the bars since any split show. It is a whole number of the
// exchange's ticks. The least of fewer than ten steps says too little.
type Tick int

// Of implements framework.Indicator.
func (n Tick) Of(m *framework.Market) [][]float64 {
	splits := func(before, bar *framework.Bar) bool { return math.Abs(before.Factor/bar.Factor-1) > 0.2 }
	step := func(name, gap string) string {
		return fmt.Sprintf("%s = If(Abs(%s) > 1e-6 * $raw_close, Abs(%[2]s), 1 / 0)", name, gap)
	}
	return compute(m, int(n), splits,
		step("a", "Less($raw_open, $raw_close) - $raw_low"),
		step("b", "$raw_close - $raw_open"),
		step("c", "$raw_high - Greater($raw_open, $raw_close)"),
		step("d", "If(Abs(Return($factor, 1)) < 1e-4, $raw_open - Ref($raw_close, 1), 0)"),
		"steps = Sum(4 - IsMissing(a) - IsMissing(b) - IsMissing(c) - IsMissing(d), n)",
		"If(steps >= 10, Min(Less(Less(a, b), Less(c, d)), n), NaN)",
	)
}

// Range is the median of high over low, less 1. It needs ten bars.
type Range int

// Of implements framework.Indicator.
func (n Range) Of(m *framework.Market) [][]float64 {
	return compute(m, int(n), never, "If(Count($close, n) >= 10, Med($raw_high / $raw_low - 1, n), NaN)")
}
