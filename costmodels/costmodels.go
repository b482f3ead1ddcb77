// Package costmodels holds the built-in prices of trading and of holding.
package costmodels

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
)

// All lists the built-in cost models.
var All = part.Set[framework.CostModel]{
	define("proportional", "a share of the value traded", Proportional{5, bothSides}),
	define("per-share", "a fee for each share traded", PerShare{Fee: bothSides}),
	define("per-order", "a fee for each order, which may depend on its value", PerOrder{Fee: bothSides}),
	define("tax", "a share of the value of purchases, or of sales", Tax{Fee: Fee{Side: "buy"}}),
	define("spread", "half the spread, fixed or estimated from highs and lows", Spread{Window: 20}),
	define("impact", "the square-root law of market impact", Impact{Coefficient: 0.7, Window: 20}),
	define("borrow", "a yearly fee on the value of shorts", Borrow{Rate: 0.003}),
	define("financing", "yearly interest on borrowed money", Financing{}),
}

func define[P any](name, help string, defaults P) part.Part[framework.CostModel] {
	return part.Define[framework.CostModel](name, help, defaults)
}

// onFills is embedded by the costs that do not grow with time.
type onFills struct{}

// HoldCost implements framework.CostModel.
func (onFills) HoldCost(*framework.Hold) float64 { return 0 }

// onHoldings is embedded by the costs that do not depend on trading.
type onHoldings struct{}

// FillCost implements framework.CostModel.
func (onHoldings) FillCost(*framework.Fill) float64 { return 0 }
