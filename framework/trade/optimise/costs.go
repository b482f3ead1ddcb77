package optimise

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// quoteBars is the number of steps for which a quote serves.
const quoteBars = 5

// Costs finds what any cost models charge, by asking them to price a few orders.
type Costs struct {
	Models []framework.CostModel
	quotes map[int]Quote
	fill   framework.Fill
}

// Quote has the costs of one symbol in the terms of a Name.
type Quote struct {
	Buy, Sell, Impact float64
	// Fixed is what the smallest order costs, as a share of equity. Buy and Sell leave it out.
	Fixed   float64
	expires int
}

// Quote fits linear × size + impact × size^1.5 to orders of a usual weight and of four times that.
func (c *Costs) Quote(day *framework.Decision, step, symbol int, equity, usual float64) Quote {
	if quote := c.quotes[symbol]; step < quote.expires || len(c.Models) == 0 {
		return quote
	}
	bar := &day.History.Bars(symbol, 1)[0]
	c.fill = framework.Fill{Time: day.Time, Symbol: symbol, Price: bar.Close, Factor: bar.Factor, History: day.History}
	rate := func(weight float64) (rate float64) {
		c.fill.Shares = weight * equity / bar.Close
		for _, model := range c.Models {
			rate += model.FillCost(&c.fill) / c.fill.Value()
		}
		return max(0, rate)
	}
	const tiny = 1e-4
	buy, sell := rate(usual), rate(-usual)
	growth := (rate(4*usual) + rate(-4*usual) - buy - sell) / 2
	if growth < 1e-12 { // as with a fee for each order, or rounding
		growth = 0
	}
	quote := Quote{
		Buy:     max(0, buy-growth),
		Sell:    max(0, sell-growth),
		Impact:  growth / math.Sqrt(usual),
		expires: step + quoteBars,
	}
	if least := rate(tiny * usual); least > 2*buy {
		quote.Fixed = least * tiny * usual
		quote.Buy = max(0, quote.Buy-quote.Fixed/usual)
		quote.Sell = max(0, quote.Sell-quote.Fixed/usual)
	}
	if c.quotes == nil {
		c.quotes = map[int]Quote{}
	}
	c.quotes[symbol] = quote
	return quote
}

// Borrow is what a short costs to hold for a bar, as a share of its value.
func (c *Costs) Borrow(day *framework.Decision, equity float64) (rate float64) {
	const year = 365 * framework.Day
	flat := framework.Hold{From: day.Time - year, To: day.Time, Cash: equity}
	short := flat
	short.Short = equity
	short.Cash += equity
	for _, model := range c.Models {
		rate += model.HoldCost(&short) - model.HoldCost(&flat)
	}
	return max(0, rate/equity/day.History.BarsPerYear())
}
