package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/measure"
)

// dust is the relative difference between a position and its target that is only rounding.
const dust = 1e-12

// usualBars is the number of bars that show a usual volume or range.
const usualBars = 20

// fillTime says which of a step's positions are traded at a point.
type fillTime int

const (
	everyOrder fillTime = iota
	// At the open, an order for a stale one is put off. At the close, it alone may be due.
	butStaleOpens
	onlyStaleOpens
)

// rebalance trades each position towards its target. An order in a symbol with no bar waits for one.
func (a *account) rebalance(at framework.Point, which fillTime) {
	a.unfunded = 0
	if a.MinOrder != nil {
		a.unfunded = a.shareUnfunded()
	}
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		if !p.trading || math.Abs(p.target-p.units) <= dust*math.Abs(p.units) {
			continue
		}
		bar := p.bar()
		if which != everyOrder && a.stale(bar) != (which == onlyStaleOpens) {
			a.putOff = a.putOff || which == butStaleOpens
			continue
		}
		if at.Open || !bar.Has(framework.OpenOnly) {
			a.order(symbol, at.Price(bar), at.Open)
		}
	}
}

// order moves a position as far towards its target as lots, volume and price limits allow.
func (a *account) order(symbol int, price float64, atOpen bool) {
	p := &a.positions[symbol]
	target := p.target
	if a.unfunded > 0 && symbol < len(a.Market.Series) {
		target -= math.Copysign(a.unfunded*p.growth(), target)
	}
	if len(a.ShortBans) > 0 && symbol < len(a.Market.Series) {
		target = a.withinBans(symbol, target)
	}
	if target == p.units {
		return
	}
	shares := (target - p.units) * p.shares
	whole := true
	if a.LotSize > 0 && target == 0 { // an odd lot, left by a split, can still be sold
		shares = a.wholeShares(shares)
	} else if a.LotSize > 0 {
		shares = a.LotSize * math.Trunc(shares/a.LotSize+math.Copysign(1e-6, shares))
		whole = false
	}
	if target != 0 && a.TooSmall(shares*price) {
		return
	}
	// An index has no volume of its own, and what tracks it is taken to be deep enough.
	if symbol < len(a.Market.Series) {
		if a.locked(p.bars, price, shares) {
			return
		}
		if room := a.room(symbol, p); math.Abs(shares) > room {
			shares = a.WholeLots(math.Copysign(room, shares))
			whole = false
		}
		p.filled += math.Abs(shares)
		if atOpen && p.bar().Has(framework.StrayOpen) {
			worse := a.worseOpen(symbol, p.bar(), shares)
			a.now.Profit[sideOf(p.units+p.target)] -= shares * (worse - price)
			a.paid += shares * (worse - price)
			price = worse
		}
	}
	if whole {
		a.trade(symbol, target, shares, price)
	} else if shares != 0 {
		a.trade(symbol, p.units+shares/p.shares, shares, price)
	}
}

// withinBans stops a short from growing under a ban, as it would when a long that offset it is left.
func (a *account) withinBans(symbol int, target float64) float64 {
	short := -1.0
	if a.Mirrored {
		short = 1
	}
	most := max(0, short*a.positions[symbol].units)
	if short*target > most && a.bans.holds(symbol, a.fill.Time) {
		return short * most
	}
	return target
}

// growth is the units by which a position's target would add to its side.
func (p *position) growth() float64 {
	return max(0, math.Abs(p.target)-max(0, p.units*math.Copysign(1, p.target)))
}

// shareUnfunded is the share of all growth that must wait, because the sales that would make room for it are too
// small to place.
func (a *account) shareUnfunded() float64 {
	var gross, unsold, growth float64
	equity := a.cash
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		equity += p.units * p.mark
		after := math.Abs(p.target)
		switch {
		case !p.trading:
			after = math.Abs(p.units)
		case p.target != 0 && a.TooSmall((p.target-p.units)*p.mark):
			after = math.Abs(p.units)
			unsold += max(0, after-math.Abs(p.target)) * p.mark
		case symbol < len(a.Market.Series):
			growth += p.growth() * p.mark
		}
		gross += after * p.mark
	}
	if a.result.Additive {
		equity = a.Capital
	}
	limit := equity
	if a.MaxGross != nil {
		limit *= min(1, *a.MaxGross)
	}
	if excess := min(unsold, gross-limit); excess > 0 && growth > 0 {
		return min(1, excess/growth)
	}
	return 0
}

// TooSmall reports whether an order for some money is not placed, unless it closes a position.
func (l *Limits) TooSmall(money float64) bool {
	return l.MinOrder != nil && math.Abs(money) < *l.MinOrder
}

// room is how many more shares can be traded in a position's current bar.
func (a *account) room(symbol int, p *position) float64 {
	bar := p.bar()
	if a.volumeShare == 0 || bar.Has(framework.UnknownVolume) {
		return math.Inf(1)
	}
	volume := bar.Volume
	if a.Reading == Worst && volume > 0 {
		// A bar's volume goes with its return, so a cap by it gives more to the orders that turn out well.
		if usual := a.fill.History.Near(len(p.bars)-1).Measure(measure.Volume(usualBars), symbol); usual > 0 {
			volume = usual * bar.Factor
		}
	}
	return max(0, a.volumeShare*volume-p.filled)
}

// locked reports whether nobody would take the other side of an order, at a price of the last of some bars.
// The order buys if its size is positive.
func (e *Execution) locked(bars []framework.Bar, price, size float64) bool {
	bar := &bars[len(bars)-1]
	if bar.Conditions != 0 && (size > 0 && bar.Has(framework.NoSellers) || size < 0 && bar.Has(framework.NoBuyers)) {
		return true
	}
	if e.PriceLimit == nil || len(bars) < 2 {
		return false
	}
	before := &bars[len(bars)-2]
	move := price*bar.Factor/(before.Close*before.Factor) - 1
	return math.Copysign(1, size)*move >= *e.PriceLimit-dust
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
	a.fill.Symbol = symbol
	a.fill.History = a.fill.History.Near(len(p.bars) - 1)
	a.fill.Shares = shares
	a.fill.Price = price
	a.fill.Factor = p.bar().Factor
	total := 0.0
	for i, model := range a.Costs {
		cost := model.FillCost(&a.fill)
		a.result.Costs[i] += cost
		total += cost
	}
	if bar := p.bar(); bar.Conditions != 0 && bar.Has(framework.RepeatedOpen) && price == bar.Open {
		a.result.AtRepeatedOpens += math.Abs(shares * price)
		total += a.RepeatedOpenCost * math.Abs(shares*price)
	}
	if a.stops() {
		p.noteEntry(units)
	}
	if p.carried > 0 {
		p.carried = min(p.carried, max(0, units*math.Copysign(1, p.units)))
	}
	p.units = units
	a.cash -= shares*price + total
	a.credit(symbol, -shares*price)
	a.paid += total
	a.result.FillCosts += total
	a.traded += math.Abs(shares * price)
	if a.KeepTrades {
		t := a.result.nextTrade()
		t.Step = int32(a.step)
		t.Symbol = int32(symbol)
		t.Shares = shares
		t.Price = price
		t.Cost = total
	}
}
