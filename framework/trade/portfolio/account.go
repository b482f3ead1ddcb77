package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// position counts in units, which corporate actions leave alone: a split changes the shares in a unit.
type position struct {
	units, target float64
	// shares is the number in a unit.
	shares float64
	// mark is the price of a unit at which the position was last valued, entry its mean cost, and best
	// the close most in its favour since it was opened.
	mark, entry, best float64
	// filled is the shares traded in this bar.
	filled float64
	// carried is how many of the units were held through the symbol's latest doubtful jump.
	carried float64
	// stuck is working space for makeRoom.
	stuck float64
	// bars is the symbol's bars so far; its capacity holds the rest.
	bars []framework.Bar
	// legs counts those that make up target. They count only while generation is the same as theirs.
	legs, generation int32
	// end is the step at which it is settled.
	end int32
	// near is the index of a recent bar, while it is not open.
	near int32
	// trading says that the last of bars is at the current step, and waits that an entry is waiting for that.
	trading, waits, open bool
}

// abandon gives up all that is wanted of a position. A later decision can enter it again.
func (p *position) abandon() {
	p.target, p.legs = 0, 0
	p.generation++
}

func (p *position) bar() *framework.Bar { return &p.bars[len(p.bars)-1] }

// hasAction reports whether a corporate action, or a doubt about one, came before the latest bar.
func (p *position) hasAction() bool {
	n := len(p.bars)
	return n > 1 && (p.bars[n-1].Factor != p.bars[n-2].Factor || p.bars[n-1].Has(framework.Doubted))
}

func (p *position) seek(step int) {
	n := len(p.bars)
	p.filled = 0
	p.trading = n < cap(p.bars) && int(p.bars[:n+1][n].Step) == step
	if p.trading {
		p.bars = p.bars[:n+1]
	}
}

// account is cash and positions. It values and trades them, and decides nothing.
type account struct {
	*Setup
	result Result
	cash   float64
	step   int
	now    *Step
	// positions is by symbol, and then the benchmark.
	positions []position
	// open lists the symbols that are held or wanted. Of those, ending have no later bar, and doubted have a doubt now.
	open, ending, doubted []int
	// volumeShare is the most of a bar's volume that is filled, or 0 for no cap.
	volumeShare float64
	// unfunded is the share of each purchase, or short sale, that the orders in hand leave out.
	unfunded float64
	bans     bans
	// putOff says that some order for this step's open waits for its close.
	putOff bool
	// traded is the money traded since it was last counted, and paid the costs since equity was last worked out.
	traded, paid float64
	// touched only keeps the compiler from removing the reads of warm.
	touched int32
	// tracked counts the positions opened since warm last ran.
	tracked int
	fill    framework.Fill
	hold    framework.Hold
	// watcher is nil unless Setup.Watch is set.
	watcher *watcher
}

// advance moves to a step, and pays for the time since the one before.
func (a *account) advance(step int) {
	a.step, a.now = step, &a.result.Steps[step-a.First]
	a.fill.Time = a.Market.Calendar[step]
	a.fill.History = a.Market.Until(step - 1)
	if step%readAhead == 0 && len(a.open) >= manyPositions {
		a.warm()
	}
	a.hold = framework.Hold{To: a.fill.Time, Cash: a.cash}
	kept, net, gross := a.open[:0], 0.0, 0.0
	a.ending, a.doubted = a.ending[:0], a.doubted[:0]
	a.putOff = false
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		p.open = p.units != 0 || p.legs > 0 || p.waits
		if !p.open {
			continue
		}
		kept = append(kept, symbol)
		value := p.units * p.mark
		net, gross = net+value, gross+math.Abs(value)
		a.seek(symbol)
		if p.trading && p.hasAction() {
			a.carry(symbol)
		}
	}
	a.open = kept
	if step == a.First {
		return
	}
	a.hold.From = a.Market.Calendar[step-1]
	a.hold.Long = (gross + net) / 2
	a.hold.Short = (gross - net) / 2
	for i, model := range a.Costs {
		cost := model.HoldCost(&a.hold)
		a.cash -= cost
		a.result.Costs[i] += cost
	}
	if a.CashRate != nil || a.Market.RiskFree != nil {
		riskFree, rate := a.rates(step)
		a.result.RiskFree = append(a.result.RiskFree, riskFree)
		a.result.Interest += rate * max(0, a.hold.FreeCash())
		a.cash += rate * max(0, a.hold.FreeCash())
	}
}

const readAhead, manyPositions = 8, 64

// warm brings each position's next bars into the processor's cache. Every symbol's lie far from the others', and
// fetching them in runs, with nothing waiting on the result, is several times quicker than one a step.
// An account that is opening many positions will want the bars of the other symbols too.
func (a *account) warm() {
	touch := func(ahead []framework.Bar) {
		for i := range ahead[:min(len(ahead), readAhead)] {
			a.touched += ahead[i].Step
		}
	}
	if a.tracked < len(a.Market.Series) {
		for _, symbol := range a.open {
			bars := a.positions[symbol].bars
			touch(bars[len(bars):cap(bars)])
		}
	} else {
		for symbol := range a.Market.Series {
			series, p := &a.Market.Series[symbol], &a.positions[symbol]
			next, _ := series.SearchFrom(max(int(p.near), len(p.bars))-1, a.step)
			p.near = int32(next)
			touch(series.Bars[next:])
		}
	}
	a.tracked = 0
}

func (a *account) seek(symbol int) {
	p := &a.positions[symbol]
	p.seek(a.step)
	if int(p.end) == a.step {
		a.ending = append(a.ending, symbol)
	}
	if p.trading && p.bar().Has(framework.Doubted) {
		a.doubted = append(a.doubted, symbol)
	}
}

// track starts a position in a symbol that is not open.
func (a *account) track(symbol int, at framework.Point) {
	p := &a.positions[symbol]
	series := a.Market.Instrument(symbol)
	i, _ := series.SearchFrom(max(int(p.near), len(p.bars))-1, a.step)
	*p = position{
		bars:       series.Bars[:i:len(series.Bars)],
		shares:     1,
		generation: p.generation,
		end:        int32(a.endOf(series)),
		open:       true,
	}
	a.seek(symbol)
	if p.trading {
		p.mark = at.Price(p.bar()) * p.shares
	}
	a.open = append(a.open, symbol)
	a.tracked++
}

func sideOf(units float64) int {
	if units < 0 {
		return Short
	}
	return Long
}

// remark values a position at an as-traded price of its current bar.
func (a *account) remark(symbol int, price float64) {
	p := &a.positions[symbol]
	mark := price * p.shares
	side := sideOf(p.units)
	if symbol == len(a.Market.Series) {
		side = Hedge
	}
	a.now.Profit[side] += p.units * (mark - p.mark)
	p.mark = mark
}

// value marks positions at the step's open or close, and returns the equity. One with no bar keeps its last price.
func (a *account) value(at framework.Point) float64 {
	// The sum of the gains, and the same with the shorts' negated, give both sides without a branch to mispredict.
	var held, gains, signed float64
	for _, symbol := range a.open {
		p := &a.positions[symbol]
		if p.trading && symbol == len(a.Market.Series) {
			a.remark(symbol, at.Price(p.bar()))
		} else if p.trading {
			mark := at.Price(p.bar()) * p.shares
			gains += p.units * (mark - p.mark)
			signed += math.Abs(p.units) * (mark - p.mark)
			p.mark = mark
		}
		held += p.units * p.mark
	}
	a.now.Profit[Long] += (gains + signed) / 2
	a.now.Profit[Short] += (gains - signed) / 2
	return a.cash + held
}
