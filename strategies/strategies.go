// Package strategies holds the built-in ways to turn scores into weights.
package strategies

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
)

// All lists the built-in strategies.
var All = part.Set[framework.Strategy]{
	define("equal-weight", "1/n of equity in each of the day's n calls", EqualWeight{}),
	define("confidence-weighted", "the calls, in proportion to their scores' distance from neutral",
		ConfidenceWeighted{}),
	define("inverse-volatility", "the calls, in inverse proportion to their volatility", InverseVolatility{Window: 20}),
	define("unit-stake", "the starting capital on every call, however many there are", UnitStake{Stake: 1}),
	define("top-k", "long the k highest scores, whatever the threshold", TopK{K: 10}),
	define("long-short", "long the highest scores and short the lowest, whatever the threshold",
		LongShort{Quantile: 0.1}),
	define("optimise", "expected return against risk and the run's own costs", Optimise{Risk: 0.05, IC: 0.02}),
	define("weights", "the scores as they are, as shares of equity", Given{}),
}

func define[P any](name, help string, defaults P) part.Part[framework.Strategy] {
	return part.Define[framework.Strategy](name, help, defaults)
}
