package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// dust is the relative difference between a position and its target that is only rounding.
const dust = 1e-12

// rebalance trades each position towards its target. An order in a symbol with no bar waits for one.
func (a *account) rebalance(at framework.Point) {
	free := a.LotSize == 0 && a.MaxVolumeShare == nil
	for _, symbol := range a.open {
		switch p := &a.positions[symbol]; {
		case !p.trading || math.Abs(p.target-p.units) <= dust*math.Abs(p.units):
		case free:
			a.trade(symbol, p.target, (p.target-p.units)*p.factor, at.Price(p.bar()))
		default:
			a.order(symbol, at.Price(p.bar()))
		}
	}
}

// order moves a position as far towards its target as lots and volume allow.
func (a *account) order(symbol int, price float64) {
	p := &a.positions[symbol]
	factor := p.factor
	shares, closing := (p.target-p.units)*factor, p.target == 0
	if closing { // an odd lot, left by a split, can still be sold
		shares = a.wholeShares(shares)
	} else if a.LotSize > 0 {
		shares = a.LotSize * math.Round(shares/a.LotSize)
	}
	// An index has no volume of its own, and what tracks it is taken to be deep enough.
	if a.MaxVolumeShare != nil && symbol < len(a.Market.Series) {
		if room := max(0, *a.MaxVolumeShare*p.bar().Volume-p.filled); math.Abs(shares) > room {
			shares, closing = a.WholeLots(math.Copysign(room, shares)), false
		}
		p.filled += math.Abs(shares)
	}
	if closing {
		a.trade(symbol, 0, shares, price)
	} else if shares != 0 {
		a.trade(symbol, p.units+shares/factor, shares, price)
	}
}

// wholeShares rounds to the nearest share, or to a lot if that is smaller.
func (a *account) wholeShares(shares float64) float64 {
	if a.LotSize == 0 {
		return shares
	}
	least := min(1, a.LotSize)
	return least * math.Round(shares/least)
}

// trade fills an order for shares at an as-traded price, which leaves the position with the given units.
func (a *account) trade(symbol int, units, shares, price float64) {
	p := &a.positions[symbol]
	a.fill.Symbol, a.fill.Shares, a.fill.Price, a.fill.Factor = symbol, shares, price, p.factor
	total := 0.0
	for i, model := range a.Costs {
		cost := model.FillCost(&a.fill)
		a.result.Costs[i] += cost
		total += cost
	}
	if a.stops() {
		p.noteEntry(units)
	}
	p.units = units
	a.cash -= shares*price + total
	a.traded += math.Abs(shares * price)
	if a.KeepTrades {
		t := a.result.nextTrade()
		t.Step, t.Symbol, t.Shares, t.Price, t.Cost = int32(a.step), int32(symbol), shares, price, total
	}
}

// settle closes each position whose symbol has no later bar, whatever its volume, and returns the change in equity.
func (a *account) settle() (change float64) {
	for _, symbol := range a.ending {
		p := &a.positions[symbol]
		if p.units == 0 {
			continue
		}
		price := p.bar().Close
		if series := a.Market.Instrument(symbol); a.step+1 < len(a.Market.Calendar) && symbol < len(a.Market.Series) {
			price = series.FinalPrice(a.DelistingReturn)
		}
		change -= a.cash + p.units*p.mark
		a.remark(symbol, price)
		a.trade(symbol, 0, a.wholeShares(-p.units*p.factor), price)
		change += a.cash
	}
	return change
}
