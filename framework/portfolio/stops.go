package portfolio

import "math"

func (l *Limits) stops() bool { return l.StopLoss != nil || l.TakeProfit != nil }

// noteEntry updates the mean cost of a position that is about to become the given units, at its mark.
func (p *position) noteEntry(units float64) {
	switch {
	case units*p.units <= 0:
		p.entry = p.mark
	case math.Abs(units) > math.Abs(p.units):
		p.entry += (p.mark - p.entry) * (units - p.units) / units
	}
}

// stop closes the positions that reach a level: at the open if it is already past one, and otherwise, if
// duringBar, at the level. A bar does not say which came first, so the stop-loss is taken to have.
func (a *account) stop(duringBar bool) {
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		if !p.trading || p.units == 0 || symbol == len(a.Market.Series) {
			continue
		}
		// Prices are signed by the side, so that higher is better for a short too.
		bar, side := p.bar(), math.Copysign(1, p.units)
		entry := p.entry / bar.Factor
		worst, best := side*bar.Open, side*bar.Open
		if duringBar {
			worst, best = min(side*bar.Low, side*bar.High), max(side*bar.Low, side*bar.High)
		}
		var price float64
		if a.StopLoss != nil && worst <= side*entry-*a.StopLoss*entry+dust*entry {
			price = min(side*bar.Open, max(worst, side*entry-*a.StopLoss*entry))
		} else if a.TakeProfit != nil && best >= side*entry+*a.TakeProfit*entry-dust*entry {
			price = max(side*bar.Open, min(best, side*entry+*a.TakeProfit*entry))
		} else {
			continue
		}
		p.target, p.legs = 0, 0
		p.generation++
		a.remark(symbol, side*price)
		a.order(symbol, side*price)
	}
}
