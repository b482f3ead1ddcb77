// Package costmodels holds the built-in prices of trading and of holding.
package costmodels

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/portfolio"
)

// All lists the built-in cost models.
var All = part.Set[framework.CostModel]{
	part.Define[framework.CostModel]("proportional", "A share of the value traded, on each side.", Proportional{BPS: 5}),
}

// Proportional charges a share of the value traded.
type Proportional struct {
	BPS float64 `json:"bps" min:"0" max:"10000" help:"basis points of the value traded, each side"`
}

// FillCost implements framework.CostModel.
func (p Proportional) FillCost(fill *framework.Fill) float64 {
	return portfolio.FlatCost(p.BPS).FillCost(fill)
}

// HoldCost implements framework.CostModel.
func (Proportional) HoldCost(*framework.Hold) float64 { return 0 }
