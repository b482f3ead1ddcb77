package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// fill is a price at one of a symbol's bars.
type fill struct {
	bar    int
	price  float64
	atOpen bool
}

// Earned is the return of a symbol from when a call at one of its bars is entered until it is left, at the prices
// that the simulator would get: an exit waits for a bar that it can fill in, and a symbol that ends is settled.
// The side is 1 or -1, or 0 for a return that favours neither, which takes a doubtful jump as the file has it.
// The result is not signed by the side. It is NaN if the call cannot be entered, or if the data ends before it is due.
func (s *Setup) Earned(symbol, bar int, side int8) float64 {
	if len(s.Changes) > 0 {
		then := s.At(int(s.Market.Series[symbol].Bars[bar].Step))
		return then.earned(symbol, bar, side)
	}
	return s.earned(symbol, bar, side)
}

func (s *Setup) earned(symbol, bar int, side int8) float64 {
	enter, leave := s.Timing.Points(s.HoldingBars())
	series := &s.Market.Series[symbol]
	first, due := bar+enter.Ahead, bar+leave.Ahead
	if !s.ownClock() {
		due, _ = series.Search(int(series.Bars[bar].Step) + leave.Ahead)
	}
	if first >= len(series.Bars) || s.waitedTooLong(&series.Bars[bar], &series.Bars[first]) {
		return math.NaN()
	}
	in := s.fillAt(symbol, first, enter.Open, side)
	if s.barred(series, in, side) {
		return math.NaN()
	}
	for last := due; last < len(series.Bars); last++ {
		late := last > due || !s.ownClock() && int(series.Bars[last].Step-series.Bars[bar].Step) > leave.Ahead
		out := s.fillAt(symbol, last, leave.Open || late && enter.Open, -side)
		if out.bar == in.bar && (out.atOpen || !in.atOpen) {
			return math.NaN()
		}
		if !s.barred(series, out, -side) {
			return s.growth(symbol, in, out, side) - 1
		}
	}
	if due >= len(series.Bars) && s.endOf(series) == len(s.Market.Calendar)-1 {
		return math.NaN()
	}
	return s.growth(symbol, in, fill{bar: len(series.Bars) - 1, price: s.finalPrice(symbol, float64(side))}, side) - 1
}

func (s *Setup) waitedTooLong(decided, next *framework.Bar) bool {
	return next.Step > decided.Step+1 && next.Time-decided.Time > longestWait
}

// growth is what each unit of money in a share becomes between two fills, with the dividends that it is paid.
func (s *Setup) growth(symbol int, in, out fill, side int8) float64 {
	series := &s.Market.Series[symbol]
	if len(series.Doubts) == 0 && series.Bars[in.bar].Factor == series.Bars[out.bar].Factor {
		return out.price / in.price
	}
	shares, cash, carried := 1.0, 0.0, 0.0
	for i := in.bar; i <= out.bar; i++ {
		bar := &series.Bars[i]
		var doubt framework.Doubt
		if bar.Has(framework.Doubted) {
			doubt = series.DoubtAt(bar)
		}
		if doubt.NewCompany && i > in.bar {
			price := series.Bars[i-1].Close
			if side < 0 {
				price = bar.Open
			}
			return (cash + shares*price) / in.price
		}
		if i > in.bar && bar.Factor != series.Bars[i-1].Factor {
			action := series.ActionBetween(&series.Bars[i-1], bar)
			shares *= action.Split
			cash += shares * action.Dividend
		}
		missed := i == in.bar && (!doubt.InBar || !in.atOpen) || i == out.bar && doubt.InBar && out.atOpen
		switch {
		case !bar.Has(framework.Doubted) || missed:
		case side == 0 && doubt.Removed:
			shares *= doubt.Other
		case side != 0 && s.heeds(bar):
			shares *= worseReading(doubt, float64(side), carried)
			carried = 1
		}
	}
	return (cash + shares*out.price) / in.price
}

// fillAt is a bar's open, if that is wanted and could be had, or else its close.
func (s *Setup) fillAt(symbol, i int, wantOpen bool, side int8) fill {
	bar := &s.Market.Series[symbol].Bars[i]
	switch {
	case !wantOpen || s.stale(bar) || s.RepeatedOpenCost > 0 && bar.Has(framework.RepeatedOpen):
		return fill{i, bar.Close, false}
	case bar.Has(framework.StrayOpen) && side == 0:
		return fill{i, s.Market.Series[symbol].StrayOpenAt(bar), true}
	case bar.Has(framework.StrayOpen):
		return fill{i, s.worseOpen(symbol, bar, float64(side)), true}
	}
	return fill{i, bar.Open, true}
}

// barred reports whether an order on a side, or on either if that is 0, cannot have a fill.
func (s *Setup) barred(series *framework.Series, f fill, side int8) bool {
	bars, bar := series.Bars[:f.bar+1], &series.Bars[f.bar]
	uncapped := bar.Has(framework.UnknownVolume) || s.MaxVolumeShare != nil && *s.MaxVolumeShare == 0
	return bar.Volume == 0 && !uncapped || !f.atOpen && bar.Has(framework.OpenOnly) ||
		side >= 0 && s.locked(bars, f.price, 1) || side <= 0 && s.locked(bars, f.price, -1)
}
