package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/measure"
)

func (l *Limits) stops() bool {
	return l.StopLoss != nil || l.TakeProfit != nil || l.TrailingStop != nil
}

// noteEntry updates the mean cost of a position that is about to become the given units, at its mark.
func (p *position) noteEntry(units float64) {
	switch {
	case units*p.units <= 0:
		p.entry = p.mark
		p.best = p.mark
	case math.Abs(units) > math.Abs(p.units):
		p.entry += (p.mark - p.entry) * (units - p.units) / units
	}
}

// moveStops keeps them in step with a change in what a unit is.
func (p *position) moveStops(by float64) {
	p.entry *= by
	p.best *= by
}

// trail moves the trailing stops at a close. Highs do not count, since a bar does not say if one came before its low.
func (a *account) trail() {
	for _, symbol := range a.open {
		if p := &a.positions[symbol]; p.units*(p.mark-p.best) > 0 {
			p.best = p.mark
		}
	}
}

// stop closes the positions that reach a level: at the open if it is already past one, or else during the bar.
func (a *account) stop(duringBar bool) {
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		if !p.trading || p.units == 0 || symbol == len(a.Market.Series) {
			continue
		}
		price, reached := a.stopAtOpen(p)
		if duringBar {
			price, reached = a.stopDuringBar(symbol, p)
		}
		if !reached {
			continue
		}
		p.abandon()
		a.remark(symbol, price)
		a.order(symbol, price, !duringBar)
	}
}

// levels gives a position's side, and its stop-loss and take-profit as prices of its current bar. They are signed
// by the side, so that higher is better for a short too. One that is not set is infinitely far.
func (a *account) levels(p *position) (side, loss, profit float64) {
	side = math.Copysign(1, p.units)
	entry := p.entry / p.shares
	loss, profit = math.Inf(-1), math.Inf(1)
	if a.StopLoss != nil {
		loss = (side - *a.StopLoss + dust) * entry
	}
	if a.TrailingStop != nil {
		loss = max(loss, (side-*a.TrailingStop+dust)*p.best/p.shares)
	}
	if a.TakeProfit != nil {
		profit = (side + *a.TakeProfit - dust) * entry
	}
	return side, loss, profit
}

func (a *account) stopAtOpen(p *position) (price float64, reached bool) {
	bar := p.bar()
	side, loss, profit := a.levels(p)
	seen := bar.Open
	if a.Market.CloseOnly { // a profit is taken at the close after the one that showed it, as any other order is
		before := &p.bars[len(p.bars)-2]
		seen = before.Close * before.Factor / bar.Factor
	}
	return bar.Open, !bar.Has(framework.StaleOpen) && (side*bar.Open <= loss || side*seen >= profit)
}

// stopDuringBar takes the stop-loss to have come first, since a bar does not say.
func (a *account) stopDuringBar(symbol int, p *position) (price float64, reached bool) {
	bar := p.bar()
	side, loss, profit := a.levels(p)
	worst := min(side*bar.Low, side*bar.High)
	best := max(side*bar.Low, side*bar.High)
	if worst > loss && (best < profit || a.Market.CloseOnly) {
		return 0, false
	}
	history := a.Market.Until(a.step)
	tick := history.Measure(measure.Tick(tickBars), symbol)
	if math.IsNaN(tick) {
		tick = 0
	}
	if worst > loss {
		// A take-profit rests in the book, and is sure to fill only if the price trades through it.
		return side * max(worst, profit), best-profit > max(tick*(1-1e-6), 2*dust*math.Abs(profit))
	}
	// A stop-loss goes to market once its level trades, and the price has moved on by the time that it fills.
	level := min(loss, side*bar.Open)
	price = level - a.StopSlippage*(level-worst)
	// A bar that closes far beyond the level may have jumped there.
	if usual := history.Measure(measure.Range(usualBars), symbol); usual > 0 {
		price = min(price, (side+usual)*bar.Close)
	}
	if tick > 0 {
		price = worst + tick*math.Floor((price-worst)/tick+1e-6)
	}
	if bar.Has(framework.StaleOpen) { // the real open is not known, and may have been far past the level
		price = min(price, side*bar.Close)
	}
	return side * min(best, price), true
}

// tickBars is the number of bars from which the tick is inferred.
const tickBars = 60
