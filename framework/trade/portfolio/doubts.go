package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// Reading is how an account takes what the data leaves open.
type Reading int

// The readings.
const (
	// Cautious gives each position the worse side of a suspect jump, and of a last price that was never confirmed.
	Cautious Reading = iota
	// AsCleaned follows the bars. It is for what a model must beat, which caution would make easier to beat.
	AsCleaned
	// Worst also doubts each split that was inferred, and each holding whose prices stop with no price listed.
	// It caps an order by the usual volume, which is all that was known of the bar's.
	Worst
)

// takeoverPremium is what a short is taken to pay, at worst, when its prices stop. A long loses everything.
const takeoverPremium = 0.3

// heeds reports whether the reading takes account of a Doubted bar's doubt.
func (s *Setup) heeds(bar *framework.Bar) bool {
	return s.Reading == Worst || s.Reading == Cautious && bar.Suspect
}

// worseReading is what a doubt multiplies a position on one side by. A share of the position may have been
// carried through the jump that this one undoes. That share took the worse reading then, and keeps to it.
func worseReading(doubt framework.Doubt, side, carried float64) float64 {
	if !doubt.Undoes {
		carried = 0
	}
	if otherIsWorse := side*doubt.Other < side; otherIsWorse {
		return carried + (1-carried)*doubt.Other
	}
	return carried*doubt.Other + (1 - carried)
}

// bearDoubt gives a position the worse reading of a jump before its bar's open, or else within the bar.
// To read a jump as a split, or a split as a move, is to change the number of shares and not their value so far.
func (a *account) bearDoubt(symbol int, inBar bool) {
	p := &a.positions[symbol]
	before, bar := &p.bars[len(p.bars)-2], p.bar()
	doubt := a.Market.Instrument(symbol).DoubtAt(bar)
	if !a.heeds(bar) || doubt.InBar != inBar || p.units == 0 || symbol == len(a.Market.Series) {
		return
	}
	p.shares *= worseReading(doubt, math.Copysign(1, p.units), p.carried/math.Abs(p.units))
	p.carried = math.Abs(p.units)
	if bar.Suspect {
		suspect := &a.result.Suspect
		atStake := math.Abs(p.units * p.mark * (bar.Close/before.Close - 1))
		suspect.Held++
		suspect.Profit += p.units * (p.shares*bar.Close - p.mark)
		suspect.AtStake += atStake
		suspect.Costliest.offer(Place{symbol, a.step, atStake})
	}
}

// bearDoubtsInBar comes after the open, so that it covers what was entered there.
func (a *account) bearDoubtsInBar() {
	for _, symbol := range a.doubted {
		a.bearDoubt(symbol, true)
		a.payFraction(symbol)
	}
}

// worseOpen is the worse for an order of a stray open and of what replaced it. The order buys if its size is positive.
func (s *Setup) worseOpen(symbol int, bar *framework.Bar, size float64) float64 {
	stray := s.Market.Series[symbol].StrayOpenAt(bar)
	if s.Reading != AsCleaned && size*stray > size*bar.Open {
		return stray
	}
	return bar.Open
}

// endOf is the step at which a holding of a symbol is settled: that of its last price, be that confirmed or not.
func (s *Setup) endOf(series *framework.Series) int {
	last := len(s.Market.Calendar) - 1
	lastBar := &series.Bars[len(series.Bars)-1]
	mayBeOnHoliday := s.Continues && series.Delisted == nil && s.Market.Calendar[last]-lastBar.Time <= longestWait
	switch {
	case series.Continues, mayBeOnHoliday:
		return last
	case series.Unconfirmed != nil:
		return min(last, s.Market.StepAt(series.Unconfirmed.Time))
	}
	return int(lastBar.Step)
}

// unexplained reports whether a symbol's prices stop before the market's do, with no word of what a share fetched.
func (s *Setup) unexplained(symbol int) bool {
	series := s.Market.Instrument(symbol)
	return symbol < len(s.Market.Series) && series.Delisted == nil && s.endOf(series) < len(s.Market.Calendar)-1
}

// finalPrice is what a share is settled at after its symbol's last bar. The side is 1 for a long, -1 for a short,
// and 0 for a return that is nobody's.
func (s *Setup) finalPrice(symbol int, side float64) float64 {
	series := s.Market.Instrument(symbol)
	last := &series.Bars[len(series.Bars)-1]
	if series.Delisted != nil && int(last.Step) < len(s.Market.Calendar)-1 && symbol < len(s.Market.Series) {
		return *series.Delisted
	}
	price := last.Close
	worsen := func(other float64) {
		if side*other < side*price || side == 0 {
			price = other
		}
	}
	if s.unexplained(symbol) {
		price *= 1 + s.DelistingReturn
	}
	if series.Unconfirmed != nil && s.Reading != AsCleaned {
		worsen(series.Unconfirmed.Price)
	}
	if s.unexplained(symbol) && s.Reading == Worst {
		worsen(0)
		worsen(last.Close * (1 + takeoverPremium))
	}
	return price
}

// settle closes each position whose symbol has no later bar, whatever its volume, and returns the change in equity.
func (a *account) settle() (change float64) {
	for _, symbol := range a.ending {
		p := &a.positions[symbol]
		p.abandon()
		if p.units == 0 {
			continue
		}
		const longWeekend = 5 * framework.Day
		if stillHalted := a.fill.Time-p.bar().Time > longWeekend; stillHalted || a.unexplained(symbol) {
			a.result.Stopped.Held++
			a.result.Stopped.AtStake += math.Abs(p.units * p.mark)
			a.result.Stopped.Costliest.offer(Place{symbol, a.step, math.Abs(p.units * p.mark)})
		}
		price := a.finalPrice(symbol, math.Copysign(1, p.units))
		change -= a.cash + p.units*p.mark
		a.remark(symbol, price)
		a.trade(symbol, 0, a.wholeShares(-p.units*p.shares), price)
		change += a.cash
	}
	return change
}
