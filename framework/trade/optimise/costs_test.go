package optimise

import (
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

// ticket charges 5 an order, and 2 bp of its value.
type ticket struct{}

func (ticket) FillCost(fill *framework.Fill) float64 { return 5 + 2e-4*fill.Value() }
func (ticket) HoldCost(*framework.Hold) float64      { return 0 }

func TestAQuoteCountsAFixedFeeOnce(t *testing.T) {
	market := markettest.Of(markettest.Closes("A", 10, 10))
	day := &framework.Decision{Time: market.Calendar[1], History: market.Until(1)}
	costs := Costs{Models: []framework.CostModel{ticket{}}}
	quote := costs.Quote(day, 1, 0, 1e6, 0.005)
	if !near.Equal(quote.Fixed, 5e-6, 1e-9) || !near.Equal(quote.Buy, 2e-4, 1e-7) || quote.Sell != quote.Buy {
		t.Errorf("got %+v", quote)
	}
}
