// Package strategies holds the built-in ways to turn scores into weights.
package strategies

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
)

// All lists the built-in strategies.
var All = part.Set[framework.Strategy]{
	part.Define[framework.Strategy]("equal-weight", "1/n of equity in each of the day's n calls.", EqualWeight{}),
	part.Define[framework.Strategy]("unit-stake", "The starting capital on every call, however many there are.", UnitStake{Stake: 1}),
}
