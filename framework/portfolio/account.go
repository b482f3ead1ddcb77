package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// position counts in units, which splits and dividends leave alone: shares are units times the bar's Factor.
// That reinvests a dividend in its stock, and charges it to a short.
type position struct {
	units, target float64
	// mark is the adjusted price at which the position was last valued.
	mark float64
	// bar is the symbol's bar at the current step, or nil.
	bar *framework.Bar
	// rest is the symbol's bars after the current step.
	rest []framework.Bar
	// legs counts the live tranches that make up target.
	legs int32
	open bool
}

// account is cash and positions. It trades and values them, and decides nothing.
type account struct {
	*Setup
	result    Result
	cash      float64
	step      int
	positions []position // by symbol
	// open lists the symbols that are held or wanted.
	open []int
	fill framework.Fill
	hold framework.Hold
}

// advance moves to a step, and pays for the time since the one before.
func (a *account) advance(step int) {
	a.step = step
	a.fill.Time, a.fill.History = a.Market.Calendar[step], a.Market.Until(step-1)
	a.hold = framework.Hold{From: a.Market.Calendar[max(step-1, a.First)], To: a.fill.Time, Cash: a.cash}
	kept := a.open[:0]
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		if p.open = p.units != 0 || p.legs > 0; !p.open {
			continue
		}
		kept = append(kept, symbol)
		p.seek(step)
		value := p.units * p.mark
		a.hold.Long += (math.Abs(value) + value) / 2
		a.hold.Short += (math.Abs(value) - value) / 2
	}
	a.open = kept
	for _, cost := range a.Costs {
		a.pay(cost.HoldCost(&a.hold))
	}
}

func (p *position) seek(step int) {
	p.bar = nil
	if len(p.rest) > 0 && int(p.rest[0].Step) == step {
		p.bar, p.rest = &p.rest[0], p.rest[1:]
	}
}

// track returns a symbol's position, opening it if need be.
func (a *account) track(symbol int, at framework.Point) *position {
	p := &a.positions[symbol]
	if !p.open {
		series := a.Market.Series[symbol]
		i, _ := series.Search(a.step)
		*p = position{rest: series.Bars[i:], open: true}
		p.seek(a.step)
		p.revalue(at)
		a.open = append(a.open, symbol)
	}
	return p
}

// revalue leaves a symbol with no bar at its last price.
func (p *position) revalue(at framework.Point) {
	if p.bar != nil {
		p.mark = at.Price(p.bar) * p.bar.Factor
	}
}

// value marks every position at the step's open or close, and returns the equity.
func (a *account) value(at framework.Point) float64 {
	equity := a.cash
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		p.revalue(at)
		equity += p.units * p.mark
	}
	return equity
}

// dust is the relative difference between a position and its target that is only rounding.
const dust = 1e-12

// rebalance trades each position to its target, and returns the values traded and then held. An order in a
// symbol with no bar waits for one.
func (a *account) rebalance(at framework.Point) (traded, gross float64) {
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		if p.bar != nil && math.Abs(p.target-p.units) > dust*math.Abs(p.units) {
			traded += a.trade(symbol, p.target, at.Price(p.bar))
		}
		gross += math.Abs(p.units * p.mark)
	}
	return traded, gross
}

// trade takes a position to the given units at an as-traded price, and returns the value traded.
func (a *account) trade(symbol int, units, price float64) float64 {
	p := &a.positions[symbol]
	a.fill.Symbol, a.fill.Shares, a.fill.Price = symbol, (units-p.units)*p.bar.Factor, price
	cost := 0.0
	for _, model := range a.Costs {
		cost += model.FillCost(&a.fill)
	}
	p.units = units
	a.cash -= a.fill.Shares * price
	a.pay(cost)
	if a.KeepTrades {
		a.result.Trades = append(a.result.Trades, Trade{int32(a.step), int32(symbol), a.fill.Shares, price, cost})
	}
	return math.Abs(a.fill.Shares * price)
}

func (a *account) pay(cost float64) {
	a.cash -= cost
	a.result.CostsPaid += cost
}

// settle sells, at this close, each position whose symbol has no later bar, and returns the value traded.
func (a *account) settle() (traded float64) {
	for _, symbol := range a.open {
		if p := &a.positions[symbol]; len(p.rest) == 0 && p.bar != nil && p.units != 0 {
			traded += a.trade(symbol, 0, p.bar.Close)
		}
	}
	return traded
}
