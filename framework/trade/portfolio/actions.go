package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// carry takes a position through what happened between its symbol's last bar and this one. A corporate action
// changes neither the account's equity nor, since the position's units stay as they are, any order.
func (a *account) carry(symbol int) {
	p := &a.positions[symbol]
	before, bar := &p.bars[len(p.bars)-2], p.bar()
	if bar.Has(framework.Doubted) && a.changeCompany(symbol) {
		return
	}
	if bar.Factor != before.Factor {
		action := a.Market.Instrument(symbol).ActionBetween(before, bar)
		p.shares *= action.Split
		a.payDividend(symbol, action.Dividend)
	}
	if bar.Has(framework.Doubted) {
		a.bearDoubt(symbol, false)
	}
	a.payFraction(symbol)
}

// payDividend pays a long and charges a short. The stops' levels fall with the price.
func (a *account) payDividend(symbol int, cash float64) {
	p := &a.positions[symbol]
	if cash == 0 || p.units == 0 {
		return
	}
	forAUnit := cash * p.shares
	a.receive(symbol, p.units*forAUnit)
	a.result.Dividends += p.units * forAUnit
	p.moveStops(1 - forAUnit/p.mark)
	p.mark -= forAUnit
}

// payFraction pays in cash, at the last close, for the part of a share that a split leaves where shares are whole.
func (a *account) payFraction(symbol int) {
	p := &a.positions[symbol]
	if a.LotSize == 0 || p.units == 0 {
		return
	}
	least, exact := min(1, a.LotSize), p.units*p.shares
	kept := least * math.Trunc(exact/least*(1+1e-9)) / exact
	a.receive(symbol, (1-kept)*p.units*p.mark)
	if kept == 0 {
		p.units = 0
		p.abandon()
		return
	}
	p.shares *= kept
	p.mark *= kept
	p.moveStops(kept)
}

// changeCompany closes a position whose symbol has passed to another company, and reports whether it has.
// A long gets the old company's last price. A short pays the new one's first.
func (a *account) changeCompany(symbol int) bool {
	p := &a.positions[symbol]
	if !a.Market.Instrument(symbol).DoubtAt(p.bar()).NewCompany {
		return false
	}
	p.abandon()
	if p.units != 0 {
		price := p.bars[len(p.bars)-2].Close
		if p.units < 0 {
			price = p.bar().Open
		}
		a.remark(symbol, price)
		a.trade(symbol, 0, a.wholeShares(-p.units*p.shares), price)
	}
	return true
}
